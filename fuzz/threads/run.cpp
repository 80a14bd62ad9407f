// Runs a script with threads: the checker plays the set-up, the scheduler makes the threads' calls,
// and History judges them.
#include <fmt/format.h>

#include <algorithm>

#include "tablefuzz/threads/endings.h"
#include "tablefuzz/threads/history.h"
#include "tablefuzz/threads/sanitizer.h"
#include "tablefuzz/threads/scheduler.h"
#include "tablefuzz/threads/threads.h"

namespace tablefuzz::threads {
namespace {

// The check of a history recurses once for each call.
constexpr std::size_t most_lines = 4096;

void refuse_what_cannot_run(std::span<const ThreadCall> lines) {
  if (lines.size() > most_lines)
    exit_unable(fmt::format("a script's threads may have at most {} lines", most_lines));
  for (const ThreadCall& line : lines) {
    if (line.thread > limits::calling_threads && info(line.call.verb).family != Family::schedule) {
      exit_unable(fmt::format("step {}: t{} is a thread of the table's own, and makes no calls",
                              line.step + 1, line.thread));
    }
  }
}

// So that merging a corpus keeps a script for each place at which threads may switch.
void count_sites(StateCounters& counters) {
  for (const Turn& turn : timeline().turns()) {
    for (const Step& step : timeline().steps_of(turn))
      counters[mix(step.site) % counters.size()] = 1;
  }
}

// The set-up too runs under the scheduler, since it may wait for a thread of the table's own.
Result run_controlled(const Script& script, Subject& subject, const Plan& plan,
                      const RunOptions& options) {
  Scheduler::get().begin_run(script, plan.contract.verbs, *options.progress);
  const std::unique_ptr<Scheduler, void (*)(Scheduler*)> ending(
      &Scheduler::get(), [](Scheduler* scheduler) { scheduler->end_run(); });
  return tablefuzz::run(script, subject, plan, options);
}

Result run_scheduled(const Script& script, Subject& subject, const Plan& plan, RunOptions options,
                     bool in_order) {
  std::optional<Suspicion> suspicion;
  options.run_threads = [&](Table& table, std::span<const ThreadCall> lines, check::Model& model) {
    refuse_what_cannot_run(lines);
    History history(table, lines, model, plan, *options.progress);
    Scheduler::get().run_calls(
        lines, [&history](std::size_t line) { return history.make_call(line); }, in_order);
    if (options.counters != nullptr) count_sites(*options.counters);
    ThreadsOutcome outcome = history.judge();
    suspicion = history.suspicion();
    return outcome;
  };
  timeline().clear();
  Result result = run_controlled(script, subject, plan, options);
  if (!result.failure || !suspicion) return result;

  // The table is gone by now, so an adapter that keeps its entries in a global can be made again.
  const Position position = options.progress->position;
  const auto replay = [&](const RunThreads& calls) {
    run_controlled(
        script, subject, plan,
        {.progress = options.progress, .on_blow_up = options.on_blow_up, .run_threads = calls});
  };
  if (!is_left_alone(*suspicion, replay)) {
    result.failure.reset();
    result.stop = Stop::open_outcome;
  }
  options.progress->position = position;
  return result;
}

}  // namespace

bool has_threads(const Script& script) {
  return std::any_of(script.operations.begin(), script.operations.end(),
                     [](const Operation& each) { return each.thread != 0; });
}

Result run(const Script& script, Subject& subject, const Plan& plan, RunOptions options) {
  static const std::string doubt = [] {
    require_sanitizer();
    return doubt_about_races();
  }();
  // A race that needs a call which is only tried is put to the user as a question anyway. If it
  // does not need that call, it shows again, and is doubted, once the call is left out.
  race_policy().doubt = doubt.empty() || !tried_members(plan, script).empty() ? "" : doubt;
  race_policy().skipped = !plan.checks(Rule::race);
  Progress own_progress;
  if (options.progress == nullptr) options.progress = &own_progress;
  // The checker's thread sees the scheduler's clock, and the scheduler bounds a run by its steps.
  options.time_limit.reset();

  // A thread's first calls may set up what it keeps for itself, and so take more steps than the
  // same calls later. A replay would then switch elsewhere than the search did.
  static std::array<bool, limits::threads + 1> has_run{true};
  bool is_new = false;
  for (const Operation& operation : script.operations)
    is_new |= !std::exchange(has_run[operation.thread], true);
  const RunOptions unrecorded{.progress = options.progress, .on_blow_up = options.on_blow_up};
  Result result;
  if (is_new) result = run_scheduled(script, subject, plan, unrecorded, true);
  if (!result.failure) result = run_scheduled(script, subject, plan, options, false);
  // The sanitizer remembers only four accesses to each word, and so may miss a race in one run that
  // it saw in another. A replay, which has a new process, gives it several chances.
  constexpr int further_runs = 9;
  for (int runs = 0; is_new && runs < further_runs && !result.failure && !result.stopped_early();
       ++runs)
    run_scheduled(script, subject, plan, unrecorded, false);
  if (!result.failure || !has_threads(script)) return result;

  // Run the same calls on one thread. There the checker can judge a refusal, as by a full table,
  // and it gives a better report of a fault that needs no threads.
  const Position position = options.progress->position;
  Result alone = run_controlled(script, subject, plan, unrecorded);
  if (alone.failure) {
    timeline().clear();
    return alone;
  }
  options.progress->position = position;
  return alone.refused || alone.stopped_early() ? alone : result;
}

}  // namespace tablefuzz::threads
