#include "run_context.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "tablefuzz/check/projection.h"

namespace tablefuzz::check {
namespace {

// Far above any sane table: a tenth full, with large slots, in the middle of doubling.
constexpr std::size_t bytes_per_entry = 4096;
constexpr std::size_t base_bytes = std::size_t{128} << 20;
// Growing to escape a hopeless hash is legal, so it should be stopped before it costs much time.
constexpr std::size_t hopeless_base_bytes = std::size_t{8} << 20;

std::size_t string_size(const Literal& literal) {
  const Datum datum = literal.view();
  return datum.kind() == Kind::string ? datum.as_string().size() : 0;
}

// Whether several keys may differ only in bits that no table within the cap would look at.
bool has_wide_keys(const Script& script) {
  const auto is_wide = [](std::int64_t key) { return key < -(1 << 18) || key > 1 << 18; };
  std::int64_t wide = 0;
  for (const Operation& operation : script.operations) {
    const VerbInfo& verb = info(operation.verb);
    if (verb.family == Family::bulk) {
      const auto [first, last, stride] = operation.numbers;
      const bool strided = operation.verb != Verb::churn && stride > 1;
      if (is_wide(first) || is_wide(last)) wide += strided ? step_count(operation) : 1;
    } else if (verb.takes_key) {
      wide += is_wide(static_cast<std::int64_t>(fingerprint(operation.key.view()))) ? 1 : 0;
    }
  }
  return wide > 1;
}

}  // namespace

RunContext::RunContext(const Script& script, const Plan& run_plan, const RunOptions& run_options,
                       Progress& run_progress, HeapMeter& heap_meter)
    : plan(run_plan),
      contract(run_plan.contract),
      options(run_options),
      heap(heap_meter),
      position(run_progress.position = {}),
      environment(project_settings(script.settings, contract)),
      meters(environment.meters()),
      progress_(run_progress) {
  const bool forced = environment.settings().hash.kind != HashKind::good;
  const bool weak = contract.weak_own_hash && environment.settings().elements == Elements::plain;
  hopeless_hash_ = forced || (weak && has_wide_keys(script));
  progress_.may_crowd.store(forced || weak, std::memory_order_relaxed);
  if (contract.lua_rules()) {
    for (const Operation& operation : script.operations) {
      string_bytes_ += string_size(operation.key) + string_size(operation.value);
    }
  }
  progress_.hopeless_hash.store(hopeless_hash_, std::memory_order_relaxed);
  raise_limits(0);
}

void RunContext::raise_limits(std::size_t entries) {
  constexpr std::size_t copies_of_a_string = 8;
  allowed_entries_ = entries + entries / 4 + 16;
  meters.byte_cap = (hopeless_hash_ ? hopeless_base_bytes : base_bytes) +
                    bytes_per_entry * allowed_entries_ + copies_of_a_string * string_bytes_;
  // Above the cap, so that a table which takes our allocator meets the cap first.
  heap.blow_up_bytes = meters.byte_cap + meters.byte_cap / 2;
  progress_.entries.store(allowed_entries_, std::memory_order_relaxed);
}

void RunContext::check_limits() {
  if (options.work_limit && std::accumulate(meters.calls.begin(), meters.calls.end(),
                                            std::uint64_t{0}) > *options.work_limit) {
    cut_short = true;
  }
  if (!options.time_limit) return;
  const auto now = std::chrono::steady_clock::now();
  if (!deadline_) deadline_ = now + *options.time_limit;
  if (now > *deadline_) cut_short = true;
}

Ending RunContext::judge_exception(const CallPermissions& permissions) {
  if (meters.injected) return Ending::injected;
  std::string what = "an exception that is no std::exception";
  bool gave_up = false;
  try {
    throw;
  } catch (const KeyRefused& error) {
    if (permissions.may_refuse_key) return Ending::key_refused;
    what = error.what();
  } catch (const std::exception& error) {
    what = error.what();
    const bool too_large = dynamic_cast<const std::length_error*>(&error) != nullptr ||
                           dynamic_cast<const std::overflow_error*>(&error) != nullptr;
    const bool no_way = too_large || dynamic_cast<const std::runtime_error*>(&error) != nullptr ||
                        dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
    gave_up = (too_large && permissions.may_be_full) ||
              (no_way && permissions.needs_room && hopeless_hash_);
  } catch (...) {
  }
  if (meters.cap_reached && !hopeless_hash_) {
    violation(Rule::memory, "blow-up", "memory in proportion to the entries",
              fmt::format("more than {} MiB for at most {} entries", meters.byte_cap >> 20,
                          allowed_entries_));
  } else if (!gave_up && !meters.cap_reached) {
    violation(permissions.rule, "exception", "no exception", what);
  }
  // Also where the rule is skipped: what the table holds now is unknown.
  cut_short = true;
  return Ending::stopped;
}

void RunContext::violation(Rule rule, std::string_view symptom, std::string expected,
                           std::string got) {
  const auto same_rule = [rule](const Violation& violation) { return violation.rule == rule; };
  if (!plan.checks(rule)) return;
  ++violation_count;
  if (std::any_of(violations_.begin(), violations_.end(), same_rule)) return;
  violations_.push_back({rule, std::string(symptom), std::move(expected), std::move(got)});
}

std::optional<Failure> RunContext::take_failure() {
  if (auto complaint = std::exchange(meters.complaint, std::nullopt)) {
    violation(find_rule(complaint->rule).value_or(Rule::result), complaint->symptom,
              complaint->expected, complaint->got);
  }
  if (violations_.empty()) return std::nullopt;
  std::sort(violations_.begin(), violations_.end(),
            [](const Violation& left, const Violation& right) { return left.rule < right.rule; });
  return Failure{std::exchange(violations_, {}), position, ""};
}

std::string RunContext::shown(Datum datum) const {
  // Lua 5.1 has one kind of number, and scripts spell a whole one without a point.
  constexpr double exact = 0x1p53;
  if (contract.domain == Domain::lua51 && datum.kind() == Kind::real) {
    const double number = datum.as_real();
    if (number == std::trunc(number) && std::abs(number) < exact)
      return fmt::format("{:.0f}", number);
  }
  return to_text(datum);
}

Datum RunContext::keep(Datum datum) {
  if (datum.kind() != Kind::string) return datum;
  return Datum::string(kept_strings_.emplace_front(datum.as_string()));
}

}  // namespace tablefuzz::check
