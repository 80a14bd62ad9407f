// Makes new scripts, from nothing or from others. The same seeds give the same scripts.
#pragma once

#include <cstdint>

#include "tablefuzz/search/generator_options.h"

namespace tablefuzz {

// Scripts come in three classes of size: small, medium and large. Each class has a fixed share of
// the total work, or a few large scripts would take all the time. Each new script belongs to the
// largest class that is not over its share, and is cut down to that class's bound.
class Mutator {
 public:
  explicit Mutator(GeneratorOptions options);

  Script generate(std::uint64_t seed);
  // A script of this class, from 0 for small to 2 for large, whatever its share is.
  Script generate(std::uint64_t seed, std::size_t size_class);
  void mutate(Script& script, std::uint64_t seed);
  Script cross_over(const Script& first, const Script& second, std::uint64_t seed);

 private:
  std::int64_t total_spent() const;
  bool is_cost_trial_due() const;
  Script next_cost_trial();
  std::size_t affordable_class() const;
  // Cuts the script down to the work that its class allows, and counts that work as spent.
  void fit_to_class(Script& script, std::size_t size_class);

  GeneratorOptions options_;
  std::array<std::int64_t, 3> spent_;
  std::uint64_t large_turns_ = 0;
  // The cost verbs, at a few sizes. They depend on nothing else in a script, so each is run once.
  std::vector<Operation> cost_trials_;
  std::int64_t cost_trial_due_;  // the total work of other scripts after which the next one runs
};

}  // namespace tablefuzz
