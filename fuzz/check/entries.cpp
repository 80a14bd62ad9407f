// The calls on one key, and the questions about a table.
#include <fmt/core.h>

#include <algorithm>

#include "checked_table.h"
#include "tablefuzz/check/projection.h"

namespace tablefuzz::check {
namespace {

bool is_forbidden(Datum key) { return key.is_nil() || key.is_nan(); }

bool is_strong(const CheckedTable& checked) {
  return checked.context.contract.exceptions == Exceptions::strong;
}

std::string call_text(const CheckedTable& checked, const Call& call) {
  return fmt::format("{} {}", info(call.verb).name, checked.context.shown(call.key));
}

// Makes a call on one key, and notes how many keys it had to compare.
template <class Function>
Ending call_on_key(CheckedTable& checked, const CallPermissions& permissions,
                   const Function& function) {
  const std::uint64_t& comparisons =
      checked.context.meters.calls[static_cast<int>(Fault::equality)];
  const std::uint64_t before = comparisons;
  const Ending ending = checked.context.call(permissions, function);
  checked.longest_probe = std::max<std::size_t>(checked.longest_probe, comparisons - before);
  return ending;
}

// `present` is whether the table had the key, and `record` the entry that the call may return.
void check_answer(CheckedTable& checked, const Call& call, const Answer& answer, bool present,
                  Record* record) {
  RunContext& context = checked.context;
  const auto wrong = [&](std::string_view what, std::string_view expected, std::string got) {
    context.violation(Rule::result, fmt::format("{} {}", info(call.verb).name, what),
                      fmt::format("{} {}", call_text(checked, call), expected), std::move(got));
  };
  if (answer.matches && *answer.matches != (present ? 1 : 0)) {
    return wrong("misreports presence",
                 present ? "finds the key present (1)" : "finds it absent (0)",
                 std::to_string(*answer.matches));
  }
  if (record == nullptr) {
    if (!answer.value.is_nil())
      wrong("returns an entry", "returns none", context.shown(answer.value));
    return;
  }
  if (!answer.key.is_nil() && !checked.model.spells(*record, answer.key)) {
    return wrong("returns another entry", "returns key " + context.shown(record->key),
                 "key " + context.shown(answer.key));
  }
  if (!answer.value.is_nil() && answer.value != record->value) {
    return wrong("returns a wrong value", "returns " + context.shown(record->value),
                 context.shown(answer.value));
  }
  if (info(call.verb).family != Family::remove) checked.check_address(*record, answer.address);
}

// Lua refuses to set a nil or NaN key, even to nil.
void check_forbidden_key(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  const bool erases = call.verb == Verb::erase;
  context.tick(Change::none);
  const Ending ending = context.call({.may_refuse_key = true}, [&] {
    erases ? checked.table->remove(call) : checked.table->store(call);
  });
  // A table may also take the erasing of such a key for that of any absent key.
  if (ending == Ending::returned && !erases) {
    context.violation(Rule::error, "key not refused", call_text(checked, call) + " to be an error",
                      "none");
  }
  checked.changed();
}

// `set` to nil or a verb of Family::remove, but for erase-range.
void check_erasure(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  const bool lua_rules = context.contract.lua_rules();
  Record* record = checked.model.find(call.key);
  // In Lua, clearing an absent key inserts it.
  const bool may_insert = lua_rules && record == nullptr;
  if (!lua_rules || may_insert) checked.end_traversals();
  context.tick(Change::erase);
  Answer answer;
  const CallPermissions permissions{
      .injectable = may_insert || (!lua_rules && call.verb == Verb::erase),
      .needs_room = may_insert};
  const Ending ending = call_on_key(checked, permissions, [&] {
    answer = call.verb == Verb::set ? checked.table->store(call) : checked.table->remove(call);
  });
  if (ending == Ending::injected) return checked.survived_failure(is_strong(checked));
  if (ending != Ending::returned) return;
  check_answer(checked, call, answer, record != nullptr, record);
  if (record != nullptr) checked.forget(*record);
  checked.changed();
}

void check_erase_range(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  checked.end_traversals();
  context.tick(Change::erase_range);
  std::vector<Entry> erased;
  if (context.call({}, [&] { checked.table->erase_range(call, erased); }) != Ending::returned)
    return;
  for (const Entry& entry : erased) {
    if (const Record* record = checked.model.find(entry.key)) {
      checked.forget(*record);
    } else {
      context.violation(Rule::walk, "phantom", "only keys that the table holds, each once",
                        fmt::format("key {}", context.shown(entry.key)));
    }
  }
  checked.changed(erased.size() + 1);
}

void check_length(CheckedTable& checked) {
  RunContext& context = checked.context;
  std::int64_t length = 0;
  if (context.call({Rule::length}, [&] { length = checked.table->length(); }) != Ending::returned)
    return;
  const auto holds = [&](std::int64_t index) {
    return checked.model.find(project_key(Datum::integer(index), context.contract)) != nullptr;
  };
  constexpr const char* border = "a border: 0 or a key that is set, with the next key nil";
  if (length < 0 || (length > 0 && !holds(length))) {
    context.violation(Rule::length, "not a border", border,
                      fmt::format("{}, which is nil", length));
  } else if (length < INT64_MAX && holds(length + 1)) {
    context.violation(Rule::length, "not a border", border,
                      fmt::format("{}, but {} is set", length, length + 1));
  }
}

// Without a whole traversal, all that can be asked is that it gives another entry of the table.
void check_next(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  const Record* from = is_forbidden(call.key) ? nullptr : checked.model.find(call.key);
  // Lua 5.3 and later know the key 1.0 only as 1 here.
  const bool held = from != nullptr && checked.model.spells(*from, call.key);
  Entry entry;
  const CallPermissions permissions{.rule = Rule::next,
                                    .may_refuse_key = !held && !call.key.is_nil()};
  if (context.call(permissions, [&] { entry = checked.table->next(call.key); }) != Ending::returned)
    return;
  if (entry.key.is_nil()) {
    if (call.key.is_nil() && checked.model.size() != 0) {
      context.violation(Rule::next, "missing", "a first entry", "none");
    }
    return;
  }
  const Record* record = checked.model.find(entry.key);
  if (record == nullptr || record->value != entry.value || (held && record == from)) {
    context.violation(
        Rule::next, "wrong entry", call_text(checked, call) + " to give another entry or none",
        fmt::format("key {} with {}", context.shown(entry.key), context.shown(entry.value)));
  }
}

}  // namespace

void check_lookup(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  context.tick(Change::none);
  Answer answer;
  const CallPermissions permissions{.rule = Rule::get, .injectable = !context.contract.lua_rules()};
  const Ending ending =
      call_on_key(checked, permissions, [&] { answer = checked.table->lookup(call); });
  if (ending == Ending::injected) return checked.survived_failure(is_strong(checked));
  if (ending != Ending::returned) return;
  Record* record = is_forbidden(call.key) ? nullptr : checked.model.find(call.key);
  const Datum expected = record != nullptr ? record->value : Datum{};
  if (call.verb == Verb::get && answer.value != expected) {
    const char* symptom = record == nullptr       ? "phantom"
                          : answer.value.is_nil() ? "missing"
                                                  : "stale";
    return context.violation(
        Rule::get, symptom,
        fmt::format("{} is {}", call_text(checked, call), context.shown(expected)),
        context.shown(answer.value));
  }
  check_answer(checked, call, answer, record != nullptr, record);
}

void check_store(CheckedTable& checked, const Call& call) {
  RunContext& context = checked.context;
  const Contract& contract = context.contract;
  if (is_forbidden(call.key)) return check_forbidden_key(checked, call);
  if (call.verb != Verb::index && call.value.is_nil()) {
    if (call.verb != Verb::set || !contract.verbs.has(Verb::erase)) return;
    return check_erasure(checked, contract.lua_rules() ? call : Call{Verb::erase, 0, call.key});
  }

  // The model goes first, so that it is searched once.
  const auto [record, is_new] =
      checked.model.insert(call.key, call.verb == Verb::index ? Datum::integer(0) : call.value);
  const bool is_list = call.verb == Verb::insert_list;
  const bool overwrites =
      !is_new && (call.verb == Verb::set || call.verb == Verb::insert_or_assign);
  if (is_new || !contract.lua_rules()) checked.end_traversals();
  checked.newest_key = call.key;
  context.allow_for(checked.model.size());
  context.tick(is_new || is_list ? Change::insert : Change::overwrite);

  Answer answer;
  const CallPermissions permissions{
      .injectable = true, .needs_room = true, .may_be_full = checked.model.size() > 1};
  const Ending ending =
      call_on_key(checked, permissions, [&] { answer = checked.table->store(call); });
  if (ending != Ending::returned) {
    if (is_new) checked.model.erase(call.key);
    if (ending == Ending::injected) checked.survived_failure(is_strong(checked) && !is_list);
    return;
  }
  if (overwrites) record.value = call.value;
  check_answer(checked, call, answer, !is_new, &record);
  if (is_list) checked.model.insert(Datum::integer(call.key.as_integer() ^ 1), call.value);
  checked.changed();
}

void check_remove(CheckedTable& checked, const Call& call) {
  if (is_forbidden(call.key)) return check_forbidden_key(checked, call);
  if (call.verb == Verb::erase_range) return check_erase_range(checked, call);
  check_erasure(checked, call);
}

void check_query(CheckedTable& checked, const Call& call) {
  checked.context.tick(Change::none);
  switch (call.verb) {
    case Verb::length: return check_length(checked);
    case Verb::next: return check_next(checked, call);
    default: return check_size(checked);
  }
}

}  // namespace tablefuzz::check
