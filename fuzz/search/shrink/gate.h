// Shrinking passes propose; this accepts only a simpler script with the same failure.
#pragma once

#include <unordered_set>

#include "tablefuzz/search/shrinker.h"

namespace tablefuzz::search {

// The one ordering: fewer operations, then fewer steps, then plainer settings, verbs and literals.
using Complexity = std::array<double, 5>;
Complexity complexity_of(const Script& script);

class Gate {
 public:
  Gate(Script script, const GeneratorOptions& allowed, const ShrinkOptions& options);

  const Script& best() const { return best_; }
  std::size_t size() const { return best_.operations.size(); }
  bool open() const { return options_.may_go_on(); }

  bool offer(Script candidate);
  // Offers the best script with one operation edited.
  bool offer_edit(std::size_t index, const std::function<void(Operation&)>& edit);
  // Takes a script with the same failure that is no longer, though it may be less plain.
  bool offer_sideways(Script candidate);

  const GeneratorOptions& allowed;

 private:
  bool accept_if_failing(Script candidate);

  const ShrinkOptions& options_;
  Script best_;
  Complexity complexity_;
  std::unordered_set<std::size_t> tried_;
};

}  // namespace tablefuzz::search
