// What all the checks of one run share: the guard around each call into the subject, the limits on
// it, and the rules found broken.
#pragma once

#include <forward_list>

#include "heap.h"
#include "model.h"
#include "tablefuzz/check/run.h"

namespace tablefuzz::check {

// What a call into the subject is allowed.
struct CallPermissions {
  Rule rule = Rule::error;  // the rule that an unexpected exception breaks
  bool injectable = false;  // the script's pending failure may strike in it
  bool may_refuse_key = false;
  bool needs_room = false;   // so it may give up under a hopeless hash
  bool may_be_full = false;  // so it may give up under any
};

enum class Ending : std::uint8_t {
  returned,
  injected,     // it threw after an injected failure
  key_refused,  // as it had leave to
  stopped,      // the run is over: a rule is broken, or the subject gave up
};

class RunContext {
 public:
  RunContext(const Script& script, const Plan& run_plan, const RunOptions& run_options,
             Progress& run_progress, HeapMeter& heap_meter);

  template <class Function>
  Ending call(const CallPermissions& permissions, const Function& function) {
    Ending ending = Ending::returned;
    meters.armed = permissions.injectable && failure_pending;
    try {
      function();
    } catch (...) {
      meters.armed = false;
      ending = judge_exception(permissions);
    }
    meters.armed = false;
    if (meters.injected) [[unlikely]] {
      position.injected = true;
      meters.injected = false;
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

  // Raises the limits on memory and time for tables of this many entries.
  void allow_for(std::size_t entries) {
    if (entries > allowed_entries_) raise_limits(entries);
  }

  std::size_t most_entries() const { return allowed_entries_; }

  // Keeps the first violation of each rule that is not skipped.
  void violation(Rule rule, std::string_view symptom, std::string expected, std::string got);
  bool failed() const { return !violations_.empty() || meters.complaint; }
  bool over() const { return cut_short || failed(); }
  std::optional<Failure> take_failure();

  // A datum as a message shows it.
  std::string shown(Datum datum) const;
  // A copy that outlives the subject's next call.
  Datum keep(Datum datum);
  std::uint32_t new_traversal() { return ++traversals_; }

  const Plan& plan;
  const Contract& contract;
  const RunOptions& options;
  HeapMeter& heap;
  Position& position;
  Environment environment;
  Environment::Meters& meters;
  NodePool nodes;
  bool failure_pending = false;
  bool cut_short = false;
  std::uint64_t operations = 0;
  std::size_t violation_count = 0;  // also those of a rule that was already broken

 private:
  static constexpr std::uint64_t clock_interval = 256;

  Ending judge_exception(const CallPermissions& permissions);
  void raise_limits(std::size_t entries);
  void check_limits();

  Progress& progress_;
  bool hopeless_hash_ = false;
  std::size_t string_bytes_ = 0;
  std::size_t allowed_entries_ = 0;
  std::uint32_t traversals_ = 0;
  std::optional<std::chrono::steady_clock::time_point> deadline_;
  std::vector<Violation> violations_;
  std::forward_list<std::string> kept_strings_;
};

}  // namespace tablefuzz::check
