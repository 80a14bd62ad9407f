// Steers scripts around failures that are already known, so that a search gets past them.
#pragma once

#include <functional>
#include <vector>

#include "tablefuzz/script/script.h"

namespace tablefuzz {

// A minimised script needs all that is in it, so taking any one of its ingredients out of other
// scripts avoids its failure, and leaves the rest of the table to be tested. Which ones are taken
// out changes often, or a second bug that shares an ingredient would never be found.
class KnownFailureFilter {
 public:
  // The script ends with its failing step, and is best minimised. `costly` failures end the
  // process. `overwrites` says that an overwrite brought it about.
  void add(const Script& failing, bool costly, bool overwrites);
  // Notes that the failure which was added `index`-th has ended a process again.
  void met_again(std::size_t index);

  bool empty() const { return failures_.empty(); }
  void choose(std::uint64_t seed);
  void apply(Script& script) const;

 private:
  using Edit = std::function<void(Script&)>;
  struct KnownFailure {
    std::vector<Edit> edits;
    bool costly = false;
    std::size_t repeats = 0;
  };

  std::vector<KnownFailure> failures_;
  std::vector<Edit> chosen_;
};

}  // namespace tablefuzz
