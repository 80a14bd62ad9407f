#include "tablefuzz/check/run_context.h"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tablefuzz/check/habits.h"
#include "tablefuzz/check/projection.h"
#include "tablefuzz/subject/small_blocks.h"

namespace tablefuzz::check {
namespace {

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
      options(run_options),
      heap(heap_meter),
      position(run_progress.position = {}),
      environment(project_settings(script.settings, contract),
                  options.uses_small_blocks ? detail::SmallBlocks::of_process() : nullptr),
      limits(script, plan, options, run_progress, environment, heap),
      injector(environment.meters()),
      progress_(run_progress) {
  environment.meters().refuses_null_block = !plan.habits.deallocates_null;
  if (options.trace != nullptr) recorder.emplace(*options.trace);
}

Ending RunContext::note_exception() {
  if (environment.meters().injected) return Ending::injected;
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
    thrown.is_bad_alloc = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  } catch (...) {
  }
  return Ending::threw;
}

void RunContext::after_unusual_call(Ending ending) {
  const auto struck = injector.end_call();
  position.injected |= std::exchange(environment.meters().injected, false);
  if (recorder) recorder->end_call(ending != Ending::returned, struck);
  take_complaint();
}

void RunContext::take_complaint() {
  std::optional<Complaint> complaint = std::exchange(environment.meters().complaint, std::nullopt);
  if (!complaint) return;
  // Where keys repeat, a lookup may show the old value although the new one was stored.
  if (complaint->symptom == "claims an insertion" &&
      (plan.habits.insert_says_success || plan.kind.repeated_keys))
    return;
  // These two complaints are of things that real tables do on purpose.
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
  ++violation_count_;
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
