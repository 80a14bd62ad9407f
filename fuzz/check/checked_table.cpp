#include "tablefuzz/check/checked_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "tablefuzz/check/projection.h"
#include "tablefuzz/check/refusals.h"

namespace tablefuzz::check {
namespace {

// The state `first`, or one after it for each bound that `amount` reaches.
std::uint32_t graded(State first, std::size_t amount, std::initializer_list<std::size_t> bounds) {
  unsigned grade = 0;
  for (const std::size_t bound : bounds) grade += amount >= bound ? 1 : 0;
  return bit_of(first) << grade;
}

std::size_t slot_count(const Shape& shape) { return shape.hash_slots + shape.array_slots; }

// Lua 5.1 has one kind of number, and scripts spell a whole one without a point.
std::string script_text(Datum datum, const Contract& contract) {
  constexpr double exact = 0x1p53;
  if (contract.domain == Domain::lua51 && datum.kind() == Kind::real) {
    const double number = datum.as_real();
    if (number == std::trunc(number) && std::abs(number) < exact)
      return fmt::format("{:.0f}", number);
  }
  return to_text(datum);
}

}  // namespace

CheckedTable::CheckedTable(RunContext& run_context, int table_index,
                           std::unique_ptr<Table> subject_table)
    : context(run_context),
      index(table_index),
      table(std::move(subject_table)),
      model(context.kind, context.contract.own_types ? table.get() : nullptr, context.nodes),
      shape_(table->shape()),
      layout_(context.new_layout()) {
  follow_modulus();
  if (context.plan.habits.crashes_when_full) most_entries_ = table->max_size();
}

void CheckedTable::follow_modulus() {
  if (context.contract.follows_modulus) model.set_modulus(table->modulus());
}

void CheckedTable::trace(const Call& call, TracedCall::Kind kind) {
  context.recorder->begin_call({.kind = kind,
                                .call = call,
                                .table = index,
                                .step = context.position.step,
                                .comparison = context.comparing,
                                .loop_calls = context.loop_calls});
}

Ending CheckedTable::judge_exception(const Call& call, const CallPermissions& permissions) {
  if (context.thrown.is_no_answer) {
    context.stop_for(Stop::no_answer);
  } else if (context.out_of_memory()) {
    context.collisions_explain_growth() ? context.stop_for(Stop::table_gave_up)
                                        : context.report_blow_up();
  } else if (permissions.may_throw ||
             (permissions.may_refuse_key && context.thrown.is_key_refused)) {
    return Ending::threw;
  } else {
    const RefusalVerdict refusal = permissions.needs_room && !context.thrown.is_key_refused
                                       ? judge_refusal(*this, call, *permissions.needs_room)
                                       : RefusalVerdict{};
    if (refusal.legal) return Ending::refused;
    violation(permissions.rule, "exception", "no exception", context.thrown.text, {},
              refusal.habit);
  }
  // Also where the rule is skipped: what the table holds now is unknown.
  context.stop_for(Stop::skipped_rule);
  return Ending::stopped;
}

void CheckedTable::violation(Rule rule, std::string_view symptom, std::string expected,
                             std::string got, const Expectation& expectation, std::string habit) {
  if (context.has_two_tables) expected += index == 0 ? ", in table a" : ", in table b";
  context.violation(rule, symptom, std::move(expected), std::move(got), expectation,
                    std::move(habit));
}

std::string CheckedTable::key_text(Datum key) {
  if (key.is_nil() && !context.kind.holds_any_datum) return "none";
  return table->show_key(key).value_or(script_text(key, context.contract));
}

std::string CheckedTable::value_text(Datum value) {
  if (value.is_nil() && !context.kind.holds_any_datum) return "absent";
  if (context.contract.domain == Domain::integer_set) return "present";
  return table->show_value(value).value_or(script_text(value, context.contract));
}

void CheckedTable::forget(Record& record) {
  for (int lane = 0; lane < walk_lane; ++lane) {
    if (cursors[lane].number != 0 && record.met_by[lane] != cursors[lane].number) {
      --cursors[lane].unmet;
    }
  }
  erased_keys_[deletions_++ % erased_keys_.size()] = record.key;
  reserved = 0;
  model.erase(record);
}

void CheckedTable::forget_all() {
  auto* erased = erased_keys_.begin();
  for (auto held = model.begin(); held != model.end() && erased != erased_keys_.end(); ++held) {
    *erased++ = held->second.key;
  }
  end_traversals();
  scans = {};
  model.clear();
  deletions_ = 0;
  reserved = 0;
}

bool CheckedTable::holds_any_of(std::size_t after, std::size_t last) {
  constexpr std::size_t most_tried = 64;
  for (std::size_t slot = after + 1; slot <= std::min(last, after + most_tried); ++slot) {
    const Datum key =
        project_key(Datum::integer(static_cast<std::int64_t>(slot)), context.contract);
    if (key != newest_key && model.find(key) != nullptr) return true;
  }
  return false;
}

void CheckedTable::trace_shape() {
  if (!context.recorder) return;
  const Comparing comparing(context);
  call(
      {Verb::size}, {}, [this] { table->shape(); }, TracedCall::Kind::shape);
}

void CheckedTable::expect_room_for(std::size_t entries) {
  reserved = entries;
  trace_shape();
}

bool CheckedTable::notice_resize() {
  if (!shape_) return false;
  const Shape old = *shape_;
  const Shape now = table->shape().value_or(old);
  if (now == old) return false;
  shape_ = now;
  deletions_ = 0;
  if (slot_count(now) > slot_count(old)) events |= bit_of(State::grew);
  if (slot_count(now) < slot_count(old)) events |= bit_of(State::shrank);
  const auto [smaller, larger] = std::minmax(old.array_slots, now.array_slots);
  if (context.position.change == Change::insert && holds_any_of(smaller, larger)) {
    events |= bit_of(State::migrated);
  }
  if (reserved != 0 && model.size() <= reserved) {
    trace_shape();
    violation(Rule::reserve, "rehashed",
              fmt::format("{} slots, reserved for {} entries", slot_count(old), reserved),
              fmt::format("{} slots at {} entries", slot_count(now), model.size()),
              {Expectation::Kind::same_shape});
  }
  return true;
}

std::size_t CheckedTable::weight() const {
  // Passing over an empty slot is cheap, but a table that was once large may have millions.
  constexpr std::size_t slots_per_entry = 64;
  const std::size_t slots = shape_ ? slot_count(*shape_) : 2 * context.most_entries();
  return std::max(model.size(), slots / slots_per_entry);
}

void CheckedTable::changed(std::size_t work) {
  unchecked = true;
  if (context.position.change != Change::overwrite) layout_ = context.new_layout();
  credit_ += work + (notice_resize() ? model.size() : 0);
  // A comparison takes about two calls an entry, so these keep a run linear in its own work.
  const std::size_t price =
      context.environment.settings().compare_rarely ? 8 * weight() + 128 : weight() + 8;
  if (credit_ >= price && !context.over()) compare_if_changed();
}

void CheckedTable::survived(Ending ending, bool unchanged, bool keeps_keys) {
  // Judging a refusal may take as long as comparing the table does.
  constexpr std::size_t most_refusals = 64;
  if (ending == Ending::injected) events |= bit_of(State::after_failure);
  if (ending == Ending::refused && ++context.refusals == most_refusals)
    context.stop_for(Stop::table_gave_up);
  layout_ = context.new_layout();
  end_traversals();
  reserved = 0;
  if (!unchanged) adopt_contents(keeps_keys);
  changed();
}

std::uint32_t CheckedTable::take_states() {
  const std::size_t size = model.size();
  std::uint32_t states = std::exchange(events, 0);
  states |= graded(State::size_0, size, {1, 9, 65, 1025, 65537});
  const std::size_t slots = shape_ ? slot_count(*shape_) : 0;
  if (slots != 0) {
    states |= graded(State::load_under_25, 4 * size, {slots, 2 * slots, 3 * slots, 4 * slots});
  }
  if (deletions_ != 0) {
    states |=
        graded(State::few_deletions, deletions_, {std::max({size, slots, std::size_t{16}}) / 4});
  }
  if (const std::size_t probe = std::exchange(longest_probe, 0); probe >= 2) {
    states |= graded(State::collision_2_to_7, probe, {8, 64});
  }
  if (cursors[0].number != 0 || cursors[1].number != 0) states |= bit_of(State::during_walk);
  return states;
}

}  // namespace tablefuzz::check
