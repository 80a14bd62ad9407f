// The passes of the shrinker propose candidate scripts, and the Gate decides. It keeps the best
// script so far, and replaces it only with a simpler one that still fails.
#pragma once

#include <compare>
#include <unordered_set>

#include "tablefuzz/search/shrink/shrinker.h"

namespace tablefuzz::search {

// How hard a script is to read. Scripts are compared member by member, so fewer operations always
// wins, whatever the later members say.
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

  // Each of these returns whether the candidate became the best script.
  bool offer(Script candidate);
  // Offers the best script with one operation edited.
  bool offer_edit(std::size_t index, const std::function<void(Operation&)>& edit);
  // Accepts a script that still fails and has no more operations, even if it is less simple in
  // other ways.
  bool offer_if_no_longer(Script candidate);

  const GeneratorOptions& generator_options;

 private:
  bool accept_if_failing(Script candidate);

  const ShrinkOptions& options_;
  Script best_;
  Complexity complexity_;
  std::unordered_set<std::size_t> tried_;
};

}  // namespace tablefuzz::search
