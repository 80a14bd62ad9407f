// The checker. Fuzzing, properties, enumeration, replay and shrinking all judge a script by `run`.
//
// A Plan (plan.h) says which verbs are run and which rules hold. The player (player.cpp) makes the
// script's tables, each with a Model (model.h) of what it should hold. It converts each operation
// to the subject's types (projection.h) and gives it to the check of its family (verbs/, cost/ and
// lua/). A check makes the call through a CheckedTable, holds the answer to the model, and updates
// the model. Now and then the whole table is compared with the model (compare.cpp).
//
// A check reports a broken rule to the RunContext, which ends the run and makes the Failure. A
// crash or a hang cannot be reported so: the caller runs the checker in a child process, and reads
// from Progress where it was.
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
namespace check {

class Model;

// Makes a call of Family::lookup, store, remove or adjust, other than erase-range.
inline Answer call_table(Table& table, const Call& call) {
  const Family family = info(call.verb).family;
  if (family == Family::lookup) return table.lookup(call);
  if (family == Family::store) return table.store(call);
  if (family == Family::remove) return table.remove(call);
  table.adjust(call);
  return {};
}

}  // namespace check

// What a run has done with a huge count (see verbs/huge_counts.cpp). Unless that is nothing, a
// table that runs out of memory has done only what it was asked to.
enum class HugeCount : std::uint8_t { none, in_call, granted };

// How far a run has got. It may be in shared memory, where a watchdog in another process reads it,
// also after the run has crashed.
struct Progress {
  std::atomic<bool> running = false;
  std::atomic<std::uint64_t> beats = 0;    // goes up with each call that returns
  std::atomic<std::uint64_t> entries = 0;  // the most that the tables held or were asked room for
  std::atomic<bool> may_crowd = false;     // keys may collide a lot, and so calls be slow
  // A table has reached the memory limit with keys that collide.
  std::atomic<bool> grew_for_collisions = false;
  std::atomic<HugeCount> huge_count = HugeCount::none;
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
  // The value that the calls left for each key that they may have changed. Nil is no entry.
  std::vector<Entry> last_values = {};
};

// Makes the threads' calls on table a, and judges them. `model` holds what the table held before
// them, and must not be changed.
using RunThreads = std::function<ThreadsOutcome(Table& table, std::span<const ThreadCall> calls,
                                                check::Model& model)>;

struct RunOptions {
  Progress* progress = nullptr;
  StateGrid* grid = nullptr;
  StateCounters* counters = nullptr;
  // Also compare everything after this tick, and stop there.
  std::optional<std::uint64_t> stop_tick;
  // Give up on a run that takes longer. Slowness is no failure.
  std::optional<std::chrono::milliseconds> time_limit;
  // Give up after this many allocations, hashes, comparisons and copies. Unlike the time limit,
  // this stops a script at the same place on any machine.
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
  // A correct table may answer a huge count by ending the process. Without this, such an operation
  // is passed over.
  bool gives_huge_counts = false;
  // Faster, but a sanitizer's report then says less: see subject/small_blocks.h.
  bool uses_small_blocks = false;
};

struct Result {
  std::optional<Failure> failure;
  std::uint64_t operations = 0;  // checked, counting each call of a bulk operation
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
