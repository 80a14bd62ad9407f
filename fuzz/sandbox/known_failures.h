// The failures that a search is to get past.
#pragma once

#include "tablefuzz/check/failure.h"
#include "tablefuzz/search/generate/known_failure_filter.h"

namespace tablefuzz {

class KnownFailures {
 public:
  struct Entry {
    std::vector<std::string> identities;  // its own, and what a search has taken it for
    std::string script;                   // in byte form, up to its failing step
    bool fatal = false;
    bool overwrites = false;
    std::size_t repeats = 0;  // how many searching processes it has ended since it was known
  };

  void add(Script script, const Failure& failure);
  // Null unless one has this failure's identity. Causes::find says whether it is the same bug.
  Entry* find(const Failure& failure);
  // What steers scripts around them all.
  KnownFailureFilter filter() const;

  std::vector<Entry> entries;
};

// A search may meet a known identity in every other script, and to judge its cause takes hundreds
// of runs. This chooses the failures to judge: the first at each order of size, and ever fewer of
// the rest. It counts and never times, so that a seed repeats itself, and it can lie in shared
// memory.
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

// Whether the latest run in this process took an edge whose mark is 0.
bool takes_new_edge(std::span<const std::uint8_t> marks);

}  // namespace tablefuzz
