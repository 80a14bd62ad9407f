// The failures that have been seen already. A searching process is told of them, so that it steers
// around them and does not stop for each repeat.
#pragma once

#include "tablefuzz/check/failure.h"
#include "tablefuzz/search/generate/known_failure_filter.h"

namespace tablefuzz {

class KnownFailures {
 public:
  struct Entry {
    std::vector<std::string> identities;  // its own, and others that a search saw it under
    std::string script;                   // in byte form, up to its failing step
    bool fatal = false;                   // see is_fatal
    bool overwrites = false;              // the last change before it was an overwrite
    std::size_t repeats = 0;  // how many searching processes it has ended since it was known
  };

  void add(Script script, const Failure& failure);
  // Null unless one has this failure's identity. Causes::find says whether it is the same bug.
  Entry* find(const Failure& failure);
  // A filter that edits scripts to avoid these failures.
  KnownFailureFilter filter() const;

  std::vector<Entry> entries;
};

// A search may meet a known identity in every other script, and Causes::find takes hundreds of runs
// to say whether that is the known bug. This chooses which to ask about. For each identity and each
// power of two of table size, it takes the 1st, 2nd, 4th, 8th and so on, within a budget of 8
// repeats and one more for each 1,000 scripts. It reads no clock, so that a seed repeats its
// search, and holds no pointer, so that it can lie in shared memory.
class RepeatSampler {
 public:
  // `scripts` is how many the search has run.
  bool chooses(const Script& script, const Failure& failure, std::uint64_t scripts);

 private:
  struct Count {
    std::uint64_t seen = 0;
    std::uint64_t seen_when_chosen = 0;
  };
  std::array<Count, 1021> counts_{};
  std::uint64_t repeats_chosen_ = 0;
};

}  // namespace tablefuzz
