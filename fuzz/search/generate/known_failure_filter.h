// Steers scripts around failures that are already known, so that a search gets past them.
#pragma once

#include <functional>
#include <vector>

#include "tablefuzz/script/script.h"

namespace tablefuzz {

// Everything in a minimised script is needed for its failure: each verb, setting and special key.
// So leaving any one of them out of new scripts avoids that failure, and the rest of the table is
// still tested. The choice of what to leave out changes often, or a second bug that needs the same
// verb would never be found.
class KnownFailureFilter {
 public:
  // Adds a failure. Its script ends with the failing step, and should be minimised. A `costly`
  // failure ends the process, so it is always avoided; others are avoided half of the time.
  // `overwrites` says that it followed an overwrite.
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
