// The calls on one key.
#include <fmt/core.h>

#include <algorithm>

#include "tablefuzz/check/checked_table.h"
#include "tablefuzz/check/habits.h"
#include "tablefuzz/check/projection.h"
#include "tablefuzz/check/refusals.h"

namespace tablefuzz::check {
namespace {

using Expected = Expectation::Kind;

std::string call_text(CheckedTable& checked, const Call& call) {
  return fmt::format("{} {}", info(call.verb).name, checked.key_text(call.key));
}

// Makes a call on one key, and notes how many keys it had to compare.
template <class Function>
Ending call_on_key(CheckedTable& checked, const Call& call, const CallPermissions& permissions,
                   const Function& function) {
  const std::uint64_t& comparisons =
      checked.context.meters.calls[static_cast<int>(Fault::equality)];
  const std::uint64_t before = comparisons;
  const Ending ending = checked.call(call, permissions, function);
  checked.longest_probe = std::max<std::size_t>(checked.longest_probe, comparisons - before);
  checked.most_comparisons = std::max(checked.most_comparisons, checked.longest_probe);
  return ending;
}

void wrong_result(CheckedTable& checked, const Call& call, std::string_view what,
                  std::string_view expected, std::string got, const Expectation& expectation) {
  checked.violation(Rule::result, fmt::format("{} {}", info(call.verb).name, what),
                    fmt::format("{} {}", call_text(checked, call), expected), std::move(got),
                    expectation);
}

// `held` is how many entries had the key before the call.
bool check_matches(CheckedTable& checked, const Call& call, const Answer& answer,
                   std::size_t held) {
  const std::optional<std::int64_t> legal = legal_matches(checked.context.plan, call.verb, held);
  if (!answer.matches || !legal || answer.matches == legal) return true;
  const std::int64_t matches = *legal;
  wrong_result(checked, call, "misreports presence",
               fmt::format("finds the key {} ({})", matches != 0 ? "present" : "absent", matches),
               std::to_string(*answer.matches), {.kind = Expected::matches, .count = matches});
  return false;
}

// `record` is the entry that the call may return.
void check_entry(CheckedTable& checked, const Call& call, const Answer& answer, Record* record) {
  if (record == nullptr) {
    if (answer.value.is_nil()) return;
    return wrong_result(checked, call, "returns an entry", "returns none",
                        checked.value_text(answer.value), {Expected::value, call.key});
  }
  if (!answer.key.is_nil() && !checked.model.spells(*record, answer.key)) {
    return wrong_result(checked, call, "returns another entry",
                        "returns key " + checked.key_text(record->key),
                        "key " + checked.key_text(answer.key), {Expected::key, record->key});
  }
  if (!answer.value.is_nil() && answer.value != record->value) {
    return wrong_result(
        checked, call, "returns a wrong value", "returns " + checked.value_text(record->value),
        checked.value_text(answer.value), {Expected::value, record->key, record->value});
  }
  if (info(call.verb).family != Family::remove) checked.check_address(*record, answer.address);
}

// The key's entry. Where keys repeat, the one that the answer gives, if the table holds that.
Record* answered_record(CheckedTable& checked, const Call& call, const Answer& answer) {
  Record* record = checked.model.find(call.key, answer.value);
  return record != nullptr || !checked.context.kind.repeated_keys ? record
                                                                  : checked.model.find(call.key);
}

// Lua refuses to set a nil or NaN key, even to nil.
void check_forbidden_key(CheckedTable& checked, const Call& call) {
  const bool erases = call.verb == Verb::erase;
  checked.context.tick(Change::none);
  const Ending ending = checked.call(call, {.may_refuse_key = true}, [&] {
    erases ? checked.table->remove(call) : checked.table->store(call);
  });
  // A table may also take the erasing of such a key for that of any absent key.
  if (ending == Ending::returned && !erases) {
    checked.violation(Rule::error, "key not refused", call_text(checked, call) + " to be an error",
                      "none", {Expected::refuses});
  }
  checked.changed();
}

// `set` to nil, or a verb that erases by key.
void check_erasure(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  const TableKind& kind = context.kind;
  Record* record = checked.model.find(call.key);
  const bool may_insert = kind.erasing_may_insert && record == nullptr;
  if (!kind.edits_keep_traversals || may_insert) checked.end_traversals();
  context.tick(Change::erase);
  CallPermissions permissions{
      .injectable = kind.only_stores_may_fail ? may_insert : info(call.verb).is(trait::may_throw)};
  if (may_insert) permissions.needs_room = checked.model.size() + 1;
  Answer answer;
  const Ending ending = call_on_key(checked, call, permissions, [&] {
    answer = call.verb == Verb::set ? checked.table->store(call) : checked.table->remove(call);
  });
  if (ending == Ending::injected || ending == Ending::refused) {
    return checked.survived(ending, must_be_unchanged(context, ending, call.verb));
  }
  if (ending != Ending::returned) return;

  std::size_t erased = record != nullptr ? 1 : 0;
  if (kind.repeated_keys) {
    record = answered_record(checked, call, answer);
    if (call.verb == Verb::erase) erased = checked.model.count(call.key);
  }
  if (check_matches(checked, call, answer, erased)) check_entry(checked, call, answer, record);
  for (std::size_t left = erased; left > 0; --left) {
    checked.forget(left == erased ? *record : *checked.model.find(call.key));
  }
  checked.changed();
}

void check_erase_range(CheckedTable& checked, const Call& call) {
  checked.end_traversals();
  checked.context.tick(Change::erase_range);
  std::vector<Entry> erased;
  if (checked.call(call, {}, [&] { checked.table->erase_range(call, erased); }) != Ending::returned)
    return;
  for (const Entry& entry : erased) {
    if (Record* record = checked.model.find(entry.key, entry.value)) {
      checked.forget(*record);
    } else {
      checked.violation(Rule::walk, "phantom", "only keys that the table holds, each once",
                        "key " + checked.key_text(entry.key));
    }
  }
  checked.changed(erased.size() + 1);
}

// `at` of an absent key throws, and the standard says what.
void check_absent_at(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  const Habits::AtAbsentKey allowed = context.plan.habits.at_absent_key;
  if (allowed == Habits::AtAbsentKey::undefined) return;
  Answer answer;
  const Ending ending =
      call_on_key(checked, call, {.rule = Rule::get, .injectable = true, .may_throw = true},
                  [&] { answer = checked.table->lookup(call); });
  if (ending == Ending::injected)
    return checked.survived(ending, must_be_unchanged(context, ending, call.verb));
  if (ending == Ending::threw && allowed == Habits::AtAbsentKey::throws_out_of_range &&
      !context.thrown.is_out_of_range) {
    checked.violation(Rule::get, "exception",
                      call_text(checked, call) + " to throw std::out_of_range", context.thrown.text,
                      {.kind = Expected::refuses, .condition = "std::out_of_range"},
                      habit::at_throws_other);
  }
  // A subject may also catch the exception, and say that it found nothing.
  if (ending == Ending::returned && answer.matches != 0) {
    wrong_result(checked, call, "misreports presence", "to throw, as the key is absent",
                 checked.value_text(answer.value), {Expected::refuses});
  }
}

// How a store that returned has ended, if its result may say that it failed. `old_value` is what
// the table held for the key before, or nil.
Ending judge_store_result(CheckedTable& checked, const Call& call, const Answer& answer,
                          Datum old_value, std::size_t needed) {
  RunContext& context = checked.context;
  Statuses& statuses = context.statuses[call.verb == Verb::set_by ? call.numbers[0] : 0];
  const bool is_new = old_value.is_nil();
  const bool stands_out = answer.status && statuses.may_mean_failure(*answer.status);
  // A full table may say that it failed before it has looked for the key.
  const bool overwrites = stands_out && old_value != checked.held_as(call.value);
  if (is_new ? answer.may_be_refusal || stands_out : overwrites) {
    const Comparing comparing(context);
    const std::optional<Answer> found = checked.look_up(call.key);
    if (found && found->value == old_value) {
      const RefusalVerdict refusal = judge_refusal(checked, call, needed, !is_new);
      if (refusal.legal) return Ending::refused;
      if (refusal.habit.empty()) return Ending::returned;
      const Datum stored = checked.held_as(call.value);
      checked.violation(Rule::error, "refusal", call_text(checked, call) + " to store its value",
                        "a result that says that it failed", {Expected::value, call.key, stored},
                        refusal.habit);
      context.stop_for(Stop::skipped_rule);
      return Ending::stopped;
    }
  }
  if (is_new && answer.status) statuses.note_success(*answer.status);
  return Ending::returned;
}

void check_update(CheckedTable& checked, const Call& call) {
  Record* record = checked.model.find(call.key);
  const Datum sum = record != nullptr
                        ? value_after(checked.context.plan, call.verb, record->value, call.value)
                        : Datum{};
  // A sum that wraps round may be undefined in the table's type.
  if (record != nullptr &&
      (sum.as_integer() < record->value.as_integer()) != (call.value.as_integer() < 0))
    return;
  checked.end_traversals();
  checked.context.tick(Change::overwrite);
  Answer answer;
  if (checked.call(call, {}, [&] { answer = checked.table->store(call); }) != Ending::returned)
    return;
  if (record != nullptr) record->value = sum;
  check_matches(checked, call, answer, record != nullptr ? 1 : 0);
  checked.changed();
}

void check_insertion(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  Model& model = checked.model;
  const Datum given = checked.held_as(call.value);
  // The model goes first, so that it is searched once.
  const auto [record, is_new] =
      model.insert(call.key, value_after(context.plan, call.verb, {}, given));
  const bool is_list = call.verb == Verb::insert_list;
  const std::size_t needed = model.size() + (is_list ? 2 : is_new ? 0 : 1);
  if (is_new || !context.kind.edits_keep_traversals) checked.end_traversals();
  checked.newest_key = call.key;
  context.allow_for(needed);
  context.tick(is_new || is_list ? Change::insert : Change::overwrite);

  Answer answer;
  const CallPermissions permissions{.injectable = info(call.verb).is(trait::may_throw),
                                    .needs_room = needed};
  Ending ending =
      call_on_key(checked, call, permissions, [&] { answer = checked.table->store(call); });
  if (ending == Ending::returned && (answer.may_be_refusal || answer.status))
    ending = judge_store_result(checked, call, answer, is_new ? Datum{} : record.value, needed);
  if (is_new && (is_list || ending != Ending::returned)) model.erase(record);
  if (ending == Ending::injected || ending == Ending::refused) {
    return checked.survived(ending, must_be_unchanged(context, ending, call.verb),
                            ending == Ending::refused);
  }
  if (ending != Ending::returned) return;
  if (is_list) {
    store_list(checked, call);
    return checked.changed();
  }

  if (!is_new) record.value = value_after(context.plan, call.verb, record.value, given);
  const bool was_present = context.kind.repeated_keys ? model.count(call.key) > 1 : !is_new;
  if (check_matches(checked, call, answer, was_present ? 1 : 0))
    check_entry(checked, call, answer, &record);
  checked.changed();
}

}  // namespace

bool must_be_unchanged(const RunContext& context, Ending ending, Verb verb) {
  const VerbInfo& row = info(verb);
  const bool one_entry = row.work == Work::one_call && verb != Verb::insert_list;
  const bool resizes = row.change == Change::resize;
  if (ending == Ending::refused) return one_entry || row.is(trait::makes_room) || resizes;
  if (context.contract.exceptions != Exceptions::strong) return false;
  if (context.kind.strong_in_every_call) return true;
  // The standard exempts a hash that throws while the table may be rehashing, and in a resize a
  // comparison too.
  if (context.injected == Fault::hash && (resizes || row.change == Change::insert)) return false;
  return resizes ? context.injected != Fault::equality : one_entry;
}

void follow_overwrite(CheckedTable& checked, Record& record, Datum offered) {
  const Comparing comparing(checked.context);
  if (checked.look_up(record.key).value_or(Answer{}).value == offered) record.value = offered;
}

void store_list(CheckedTable& checked, const Call& call) {
  const RunContext& context = checked.context;
  const Habits& habits = context.plan.habits;
  const std::uint32_t last_stored = checked.model.last_stored();
  const auto store = [&](const Entry& item) {
    const Datum given = checked.held_as(project_value(item.value, context.contract));
    const auto [record, is_new] = checked.model.insert(item.key, given);
    const bool is_from_list = record.stored > last_stored;
    if (!is_new && (is_from_list ? habits.list_may_keep_last : habits.range_may_overwrite))
      follow_overwrite(checked, record, given);
  };
  const detail::ListItems items(call);
  store(items.first);
  store(items.twin);
  if (items.repeated) store(*items.repeated);
}

void check_lookup(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  context.tick(Change::none);
  const std::size_t held = is_nil_or_nan(call.key) ? 0 : checked.model.count(call.key);
  if (call.verb == Verb::at && held == 0) return check_absent_at(checked, call);
  if (call.verb == Verb::equal_range && context.kind.repeated_keys) return checked.walk(call);

  Answer answer;
  const CallPermissions permissions{
      .rule = Rule::get,
      .injectable = !context.kind.only_stores_may_fail && info(call.verb).is(trait::may_throw)};
  const Ending ending =
      call_on_key(checked, call, permissions, [&] { answer = checked.table->lookup(call); });
  if (ending == Ending::injected)
    return checked.survived(ending, must_be_unchanged(context, ending, call.verb));
  if (ending != Ending::returned) return;
  if (call.verb == Verb::lower_bound || call.verb == Verb::upper_bound)
    return check_bound(checked, call, answer);

  Record* record = held == 0 ? nullptr : answered_record(checked, call, answer);
  if (call.verb == Verb::get && answer.value != (record != nullptr ? record->value : Datum{})) {
    return checked.wrong_lookup(call.key, record, answer.value);
  }
  if (check_matches(checked, call, answer, held)) check_entry(checked, call, answer, record);
}

void check_store(CheckedTable& checked, const Call& call) {
  const RunContext& context = checked.context;
  const Contract& contract = context.contract;
  if (is_nil_or_nan(call.key)) return check_forbidden_key(checked, call);
  const VerbInfo& verb = info(call.verb);
  if (verb.takes_value && call.value.is_nil()) {
    if (call.verb != Verb::set || !contract.verbs.has(Verb::erase)) return;
    return check_erasure(checked,
                         context.kind.holds_any_datum ? call : Call{Verb::erase, 0, call.key});
  }
  if (call.verb == Verb::update) return check_update(checked, call);
  if (call.verb == Verb::set_by && call.numbers[0] > contract.ways_to_set) return;
  if (call.verb == Verb::set && context.kind.repeated_keys && contract.verbs.has(Verb::insert)) {
    return check_insertion(checked, {Verb::insert, call.style, call.key, call.value});
  }
  if (verb.numbers.empty() || verb.numbers[0].role != Role::key)
    return check_insertion(checked, call);

  // A table without try_emplace serves emplace-from by emplace, so it is unknown which holds here.
  if (call.verb == Verb::emplace_from && context.plan.habits.overwriting.has(Verb::emplace) &&
      checked.model.find(call.key) != nullptr)
    return;
  // The value is that of another key.
  const Datum source_key = project_key(Datum::integer(call.numbers[0]), contract);
  if (const Record* source = checked.model.find(source_key)) {
    check_insertion(checked,
                    {call.verb, call.style, call.key, source->value, {source_key.as_integer()}});
  }
}

void check_remove(CheckedTable& checked, const Call& call) {
  if (is_nil_or_nan(call.key)) return check_forbidden_key(checked, call);
  if (call.verb == Verb::erase_range) return check_erase_range(checked, call);
  check_erasure(checked, call);
}

}  // namespace tablefuzz::check
