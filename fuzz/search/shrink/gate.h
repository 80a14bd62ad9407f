// Shrinking passes propose; this accepts only a simpler script with the same failure.
#pragma once

#include <compare>
#include <unordered_set>

#include "tablefuzz/search/shrink/shrinker.h"

namespace tablefuzz::search {

// The one ordering. An earlier member counts for more than all the later ones.
struct Complexity {
  std::size_t operations = 0;
  int helpers = 0;  // the hasher, equality, allocator and elements that a reproducer must define
  std::int64_t steps = 0;
  double settings = 0;
  int verbs = 0;  // other than the plainest, and style words, second tables and threads
  double arguments = 0;

  // NOLINTNEXTLINE(modernize-use-nullptr): it mistakes the 0 that the compiler compares with.
  friend auto operator<=>(const Complexity&, const Complexity&) = default;
};
Complexity complexity_of(const Script& script);

class Gate {
 public:
  Gate(Script script, const GeneratorOptions& generator, const ShrinkOptions& options);

  const Script& best() const { return best_; }
  std::size_t size() const { return best_.operations.size(); }
  bool open() const { return options_.may_go_on(); }

  bool offer(Script candidate);
  // Offers the best script with one operation edited.
  bool offer_edit(std::size_t index, const std::function<void(Operation&)>& edit);
  // Takes a script with the same failure that is no longer, though it may be less plain.
  bool offer_sideways(Script candidate);

  const GeneratorOptions& generator_options;

 private:
  bool accept_if_failing(Script candidate);

  const ShrinkOptions& options_;
  Script best_;
  Complexity complexity_;
  std::unordered_set<std::size_t> tried_;
};

}  // namespace tablefuzz::search
