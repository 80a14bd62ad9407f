#include "tablefuzz/check/checked_table.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tablefuzz/check/projection.h"
#include "tablefuzz/check/verbs/shared.h"

namespace tablefuzz::check {
namespace {

std::size_t slot_count(const Shape& shape) { return shape.hash_slots + shape.array_slots; }

}  // namespace

CheckedTable::CheckedTable(RunContext& run_context, int table_index,
                           std::unique_ptr<Table> subject_table)
    : context(run_context),
      index(table_index),
      table(std::move(subject_table)),
      owned_model(make_model(context.plan, *table, context.nodes)),
      model(*owned_model),
      shape_(table->shape()),
      layout_(context.new_layout()) {
  if (context.plan.habits.crashes_when_full) most_entries_ = table->max_size();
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
  } else if (permissions.needs_room && context.limits.was_granted_huge_count()) {
    context.stop_for(Stop::table_gave_up);
  } else if (context.limits.out_of_memory()) {
    if (context.limits.collisions_explain_growth()) {
      context.stop_for(Stop::table_gave_up);
    } else {
      context.violation(context.limits.blow_up());
    }
  } else if (permissions.may_throw ||
             (permissions.may_refuse_key && context.thrown.is_key_refused)) {
    return Ending::threw;
  } else {
    // A cache makes room, and so is never full.
    const bool may_be_refusal = permissions.needs_room && !context.thrown.is_key_refused &&
                                (!model.drops_entries() || takes_a_setting(call.verb));
    const RefusalVerdict refusal =
        may_be_refusal ? judge_refusal(*this, call, *permissions.needs_room) : RefusalVerdict{};
    if (refusal.legal) return Ending::refused;
    violation(permissions.rule, "exception", "no exception", context.thrown.text, {},
              refusal.habit);
  }
  // The run ends even if the rule is skipped, since what the table holds now is unknown.
  context.stop_for(Stop::skipped_rule);
  return Ending::stopped;
}

void CheckedTable::violation(Rule rule, std::string_view symptom, std::string expected,
                             std::string got, const Expectation& expectation, std::string habit) {
  if (context.has_two_tables) expected += index == 0 ? ", in table a" : ", in table b";
  if (!moved_from && (rule == Rule::get || rule == Rule::walk || rule == Rule::size))
    got += model.note_on_dropping();
  context.violation(rule, symptom, std::move(expected), std::move(got), expectation,
                    std::move(habit));
}

void CheckedTable::forget(Record& record) {
  for (int lane = 0; lane < walk_lane; ++lane) {
    if (cursors[lane].number != 0 && record.met_by[lane] != cursors[lane].number) {
      --cursors[lane].unmet;
    }
  }
  erased_keys_[states.deletions++ % erased_keys_.size()] = record.key;
  if (!context.plan.has_walk) remember_erased(record.key);
  reserved_ = 0;
  model.erase(record);
}

void CheckedTable::forget_all() {
  auto* erased = erased_keys_.begin();
  for (auto held = model.begin(); held != model.end() && erased != erased_keys_.end(); ++held) {
    *erased++ = held->second.key;
  }
  if (!context.plan.has_walk) {
    for (const auto& [key, record] : model) remember_erased(record.key);
  }
  end_traversals();
  scans = {};
  model.clear();
  states.deletions = 0;
  reserved_ = 0;
}

void CheckedTable::forget_positions() {
  end_traversals();
  scans = {};
  model.forget_addresses();
  states.deletions = 0;
  reserved_ = 0;
}

// Whether an older entry has one of the first 64 keys that are above `after` and at most `last`.
bool CheckedTable::holds_key_between(std::size_t after, std::size_t last) {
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

// Returns whether the table's shape has changed since this was last called.
bool CheckedTable::notice_resize() {
  if (!shape_) return false;
  const Shape old = *shape_;
  const Shape now = table->shape().value_or(old);
  if (now == old) return false;
  shape_ = now;
  states.deletions = 0;
  if (slot_count(now) > slot_count(old)) states.note(State::grew);
  if (slot_count(now) < slot_count(old)) states.note(State::shrank);
  const auto [smaller, larger] = std::minmax(old.array_slots, now.array_slots);
  if (context.position.change == Change::insert && holds_key_between(smaller, larger)) {
    states.note(State::migrated);
  }
  if (reserved_ != 0 && model.size() <= reserved_) {
    trace_shape();
    violation(Rule::reserve, "rehashed",
              fmt::format("{} slots, reserved for {} entries", slot_count(old), reserved_),
              fmt::format("{} slots at {} entries", slot_count(now), model.size()),
              {Expectation::Kind::same_shape});
  }
  return true;
}

std::size_t CheckedTable::comparison_cost() const {
  // Passing over an empty slot is cheap, but a table that was once large may have millions.
  constexpr std::size_t slots_per_entry = 64;
  const std::size_t slots = shape_ ? slot_count(*shape_) : 2 * context.limits.most_entries();
  return std::max(model.size(), slots / slots_per_entry);
}

void CheckedTable::changed(std::size_t work) {
  unchecked = true;
  model.drop_overflow(*this);
  if (context.position.change != Change::overwrite) layout_ = context.new_layout();
  work_since_comparison_ += work + (notice_resize() ? model.size() : 0);
  // A comparison makes about two calls for each entry. Waiting for as much work as there are
  // entries keeps the time of a run linear in the script's own work.
  const std::size_t enough = context.environment.settings().compare_rarely
                                 ? 8 * comparison_cost() + 128
                                 : comparison_cost() + 8;
  if (work_since_comparison_ >= enough && !context.over()) compare_if_changed();
}

bool CheckedTable::must_be_unchanged(Ending ending, Verb verb) const {
  if (ending == Ending::refused) {
    return is_on_one_entry(verb) || info(verb).is(trait::makes_room) ||
           info(verb).change == Change::resize;
  }
  return context.contract.exceptions == Exceptions::strong &&
         model.is_strong(verb, context.injector.last_fault());
}

void CheckedTable::recover(Ending ending, bool unchanged, bool keeps_keys) {
  // Judging a refusal may take as long as comparing the whole table, so a run allows only so many.
  constexpr std::size_t most_refusals = 64;
  if (ending == Ending::injected) states.note(State::after_failure);
  if (ending == Ending::refused && ++context.refusals.count == most_refusals)
    context.stop_for(Stop::table_gave_up);
  layout_ = context.new_layout();
  end_traversals();
  reserved_ = 0;
  if (!unchanged) adopt_contents(keeps_keys);
  model.forget_order_of_use();
  changed();
}

std::uint32_t CheckedTable::take_states() {
  if (cursors[0].number != 0 || cursors[1].number != 0) states.note(State::during_walk);
  return states.take(model.size(), shape_ ? slot_count(*shape_) : 0);
}

}  // namespace tablefuzz::check
