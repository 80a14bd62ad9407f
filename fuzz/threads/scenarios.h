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
  // Each scenario has this many `threads`.
  Scenarios(const Plan& plan, int threads, std::uint64_t seed);

  // Most races need a resize, so an early script inserts many keys on one thread, and its timeline
  // tells at which sizes the table does more than usual.
  static constexpr std::int64_t probed_keys = 1100;
  bool threads_insert() const { return inserting_verb_.has_value(); }
  Script growth_probe() const;
  void learn_growth(const Timeline& timeline);

  Script generate();
  // One call is replaced or added, or one is added after the rest with every switch kept.
  Script mutate(const Script& script);

 private:
  // Operations that lack their arguments. One that is listed twice is picked twice as often.
  using Menu = std::vector<Operation>;

  void offer(const Operation& call);
  void choose_menu(const Script& script);
  std::int64_t pick_growth_size();
  Operation with_arguments(Operation call);
  Operation pick_thread_call(int thread, Writers& writers, bool should_write = false);
  bool interrupt_again(Script& script);
  void add_thread_calls(Script& script, bool has_feature, bool grows);

  const Plan& plan_;
  int threads_;
  search::Random random_;
  Menu set_up_calls_;
  Menu promised_calls_;
  Menu tried_calls_;
  Menu featured_calls_;  // the rare ones, each of which has scenarios that are built around it
  std::optional<Verb> inserting_verb_;
  std::vector<std::int64_t> growth_sizes_;  // at these, one more key makes the table grow
  std::size_t scenarios_ = 0;

  // These describe the scenario that is being made.
  Menu menu_;
  std::int64_t size_ = 0;
  std::vector<std::int64_t> keys_;
  std::int64_t last_value_ = 0;
};

}  // namespace tablefuzz::threads
