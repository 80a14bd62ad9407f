// Makes scenarios. A scenario is a script with a set-up, and then a few calls on a few keys for
// each thread. It has no switches: schedules.h adds those.
#pragma once

#include <vector>

#include "tablefuzz/check/plan.h"
#include "tablefuzz/search/random.h"
#include "tablefuzz/threads/timeline.h"

namespace tablefuzz::threads {

class Scenarios {
 public:
  Scenarios(const Plan& plan, std::uint64_t seed);

  // Most races need a resize, so an early script inserts many keys on one thread, and its timeline
  // tells at which sizes the table does more than usual.
  static constexpr std::int64_t probed_keys = 1100;
  static Script growth_probe();
  bool threads_insert() const {
    return plan_.contract.verbs.has(Verb::set) && plan_.contract.concurrent_verbs.has(Verb::set);
  }
  void learn_growth(const Timeline& timeline);

  Script generate();
  // One call is replaced or added, or one is added after the rest with every switch kept.
  Script mutate(const Script& script);

 private:
  std::int64_t pick_growth_size();
  Operation pick_call(const std::vector<Verb>& verbs, int thread);

  const Plan& plan_;
  search::Random random_;
  std::vector<Verb> set_up_verbs_;
  std::vector<Verb> thread_verbs_;
  std::vector<std::int64_t> growth_sizes_;  // at these, one more key makes the table grow

  // These describe the scenario that is being made.
  std::int64_t size_ = 0;
  std::vector<std::int64_t> keys_;
  std::int64_t last_value_ = 0;
};

}  // namespace tablefuzz::threads
