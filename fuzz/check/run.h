// The one checker. Fuzzing, properties, enumeration, replay and shrinking all call `run`.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>

#include "tablefuzz/check/failure.h"
#include "tablefuzz/check/plan.h"
#include "tablefuzz/check/states.h"
#include "tablefuzz/check/stop.h"
#include "tablefuzz/check/trace.h"
#include "tablefuzz/script/script.h"
#include "tablefuzz/subject/subject.h"

namespace tablefuzz {

// What a watchdog in another process needs, and what is left of a run whose process died.
struct Progress {
  std::atomic<bool> running = false;
  std::atomic<std::uint64_t> beats = 0;    // goes up with each call that returns
  std::atomic<std::uint64_t> entries = 0;  // the most that the tables held or were asked room for
  std::atomic<bool> may_crowd = false;     // keys may pile up, so that a call is slow
  // A table has reached the memory limit with keys that collide.
  std::atomic<bool> grew_for_collisions = false;
  Position position;
};

// A call of one of a script's threads, or a `switch`.
struct ThreadCall {
  std::size_t step;
  int thread;
  Call call;
};

struct ThreadsOutcome {
  std::optional<Violation> violation;
  Stop stop = Stop::none;
};

// Makes the threads' calls on table a. `contents` is what the table holds, and is left as what it
// must hold afterwards.
using RunThreads = std::function<ThreadsOutcome(Table& table, std::span<const ThreadCall> calls,
                                                std::vector<Entry>& contents)>;

struct RunOptions {
  Progress* progress = nullptr;
  StateGrid* grid = nullptr;
  StateCounters* counters = nullptr;
  // Also compare everything after this tick, and stop there.
  std::optional<std::uint64_t> stop_tick;
  // Give up on a run that takes longer. Slowness is no failure.
  std::optional<std::chrono::milliseconds> time_limit;
  // The same for hashes, comparisons and copies, which come to as many on any machine.
  std::optional<std::uint64_t> work_limit;
  // Called after each operation, the failing one too, with its index and its table.
  std::function<void(std::size_t, Table&)> after_step;
  // Called, from within malloc, when the subject's own heap outgrows any need. It must not return.
  void (*on_blow_up)() = nullptr;
  Trace* trace = nullptr;
  // If set, tables are compared with the model only after the operations for which it is true, and
  // at the end if nothing has failed.
  std::function<bool(std::size_t step)> compares_after;
  // Given every threaded operation, when the run comes to the first. Without it they run in the
  // script's order, on this thread.
  RunThreads run_threads;
};

struct Result {
  std::optional<Failure> failure;
  std::uint64_t operations = 0;  // checked, with bulk operations spelled out
  VerbSet skipped;               // in the script but not in the plan
  Stop stop = Stop::none;        // always none after a failure
  bool refused = false;          // the table turned down a call, legally, and the script went on
  std::size_t max_size = 0;      // that table a declares, if the script is empty

  bool stopped_early() const { return stop != Stop::none; }
};

Result run(const Script& script, Subject& subject, const Plan& plan,
           const RunOptions& options = {});

// A large table is compared only now and then, so a failure may be seen long after its cause. This
// bisects for the tick at which it first shows. `run_to` runs the script with that stop_tick.
Failure pinpoint(Failure failure,
                 const std::function<std::optional<Failure>(std::uint64_t)>& run_to);

// `run` and `pinpoint`, in this process.
Result run_and_pinpoint(const Script& script, Subject& subject, const Plan& plan,
                        RunOptions options = {});

// The failing step, and each broken rule with expected and got, as lines of text.
std::string describe(const Failure& failure, const Script& script);

}  // namespace tablefuzz
