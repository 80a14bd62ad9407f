// The checks of the verbs that look up, store or remove one key.
#include <fmt/format.h>

#include <algorithm>

#include "tablefuzz/check/habits.h"
#include "tablefuzz/check/projection.h"
#include "tablefuzz/check/verbs/shared.h"

namespace tablefuzz::check {
namespace {

using Expected = Expectation::Kind;

std::string call_text(CheckedTable& checked, const Call& call) {
  return fmt::format("{} {}", info(call.verb).name, checked.key_text(call.key));
}

// Makes a call on one key, and notes how many keys it had to compare.
Ending call_on_key(CheckedTable& checked, const Call& call, const CallPermissions& permissions,
                   Answer& answer) {
  const std::uint64_t& comparisons =
      checked.context.environment.meters().calls[static_cast<int>(Fault::equality)];
  const std::uint64_t before = comparisons;
  const Ending ending = checked.ask(call, permissions, answer);
  std::size_t& longest = checked.states.longest_probe;
  longest = std::max<std::size_t>(longest, comparisons - before);
  checked.evidence.most_comparisons = std::max(checked.evidence.most_comparisons, longest);
  return ending;
}

void wrong_result(CheckedTable& checked, const Call& call, std::string_view what,
                  std::string_view expected, std::string got, const Expectation& expectation) {
  checked.violation(Rule::result, fmt::format("{} {}", info(call.verb).name, what),
                    fmt::format("{} {}", call_text(checked, call), expected), std::move(got),
                    expectation);
}

// Returns whether Answer::matches is right, given that `held` entries had the key before the call.
bool check_matches(CheckedTable& checked, const Call& call, const Answer& answer,
                   std::size_t held) {
  const std::optional<std::int64_t> legal = checked.model.legal_matches(call.verb, held);
  if (!answer.matches || !legal || answer.matches == legal) return true;
  const std::int64_t matches = *legal;
  wrong_result(checked, call, "misreports presence",
               fmt::format("finds the key {} ({})", matches != 0 ? "present" : "absent", matches),
               std::to_string(*answer.matches), {.kind = Expected::matches, .count = matches});
  return false;
}

// Checks the entry that a call returned, if it returned one, against `record`.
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

// Lua refuses to set a nil or NaN key, even to nil.
void check_forbidden_key(CheckedTable& checked, const Call& call) {
  checked.context.tick(Change::none);
  Answer ignored;
  const Ending ending = checked.ask(call, {.may_refuse_key = true}, ignored);
  // An erase may instead treat such a key like any other absent key.
  if (ending == Ending::returned && info(call.verb).family != Family::remove) {
    checked.violation(Rule::error, "key not refused", call_text(checked, call) + " to be an error",
                      "none", {Expected::refuses});
  }
  checked.changed();
}

// `set` to nil, or a verb that erases by key.
void check_erasure(CheckedTable& checked, const Call& call) {
  Model& model = checked.model;
  Record* record = model.find(call.key);
  const Change effect = record != nullptr ? Change::erase : model.effect_of_erasing_absent_key();
  if (model.invalidates_traversals(effect)) checked.end_traversals();
  checked.context.tick(Change::erase);
  CallPermissions permissions{.injectable = model.may_fail(call.verb, effect)};
  if (effect == Change::insert) permissions.needs_room = model.size() + 1;
  Answer answer;
  const Ending ending = call_on_key(checked, call, permissions, answer);
  if (ending == Ending::injected || ending == Ending::refused) {
    return checked.recover(ending, checked.must_be_unchanged(ending, call.verb));
  }
  if (ending != Ending::returned) return;

  std::size_t erased = 0;
  if (record != nullptr) {
    record = &model.prefer_value(*record, answer.value);
    // `erase` takes all of a key's entries, and the other verbs take one.
    erased = call.verb == Verb::erase ? model.count(*record) : 1;
  }
  if (check_matches(checked, call, answer, erased)) check_entry(checked, call, answer, record);
  for (std::size_t left = erased; left > 0; --left) {
    checked.forget(left == erased ? *record : *model.find(call.key));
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

// `at` of an absent key must throw std::out_of_range.
void check_absent_at(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  const Habits::AtAbsentKey allowed = context.plan.habits.at_absent_key;
  if (allowed == Habits::AtAbsentKey::undefined) return;
  Answer answer;
  const Ending ending = call_on_key(
      checked, call, {.rule = Rule::get, .injectable = true, .may_throw = true}, answer);
  if (ending == Ending::injected)
    return checked.recover(ending, checked.must_be_unchanged(ending, call.verb));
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

// A store has returned a result that may mean failure. This looks the key up to see whether it did
// fail, and if so judges that as a refusal. `old_value` is the key's value before the call, or nil.
Ending judge_store_result(CheckedTable& checked, const Call& call, const Answer& answer,
                          Datum old_value, std::size_t needed) {
  RunContext& context = checked.context;
  Statuses& statuses = context.refusals.statuses[call.verb == Verb::set_by ? call.numbers[0] : 0];
  const bool is_new = old_value.is_nil();
  const bool stands_out = answer.status && statuses.may_mean_failure(*answer.status);
  // A full table may say that it failed before it has looked for the key.
  const bool overwrites = stands_out && old_value != checked.model.held_as(call.value);
  if (is_new ? answer.may_be_refusal || stands_out : overwrites) {
    const Comparing comparing(context);
    const std::optional<Answer> found = checked.look_up(call.key);
    if (found && found->value == old_value) {
      const RefusalVerdict refusal = judge_refusal(checked, call, needed, !is_new);
      if (refusal.legal) return Ending::refused;
      if (refusal.habit.empty()) return Ending::returned;
      const Datum stored = checked.model.held_as(call.value);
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
  const Datum sum =
      record != nullptr ? checked.model.value_after(call.verb, record->value, call.value) : Datum{};
  // A sum that wraps round may be undefined in the table's type.
  if (record != nullptr &&
      (sum.as_integer() < record->value.as_integer()) != (call.value.as_integer() < 0))
    return;
  checked.end_traversals();
  checked.context.tick(Change::overwrite);
  Answer answer;
  if (checked.ask(call, {}, answer) != Ending::returned) return;
  if (record != nullptr) record->value = sum;
  check_matches(checked, call, answer, record != nullptr ? 1 : 0);
  checked.changed();
}

void check_insertion(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  Model& model = checked.model;
  const Datum given = checked.model.held_as(call.value);
  // The entry goes into the model before the call, so that the model is searched only once. It is
  // taken out again if the call fails.
  const auto [record, is_new] = model.insert(call.key, model.value_after(call.verb, {}, given));
  const bool is_list = takes_list(call.verb);
  const std::size_t needed = model.size() + (is_list ? 2 : is_new ? 0 : 1);
  const Change effect = is_new ? Change::insert : Change::overwrite;
  if (model.invalidates_traversals(effect)) checked.end_traversals();
  checked.newest_key = call.key;
  context.allow_for(needed);
  context.tick(is_list ? Change::insert : effect);

  Answer answer;
  const CallPermissions permissions{.injectable = model.may_fail(call.verb, effect),
                                    .needs_room = needed};
  Ending ending = call_on_key(checked, call, permissions, answer);
  if (ending == Ending::returned && (answer.may_be_refusal || answer.status) &&
      !model.drops_entries())
    ending = judge_store_result(checked, call, answer, is_new ? Datum{} : record.value, needed);
  if (is_new && (is_list || ending != Ending::returned)) model.erase(record);
  if (ending == Ending::injected || ending == Ending::refused) {
    return checked.recover(ending, checked.must_be_unchanged(ending, call.verb),
                           ending == Ending::refused);
  }
  if (ending != Ending::returned) return;
  if (is_list) {
    store_list(checked, call);
    return checked.changed();
  }

  if (answer.reinserted && !is_new) {
    const Datum key = record.key;
    context.position.change = Change::insert;
    checked.forget(record);
    check_matches(checked, call, answer, 1);
    model.insert(key, given);
    return checked.changed();
  }
  if (!is_new) record.value = model.value_after(call.verb, record.value, given);
  const bool was_present = !is_new || model.count(record) > 1;
  if (check_matches(checked, call, answer, was_present ? 1 : 0))
    check_entry(checked, call, answer, &record);
  checked.changed();
}

}  // namespace

void follow_overwrite(CheckedTable& checked, Record& record, Datum offered) {
  const Comparing comparing(checked.context);
  if (checked.look_up(record.key).value_or(Answer{}).value == offered) record.value = offered;
}

void store_list(CheckedTable& checked, const Call& call) {
  const RunContext& context = checked.context;
  const Habits& habits = context.plan.habits;
  const std::uint32_t last_stored = checked.model.last_stored();
  const auto store = [&](const Entry& item) {
    const Datum given = checked.model.held_as(project_value(item.value, context.contract));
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
  Model& model = checked.model;
  checked.context.tick(Change::none);
  Record* record = is_nil_or_nan(call.key) ? nullptr : model.find(call.key);
  if (call.verb == Verb::at && record == nullptr) return check_absent_at(checked, call);
  if (model.answers_by_walk(call.verb)) return check_whole_walk(checked, call);

  Answer answer;
  const CallPermissions permissions{.rule = Rule::get,
                                    .injectable = model.may_fail(call.verb, Change::none)};
  const Ending ending = call_on_key(checked, call, permissions, answer);
  if (ending == Ending::injected)
    return checked.recover(ending, checked.must_be_unchanged(ending, call.verb));
  if (ending != Ending::returned) return;
  if (info(call.verb).usual_in == UsualIn::sorted_maps) return check_bound(checked, call, answer);

  const std::size_t held = record != nullptr ? model.count(*record) : 0;
  if (held > 1) record = &model.prefer_value(*record, answer.value);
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
    if (call.verb == Verb::set && contract.verbs.has(Verb::erase))
      check_erasure(checked, checked.model.call_for_set(call));
    return;
  }
  if (call.verb == Verb::set) return check_insertion(checked, checked.model.call_for_set(call));
  if (verb.change == Change::overwrite) return check_update(checked, call);
  if (call.verb == Verb::set_by && call.numbers[0] > contract.ways_to_set) return;
  if (!verb.is(trait::aliases)) return check_insertion(checked, call);

  // A table serves emplace-from by try_emplace, or else by emplace, or in an adapter by insert. If
  // that overwrites, the result for a present key depends on which it has, so the call is not made.
  const Verb emplacing = contract.verbs.has(Verb::emplace) ? Verb::emplace : Verb::insert;
  if (call.verb == Verb::emplace_from && context.plan.habits.overwriting.has(emplacing) &&
      checked.model.find(call.key) != nullptr)
    return;
  // The value to store is the one that the table holds for the key in the call's first number.
  const Datum source_key = project_key(Datum::integer(call.numbers[0]), contract);
  if (const Record* source = checked.model.find(source_key)) {
    check_insertion(checked,
                    {call.verb, call.style, call.key, source->value, {source_key.as_integer()}});
  }
}

void check_remove(CheckedTable& checked, const Call& call) {
  if (is_nil_or_nan(call.key)) return check_forbidden_key(checked, call);
  if (info(call.verb).change == Change::erase_range) return check_erase_range(checked, call);
  check_erasure(checked, call);
}

}  // namespace tablefuzz::check
