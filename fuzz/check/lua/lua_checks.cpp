// Checks metatables, weak tables and loops. lists.cpp checks the table library and constructors.
#include "tablefuzz/check/lua/lua_checks.h"

#include <fmt/format.h>

#include <algorithm>

#include "tablefuzz/check/lua/lua_call.h"

namespace tablefuzz::lua {
namespace {

// From an eighth of its rounds to all, `cost-memory` may grow by this factor, plus the slack.
constexpr std::int64_t memory_growth = 3;
constexpr std::int64_t slack_kilobytes = 4096;

// results[index] as an integer, or -1 if it is missing or is no number.
std::int64_t count_in(const std::vector<Datum>& results, std::size_t index) {
  if (index >= results.size()) return -1;
  const Datum result = results[index];
  if (result.kind() == Kind::integer) return result.as_integer();
  const bool fits = result.kind() == Kind::real && std::abs(result.as_real()) < 0x1p53;
  return fits ? static_cast<std::int64_t>(result.as_real()) : -1;
}

// The least and the most of the entries that `garbage` stores that may survive its collection.
std::pair<std::int64_t, std::int64_t> survivors(const Call& call, const Metatable& metatable,
                                                bool ephemerons) {
  const auto shape = static_cast<Garbage>(call.numbers[0]);
  const std::int64_t all = shape == Garbage::value ? 1 : call.numbers[1];
  const bool keys = metatable.weak_keys;
  const bool values = metatable.weak_values;
  switch (shape) {
    case Garbage::value:
      if (values) return {0, 0};
      break;
    case Garbage::key:
      if (keys) return {0, 0};
      break;
    case Garbage::ephemeron:
      if (keys || values) return {0, values || ephemerons ? 0 : all};
      break;
    case Garbage::chain:
      // With strong keys only the last value is unreachable at first, and each cycle frees another.
      if (values) return {0, keys ? 0 : all - 1};
      break;
  }
  return {all, all};
}

}  // namespace

void check_nested_walk(const LuaCall& made) {
  const std::int64_t size = std::ssize(made.target.model);
  made.expect(Rule::walk, "nested loops miscount", "the outer and inner loops to meet",
              {made.number(size), made.number(size * std::min(size, made.call.numbers[0]))});
}

void check_hot_walk(const LuaCall& made) {
  made.expect(Rule::walk, "a hot loop miscounts", "the entries, and the rounds that miss some:",
              {made.number(std::ssize(made.target.model)), made.number(0)});
}

void check_alias_newindex(const LuaCall& made) {
  if (!made.expect(Rule::metatable, "__newindex skipped after an erasure",
                   "stores that skip __newindex:", {made.number(0)})) {
    return;
  }
  put(made.target, made.call.key, {});
  made.target.changed();
}

void check_alias(const LuaCall& made) {
  if (!made.expect(Rule::get, "stale through a second name",
                   "reads that still find the key:", {made.number(0)})) {
    return;
  }
  if (made.call.verb == Verb::alias_clear) made.target.forget_all();
  put(made.target, made.call.key, {});
  made.target.changed();
}

void check_garbage(const LuaCall& made) {
  CheckedTable& target = made.target;
  target.context.allow_for(target.model.size() + made.call.numbers[1]);
  const std::optional<std::vector<Datum>> results = made.invoke(Rule::weak);
  if (!results) return;
  const auto [least, most] =
      survivors(made.call, made.metatable, target.context.contract.ephemerons);
  const auto shape = static_cast<Garbage>(made.call.numbers[0]);
  const std::int64_t kept = count_in(*results, 0);
  if (made.is_model_only()) {
    if (least == most)
      made.record_expected_if_model_only(Expectation::Kind::results, 0, {made.number(most)});
  } else if (kept < least || kept > most) {
    const bool lost = kept < least;
    const std::string condition =
        fmt::format("kept {} {}", least == most ? "==" : "<=", lost ? least : most);
    const char* advice =
        !lost ? "; if this Lua has no weak tables, or cannot be made to collect, use --skip weak"
              : "";
    target.violation(Rule::weak, lost ? "reachable entry lost" : "unreachable entry kept",
                     fmt::format("{} {} of the new entries after a full collection",
                                 lost ? "all" : "at most", lost ? least : most),
                     std::to_string(kept) + advice,
                     {.kind = Expectation::Kind::condition, .condition = condition});
  }
  if (shape == Garbage::value || shape == Garbage::chain) put(target, made.call.key, {});
  target.changed(made.call.numbers[1]);
}

// The call returns the kilobytes that were gained after an eighth of its rounds, and after all.
static void check_memory_at_constant_size(const LuaCall& made) {
  const std::optional<std::vector<Datum>> results = made.invoke(Rule::error);
  if (!results || made.record_expected_if_model_only(Expectation::Kind::condition, 0)) return;
  const std::int64_t early = std::max<std::int64_t>(count_in(*results, 0), 0);
  const std::int64_t late = count_in(*results, 1);
  if (late <= memory_growth * early + slack_kilobytes) return;
  const std::string condition = memory_condition();
  const std::int64_t rounds = memory_rounds(made.call);
  made.target.violation(
      Rule::cost_memory, "grows at a constant size", "bounded memory for a bounded size",
      fmt::format("{} KiB more after {} keys were set and cleared, then {} after {}", early,
                  rounds / 8, late, rounds),
      {.kind = Expectation::Kind::condition, .condition = condition});
}

void check_setup(const LuaCall& made) {
  const std::int64_t first = made.call.numbers[0];
  const std::int64_t second = made.call.numbers[1];
  if (made.call.verb == Verb::create) made.target.context.allow_for(first + second);
  if (!made.invoke(Rule::error) || !info(made.call.verb).is(trait::replaces)) return;
  made.target.forget_all();
  made.target.changed();
}

std::string memory_condition() {
  return fmt::format("late <= {} * math.max(early, 0) + {}", memory_growth, slack_kilobytes);
}

}  // namespace tablefuzz::lua

