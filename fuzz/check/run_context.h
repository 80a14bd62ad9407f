// What all the checks of one run share: the guard around each call into the subject, and the
// verdict so far.
#pragma once

#include <forward_list>

#include "tablefuzz/check/injector.h"
#include "tablefuzz/check/limits.h"
#include "tablefuzz/check/model.h"
#include "tablefuzz/check/recorder.h"
#include "tablefuzz/check/refusals.h"

namespace tablefuzz::check {

// How a call into the subject ended.
enum class Ending : std::uint8_t {
  returned,
  threw,     // it was permitted to throw, or the exception has yet to be judged
  injected,  // it threw because of an injected failure
  refused,   // the table turned it down for a legal reason: see refusals.h
  stopped,   // the run is over: a rule is broken, or the subject ran into a limit
};

// The exception that ended a call.
struct Thrown {
  std::string text;  // its type, and its message if it has one
  bool is_key_refused = false;
  bool is_out_of_range = false;
  bool is_no_answer = false;
  bool is_bad_alloc = false;
};

class RunContext {
 public:
  RunContext(const Script& script, Subject& run_subject, const Plan& run_plan,
             const RunOptions& run_options, Progress& run_progress, HeapMeter& heap_meter);

  // Runs `function`, which calls the subject, and catches what it throws. If the call is
  // `injectable`, the script's pending failure may strike in it.
  template <class Function>
  Ending guard(bool injectable, const Function& function) {
    Ending ending = Ending::returned;
    Environment::Meters& meters = environment.meters();
    meters.armed = injectable && injector.pending();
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

  // Tells the watchdog that the run is making progress, and now and then checks the time limit.
  void beat() {
    constexpr std::uint64_t beats_per_check = 1024;
    // Only this thread writes, so no locked instruction is needed.
    const std::uint64_t beats = progress_.beats.load(std::memory_order_relaxed) + 1;
    progress_.beats.store(beats, std::memory_order_relaxed);
    if (beats % beats_per_check == 0) stop_for(limits.passed_limit());
  }

  // Begins a tick (see Position) that makes this change, or with Change::none one that only reads.
  void tick(Change change) {
    ++position.tick;
    if (change != Change::none) position.change = change;
  }

  void allow_for(std::size_t entries) { limits.allow_for(entries); }
  void cancel_failures() { injector.cancel(); }

  // Reports a broken rule, unless the rule is skipped. Only the first report of each rule is kept.
  // `expectation` is the right answer, for a reproducer, and `habit` would make the answer legal.
  void violation(Rule rule, std::string_view symptom, std::string expected, std::string got,
                 const Expectation& expectation = {}, std::string habit = {});
  void violation(const Violation& broken) {
    violation(broken.rule, broken.symptom, broken.expected, broken.got);
  }
  // This also counts the reports of a rule that was already broken.
  std::size_t violation_count() const { return violation_count_; }
  bool failed() const { return !violations_.empty(); }
  std::optional<Failure> take_failure();

  // Ends the run without a failure. The first reason is kept.
  void stop_for(Stop reason) {
    if (stop_ == Stop::none) stop_ = reason;
  }
  Stop stop() const { return stop_; }
  bool stopped_early() const { return stop_ != Stop::none; }
  bool over() const { return stopped_early() || failed(); }

  // Copies a string that the subject handed back, so that it lives as long as the run.
  Datum keep(Datum datum);
  // These numbers are unique in the run, since a swap hands one table's records to the other.
  std::uint32_t new_traversal() { return ++traversals_; }
  std::uint32_t new_layout() { return ++layouts_; }

  // What the run was given.
  Subject& subject;
  const Plan& plan;
  const Contract& contract;  // the plan's
  const RunOptions& options;
  HeapMeter& heap;
  Position& position;

  // The parts that it owns.
  Environment environment;
  RunLimits limits;
  Injector injector;
  Refusals refusals;
  NodePool nodes;
  std::optional<Recorder> recorder;  // only if the run is traced

  Thrown thrown;           // by the last call that threw
  bool comparing = false;  // the calls are the checker's own, not the script's
  int loop_calls = 0;      // for the trace: the calls are made by a loop with this many a round
  bool has_two_tables = false;
  std::uint64_t operations = 0;  // checked so far

 private:
  Ending note_exception();
  void after_unusual_call(Ending ending);
  void take_complaint();

  Progress& progress_;
  std::vector<Violation> violations_;
  std::size_t violation_count_ = 0;
  Stop stop_ = Stop::none;
  std::uint32_t traversals_ = 0;
  std::uint32_t layouts_ = 0;
  std::forward_list<std::string> kept_strings_;
};

}  // namespace tablefuzz::check
