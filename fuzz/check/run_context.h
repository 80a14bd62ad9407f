// What all the checks of one run share: the guard around each call into the subject, the limits on
// it, its trace, and the rules found broken.
#pragma once

#include <forward_list>

#include "tablefuzz/check/heap.h"
#include "tablefuzz/check/model.h"
#include "tablefuzz/check/recorder.h"
#include "tablefuzz/check/run.h"
#include "tablefuzz/check/statuses.h"

namespace tablefuzz::check {

class CheckedTable;

enum class Ending : std::uint8_t {
  returned,
  threw,     // as it was permitted to, or as has yet to be judged
  injected,  // it threw after an injected failure
  refused,   // the table turned it down, for a reason that can be seen
  stopped,   // the run is over: a rule is broken, or the subject ran into a limit
};

// The exception that ended a call.
struct Thrown {
  std::string text;  // its type, and its message if it has one
  bool is_key_refused = false;
  bool is_out_of_range = false;
  bool is_no_answer = false;
};

class RunContext {
 public:
  RunContext(const Script& script, Subject& run_subject, const Plan& run_plan,
             const RunOptions& run_options, Progress& run_progress, HeapMeter& heap_meter);

  // Calls the subject. If it is `injectable`, the script's pending failure may strike in it.
  template <class Function>
  Ending guard(bool injectable, const Function& function) {
    Ending ending = Ending::returned;
    meters.armed = injectable && failure_pending();
    try {
      function();
    } catch (...) {
      meters.armed = false;
      ending = note_exception();
    }
    meters.armed = false;
    if (meters.injected || meters.complaint || recorder) [[unlikely]] {
      after_unusual_call(ending);
    }
    beat();
    return ending;
  }

  void beat() {
    // Only this thread writes, so no locked instruction is needed.
    const std::uint64_t beats = progress_.beats.load(std::memory_order_relaxed) + 1;
    progress_.beats.store(beats, std::memory_order_relaxed);
    if (beats % clock_interval == 0) check_limits();
  }

  // Begins a tick that may change a table, or with Change::none one that reads.
  void tick(Change change) {
    ++position.tick;
    if (change != Change::none) position.change = change;
  }

  // The `nth` allocation, hash or the like of the next operation is to fail.
  void schedule_failure(Verb verb, std::int64_t nth);
  void cancel_failures();
  bool failure_pending() const { return failure_pending_; }

  // Raises the limits on memory and time for tables of this many entries.
  void allow_for(std::size_t entries) {
    if (entries > allowed_entries_) raise_limits(entries);
  }
  std::size_t most_entries() const { return allowed_entries_; }
  // Whether a table has reached the memory limit, and if so whether colliding keys explain that.
  bool out_of_memory() const { return meters.cap_reached; }
  bool collisions_explain_growth() const { return progress_.grew_for_collisions; }
  void report_blow_up();

  // Keeps the first violation of each rule that is not skipped.
  void violation(Rule rule, std::string_view symptom, std::string expected, std::string got,
                 const Expectation& expectation = {}, std::string habit = {});
  bool failed() const { return !violations_.empty(); }
  // Ends the run without a failure. The first reason is kept.
  void stop_for(Stop reason) {
    if (stop == Stop::none) stop = reason;
  }
  bool stopped_early() const { return stop != Stop::none; }
  bool over() const { return stopped_early() || failed(); }
  std::optional<Failure> take_failure();

  // A copy that outlives the subject's next call.
  Datum keep(Datum datum);
  std::uint32_t new_traversal() { return ++traversals_; }
  // Unique in the run, since a swap hands one table's entries to the other.
  std::uint32_t new_layout() { return ++layouts_; }

  Subject& subject;
  const Plan& plan;
  const Contract& contract;
  const TableKind& kind;
  const RunOptions& options;
  HeapMeter& heap;
  Position& position;
  Environment environment;
  Environment::Meters& meters;
  NodePool nodes;
  std::optional<Recorder> recorder;

  Thrown thrown;                       // by the last call that threw
  Fault injected = Fault::allocation;  // by the last injected failure
  CheckedTable* growing = nullptr;     // the table of the call in progress, if that may take memory
  bool comparing = false;              // the calls are the checker's own, not the script's
  int loop_calls = 0;                  // for the trace: the calls are those of a loop of this many
  bool has_two_tables = false;
  Stop stop = Stop::none;
  std::uint64_t operations = 0;
  std::size_t violation_count = 0;  // also those of a rule that was already broken
  std::size_t refusals = 0;
  std::array<Statuses, 5> statuses;  // by the WAY of set-by, with `set` at 0

 private:
  static constexpr std::uint64_t clock_interval = 1024;

  Ending note_exception();
  void after_unusual_call(Ending ending);
  void take_complaint();
  bool lift_memory_limit();
  void raise_limits(std::size_t entries);
  void check_limits();

  Progress& progress_;
  std::array<std::int64_t, 4> scheduled_{};  // by Fault
  bool failure_pending_ = false;
  bool low_memory_limit_ = false;
  std::size_t string_bytes_ = 0;
  std::size_t allowed_entries_ = 0;
  std::uint32_t traversals_ = 0;
  std::uint32_t layouts_ = 0;
  std::optional<std::chrono::milliseconds> deadline_;
  std::vector<Violation> violations_;
  std::forward_list<std::string> kept_strings_;
};

}  // namespace tablefuzz::check