namespace tablefuzz::check {

CheckedTable& LuaChecks::remember_table(CheckedTable& checked) {
  if (std::exchange(tables_[checked.index], &checked) == nullptr)
    legal_answers_ = lua::connect_model_table(checked);
  return checked;
}

bool LuaChecks::check(CheckedTable& target, int table, const Call& call,
                      const std::function<CheckedTable*()>& other) {
  using lua::Handler;
  RunContext& context = remember_table(target).context;
  std::optional<lua::CallPlan> planned = metatables_.plan_call(call, table, context.plan);
  if (!planned) return true;
  if (planned->uses_other_table) {
    CheckedTable* made = other();
    if (made == nullptr) return true;
    remember_table(*made);
  }
  if (planned->ends_traversals) {
    for (CheckedTable* each : tables_) {
      if (each != nullptr) each->end_traversals();
    }
  }
  // Compare the old contents now, while `lookup_style` still suits the old metatable.
  if (info(call.verb).is(trait::replaces)) target.compare_if_changed();
  if (context.over()) return true;
  const lua::Metatable metatable = metatables_[table];
  // If allocation failed the old table would stay, with a metatable that is about to be forgotten.
  if (call.verb == Verb::presize && metatable.present) context.cancel_failures();
  metatables_.apply(call, table);
  target.lookup_style = metatables_[table].index != Handler::none ? style::constant : 0;

  // The shared check of memory reads the ledger, which only a subject in this process has. A run
  // with compares_after has no such subject, so there the Lua program measures its own memory.
  if (call.verb == Verb::cost_memory && context.options.compares_after)
    planned->check = lua::check_memory_at_constant_size;
  const bool is_handled =
      call.style == 0 && metatable.has_handler() && lua::value_in(target, call.key).is_nil();
  if (planned->check != nullptr) {
    check_lua_verb(target, call, *planned);
  } else if (call.verb == Verb::get && is_handled && metatable.index != Handler::none) {
    check_index(target, call);
  } else if (call.verb == Verb::set && is_handled && metatable.newindex != Handler::none) {
    check_newindex(target, call);
  } else if (planned->next_verb) {
    if (call.verb == Verb::walk) {
      check_traverse(target, call);
    } else if (metatable.length != 0) {
      check_len(target, call);
    } else {
      check_query(target, call);
    }
    const Call next_call{*planned->next_verb};
    planned = metatables_.plan_call(next_call, table, context.plan);
    if (context.over() || !planned) return true;
    // The script does not name this call, so a trace leaves it out if it passes.
    std::optional<Comparing> comparing;
    if (legal_answers_ == nullptr) comparing.emplace(context);
    check_lua_verb(target, next_call, *planned);
  } else {
    return false;
  }
  return true;
}

void LuaChecks::check_lua_verb(CheckedTable& target, const Call& call,
                               const lua::CallPlan& planned) {
  target.context.tick(info(call.verb).change);
  CheckedTable& other = planned.uses_other_table ? *tables_[1 - target.index] : target;
  planned.check({target, other, call, planned, metatables_[target.index], legal_answers_});
}

// A read of an absent key, which __index handles.
void LuaChecks::check_index(CheckedTable& target, const Call& call) {
  Datum expected;
  lua::Handler handler = metatables_[target.index].index;
  if (handler == lua::Handler::other_table) {
    expected = lua::value_in(*tables_[1], call.key);
    handler = expected.is_nil() ? metatables_[1].index : lua::Handler::none;
  }
  if (handler == lua::Handler::function) expected = call.key;

  target.context.tick(Change::none);
  Answer answer;
  const auto read = [&] { answer = target.table->lookup(call); };
  if (target.call(call, {Rule::metatable}, read) != Ending::returned) return;
  if (legal_answers_ != nullptr) legal_answers_->back().values = {expected};
  if (legal_answers_ != nullptr || answer.value == expected) return;
  target.violation(
      Rule::metatable, "wrong value through __index",
      fmt::format("get {} is {}", target.key_text(call.key), target.value_text(expected)),
      target.value_text(answer.value), {Expectation::Kind::value, call.key, expected});
}

// A store under an absent key, which __newindex handles.
void LuaChecks::check_newindex(CheckedTable& target, const Call& call) {
  CheckedTable* changed = &target;
  lua::Handler handler = metatables_[target.index].newindex;
  if (handler == lua::Handler::other_table) {
    changed = tables_[1];
    const bool is_absent = lua::value_in(*changed, call.key).is_nil();
    handler = is_absent ? metatables_[1].newindex : lua::Handler::none;
  }
  const Datum key =
      handler == lua::Handler::redirect ? Datum::string(lua::redirected_key) : call.key;

  target.context.allow_for(changed->model.size() + 1);
  target.context.tick(call.value.is_nil() ? Change::erase : Change::insert);
  if (target.call(call, {Rule::metatable}, [&] { target.table->store(call); }) != Ending::returned)
    return;
  lua::put(*changed, key, call.value);
  changed->changed();
  if (changed != &target) target.changed();
}

// The length of a table that has __len.
void LuaChecks::check_len(CheckedTable& target, const Call& call) {
  const std::int64_t expected = metatables_[target.index].length;
  target.context.tick(Change::none);
  std::int64_t length = 0;
  const auto ask = [&] { length = target.table->length(); };
  if (target.call(call, {Rule::metatable}, ask) != Ending::returned) return;
  if (legal_answers_ != nullptr) {
    legal_answers_->back().kind = Expectation::Kind::matches;
    legal_answers_->back().count = expected;
  } else if (length != expected) {
    target.violation(Rule::metatable, "wrong length through __len",
                     fmt::format("length {}", expected), std::to_string(length),
                     {.kind = Expectation::Kind::matches, .count = expected});
  }
}

}  // namespace tablefuzz::check
