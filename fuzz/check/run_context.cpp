#include "tablefuzz/check/run_context.h"

#include <cxxabi.h>
#include <fmt/core.h>

#include <algorithm>
#include <ctime>
#include <numeric>
#include <utility>

#include "tablefuzz/check/habits.h"
#include "tablefuzz/check/projection.h"
#include "tablefuzz/check/refusals.h"

namespace tablefuzz::check {
namespace {

// Far above any sane table: a tenth full, with large slots, in the middle of doubling.
constexpr std::size_t bytes_per_entry = 4096;
constexpr std::size_t base_bytes = std::size_t{128} << 20;
// A table may grow without end to part keys that collide. It is stopped here, before that has cost
// much time. If its keys turn out not to collide, it goes on to the full limit.
constexpr std::size_t low_base_bytes = std::size_t{8} << 20;

// The verb that injects each Fault.
constexpr std::array fault_verbs{Verb::fail_alloc, Verb::fail_hash, Verb::fail_equal,
                                 Verb::fail_copy};

std::size_t string_size(const Literal& literal) {
  const Datum datum = literal.view();
  return datum.kind() == Kind::string ? datum.as_string().size() : 0;
}

std::string current_exception_type() {
  const std::type_info* type = abi::__cxa_current_exception_type();
  if (type == nullptr) return "an exception from another language";
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(type->name(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : type->name();
}

}  // namespace

RunContext::RunContext(const Script& script, Subject& run_subject, const Plan& run_plan,
                       const RunOptions& run_options, Progress& run_progress, HeapMeter& heap_meter)
    : subject(run_subject),
      plan(run_plan),
      contract(run_plan.contract),
      kind(run_plan.kind),
      options(run_options),
      heap(heap_meter),
      position(run_progress.position = {}),
      environment(project_settings(script.settings, contract)),
      meters(environment.meters()),
      progress_(run_progress) {
  const bool may_crowd =
      environment.settings().hash.kind != HashKind::good || contract.weak_own_hash;
  low_memory_limit_ = may_crowd && plan.habits.gives_up_on_collisions;
  progress_.may_crowd.store(may_crowd, std::memory_order_relaxed);
  progress_.grew_for_collisions.store(false, std::memory_order_relaxed);
  if (kind.holds_any_datum) {
    for (const Operation& operation : script.operations) {
      string_bytes_ += string_size(operation.key) + string_size(operation.value);
    }
  }
  meters.refuses_null_block = !plan.habits.deallocates_null;
  meters.lift_cap = heap.lift_limit = [this] { return lift_memory_limit(); };
  raise_limits(0);
  if (options.trace != nullptr) recorder.emplace(*options.trace);
}

void RunContext::raise_limits(std::size_t entries) {
  constexpr std::size_t copies_of_a_string = 8;
  allowed_entries_ = std::max(allowed_entries_, entries == 0 ? 16 : entries + entries / 4 + 16);
  meters.byte_cap = (low_memory_limit_ ? low_base_bytes : base_bytes) +
                    bytes_per_entry * allowed_entries_ + copies_of_a_string * string_bytes_;
  // Above the cap, so that a table which takes our allocator meets the cap first.
  heap.blow_up_bytes = meters.byte_cap + meters.byte_cap / 2;
  progress_.entries.store(allowed_entries_, std::memory_order_relaxed);
}

// Called from within an allocation that would pass the limit. True if the limit is now higher.
bool RunContext::lift_memory_limit() {
  if (plan.habits.gives_up_on_collisions && growing != nullptr && keys_collide(*growing)) {
    progress_.grew_for_collisions = true;
    return false;
  }
  if (!std::exchange(low_memory_limit_, false)) return false;
  raise_limits(0);
  return true;
}

void RunContext::report_blow_up() {
  violation(Rule::memory, "blow-up", "memory in proportion to the entries",
            fmt::format("more than {} MiB for at most {} entries", meters.byte_cap >> 20,
                        allowed_entries_));
}

void RunContext::check_limits() {
  if (options.work_limit && std::accumulate(meters.calls.begin(), meters.calls.end(),
                                            std::uint64_t{0}) > *options.work_limit) {
    stop_for(Stop::work_limit);
  }
  if (!options.time_limit) return;
  // Processor time, so that a busy machine does not cut the large scripts short.
  const std::chrono::milliseconds now(std::clock() / (CLOCKS_PER_SEC / 1000));
  if (!deadline_) deadline_ = now + *options.time_limit;
  if (now > *deadline_) stop_for(Stop::time_limit);
}

void RunContext::schedule_failure(Verb verb, std::int64_t nth) {
  const auto fault = std::find(fault_verbs.begin(), fault_verbs.end(), verb) - fault_verbs.begin();
  meters.countdown[fault] = scheduled_[fault] = nth;
  failure_pending_ = true;
}

void RunContext::cancel_failures() {
  if (std::exchange(failure_pending_, false)) meters.countdown = scheduled_ = {};
}

Ending RunContext::note_exception() {
  if (meters.injected) return Ending::injected;
  thrown = {current_exception_type()};
  try {
    throw;
  } catch (const NoAnswer&) {
    thrown.is_no_answer = true;
  } catch (const KeyRefused& error) {
    thrown = {.text = error.what(), .is_key_refused = true};
  } catch (const std::exception& error) {
    thrown.text += fmt::format(": {}", error.what());
    thrown.is_out_of_range = dynamic_cast<const std::out_of_range*>(&error) != nullptr;
  } catch (...) {
  }
  return Ending::threw;
}

void RunContext::after_unusual_call(Ending ending) {
  std::optional<std::pair<Verb, std::int64_t>> struck;
  for (std::size_t fault = 0; fault < fault_verbs.size(); ++fault) {
    if (meters.injected && scheduled_[fault] > 0 && meters.countdown[fault] <= 0) {
      injected = static_cast<Fault>(fault);
      struck = {fault_verbs[fault], scheduled_[fault]};
    }
    // What is left to count when the next call begins.
    scheduled_[fault] = meters.countdown[fault];
  }
  position.injected |= std::exchange(meters.injected, false);
  if (recorder) recorder->end_call(ending != Ending::returned, struck);
  take_complaint();
}

void RunContext::take_complaint() {
  std::optional<Complaint> complaint = std::exchange(meters.complaint, std::nullopt);
  if (!complaint) return;
  const char* habit = complaint->symptom == "null block" ? habit::deallocates_null : "";
  if (complaint->symptom == "too few buckets") {
    if (plan.habits.rehash_ignores) return;
    habit = habit::rehash_ignores;
  }
  Expectation expectation{.condition = complaint->condition};
  if (!complaint->condition.empty()) expectation.kind = Expectation::Kind::condition;
  violation(complaint->rule, complaint->symptom, complaint->expected, complaint->got, expectation,
            habit);
}

void RunContext::violation(Rule rule, std::string_view symptom, std::string expected,
                           std::string got, const Expectation& expectation, std::string habit) {
  const auto same_rule = [rule](const Violation& violation) { return violation.rule == rule; };
  if (!plan.checks(rule)) return;
  ++violation_count;
  if (std::any_of(violations_.begin(), violations_.end(), same_rule)) return;
  if (recorder) recorder->broke(rule, expectation);
  violations_.push_back(
      {rule, std::string(symptom), std::move(expected), std::move(got), std::move(habit)});
}

std::optional<Failure> RunContext::take_failure() {
  take_complaint();
  if (violations_.empty()) return std::nullopt;
  std::sort(violations_.begin(), violations_.end(),
            [](const Violation& left, const Violation& right) { return left.rule < right.rule; });
  return Failure{std::exchange(violations_, {}), position, ""};
}

Datum RunContext::keep(Datum datum) {
  if (datum.kind() != Kind::string) return datum;
  return Datum::string(kept_strings_.emplace_front(datum.as_string()));
}

}  // namespace tablefuzz::check
