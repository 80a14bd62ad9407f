#include "tablefuzz/check/lua/call_plan.h"

#include <algorithm>

#include "tablefuzz/check/lua/lua_call.h"

namespace tablefuzz::lua {
namespace {

// A call, with what decides whether it may be made.
struct Situation {
  const Call& call;
  int table;
  const Metatable& own;
  const Metatable& other;
};

bool is_plain_set(const Call& call) {
  return call.verb == Verb::set && (call.style & style::moved) == 0;
}

bool makes_new_table(Verb verb) {
  return info(verb).is(trait::replaces) && verb != Verb::clear && verb != Verb::alias_clear;
}

bool makes_other_table_a_handler(const Call& call) {
  return (call.verb == Verb::meta_index || call.verb == Verb::meta_newindex) &&
         static_cast<Handler>(call.numbers[0]) == Handler::other_table;
}

bool always(const Situation& /*now*/) { return true; }

// Versions differ in which handlers the table library calls, and none says in what order.
bool if_no_handler(const Situation& now) { return !now.own.has_handler(); }
bool if_neither_has_handler(const Situation& now) {
  return !now.own.has_handler() && !now.other.has_handler();
}

bool if_key_can_be_stored(const Situation& now) {
  return if_no_handler(now) && !is_forbidden(now.call.key);
}

bool if_it_can_take_a_metatable(const Situation& now) {
  return !now.own.present && !is_forbidden(now.call.key);
}

bool if_garbage_can_be_stored(const Situation& now) {
  const auto shape = static_cast<Garbage>(now.call.numbers[0]);
  const bool uses_key = shape == Garbage::value || shape == Garbage::chain;
  return uses_key ? if_key_can_be_stored(now) : if_no_handler(now);
}

// If table b were replaced while it is a handler of table a, a would go on using the old table.
bool if_replaceable(const Situation& now) {
  return now.other.index != Handler::other_table && now.other.newindex != Handler::other_table;
}

// Only table a may have the other as a handler, since a cycle of handlers has no defined end.
bool if_no_cycle(const Situation& now) {
  return now.table == 0 || !makes_other_table_a_handler(now.call);
}

// The manual lets a change of weakness take effect at any later time.
bool if_not_weak(const Situation& now) { return !now.own.weak_keys && !now.own.weak_values; }

// A few keys can make a border so large that shifting every item would take for ever.
constexpr std::int64_t longest_list = limits::bulk_count;

void plan_append(const Call& /*call*/, CallPlan& planned) {
  planned.condition = {0, longest_list};
  planned.new_keys = {.others = 1, .lengthens_list = true};
}

void plan_insert(const Call& call, CallPlan& planned) {
  plan_append(call, planned);
  planned.condition = {call.numbers[0] - 1, longest_list};
}

void plan_remove(const Call& call, CallPlan& planned) {
  planned.condition = {std::max<std::int64_t>(call.numbers[0], 1), longest_list};
}

void plan_move(const Call& call, CallPlan& planned) {
  planned.new_keys.integers = {call.numbers[2], 1, call.numbers[1]};
  planned.uses_other_table = call.verb == Verb::list_copy;
}

void plan_sort(const Call& /*call*/, CallPlan& planned) {
  planned.condition = {0, longest_list, true};
}

void plan_unpack(const Call& call, CallPlan& planned) {
  if (call.numbers[0] == 0) planned.condition = {0, limits::lua_values};
}

void plan_constructor(const Call& call, CallPlan& planned) {
  planned.new_keys = {{1, 1, call.numbers[0] + call.numbers[2]}, call.numbers[1] + 1};
}

void plan_handler(const Call& call, CallPlan& planned) {
  planned.uses_other_table = makes_other_table_a_handler(call);
}

struct LuaVerb {
  Verb verb;
  bool (*is_allowed)(const Situation&);
  void (*check)(const LuaCall&);
  std::optional<Rule> rule = {};                   // skipping this rule also skips the verb
  void (*plan)(const Call&, CallPlan&) = nullptr;  // fills in whatever is not the default
};

// reproduce/lua/forms.h has the Lua source of each.
constexpr LuaVerb lua_verbs[] = {
    {Verb::raw_length, always, check_raw_length},
    {Verb::ipairs, if_no_handler, check_ipairs, Rule::library},
    {Verb::walk_nested, always, check_nested_walk},
    {Verb::walk_hot, always, check_hot_walk},
    {Verb::alias_newindex, if_it_can_take_a_metatable, check_alias_newindex, Rule::metatable},
    {Verb::alias_erase, if_key_can_be_stored, check_alias},
    {Verb::alias_clear, if_key_can_be_stored, check_alias},
    {Verb::list_append, if_no_handler, check_list_change, Rule::library, plan_append},
    {Verb::list_insert, if_no_handler, check_list_change, Rule::library, plan_insert},
    {Verb::list_remove, if_no_handler, check_list_change, Rule::library, plan_remove},
    {Verb::list_move, if_no_handler, check_list_change, Rule::library, plan_move},
    {Verb::list_copy, if_neither_has_handler, check_list_change, Rule::library, plan_move},
    {Verb::list_sort, if_no_handler, check_list_change, Rule::library, plan_sort},
    {Verb::list_concat, if_no_handler, check_concat, Rule::library},
    {Verb::list_unpack, if_no_handler, check_unpack, Rule::library, plan_unpack},
    {Verb::list_pack, if_replaceable, check_constructor, Rule::library, plan_constructor},
    {Verb::construct, if_replaceable, check_constructor, {}, plan_constructor},
    {Verb::create, if_replaceable, check_setup},
    {Verb::meta_index, if_no_cycle, check_setup, Rule::metatable, plan_handler},
    {Verb::meta_newindex, if_no_cycle, check_setup, Rule::metatable, plan_handler},
    {Verb::meta_len, always, check_setup, Rule::metatable},
    {Verb::meta_remove, if_not_weak, check_setup, Rule::metatable},
    {Verb::weak, if_replaceable, check_setup, Rule::weak},
    {Verb::garbage, if_garbage_can_be_stored, check_garbage},
};

constexpr VerbSet verbs_with_a_row() {
  VerbSet verbs;
  for (const LuaVerb& row : lua_verbs) verbs.add(row.verb);
  return verbs;
}
static_assert(verbs_with_a_row().has_all(primitive_verbs({Family::lua})),
              "give the new verb a row in lua_verbs");

// Whether a verb that other tables have too, such as `set`, may be called on a Lua table now.
bool allows_common_verb(const Situation& now, const Plan& plan) {
  const Call& call = now.call;
  const VerbSet& verbs = plan.contract.verbs;
  if (call.verb == Verb::set && is_forbidden(call.key)) {
    // Only the error is checked of such a store. If a Lua took the key, the model would be wrong
    // for the rest of the run.
    if (!plan.checks(Rule::error)) return false;
  } else if (call.value.is_nil()) {
    // Storing nil erases, so it is skipped along with the verb that erases.
    if (call.verb == Verb::set && !verbs.has(Verb::erase)) return false;
    if (call.verb == Verb::walk_set && !verbs.has(Verb::walk_erase)) return false;
    if (call.verb == Verb::set_cursor && !verbs.has(Verb::erase_cursor)) return false;
  }
  if (makes_new_table(call.verb)) return if_replaceable(now);
  if (now.own.newindex == Handler::none) return true;
  // Versions differ in whether nil or NaN is refused before __newindex sees it.
  if (is_plain_set(call)) return !is_forbidden(call.key);
  return call.verb != Verb::fill && call.verb != Verb::churn;
}

}  // namespace

std::optional<CallPlan> Metatables::plan_call(const Call& call, int table, const Plan& plan) const {
  if (!plan.contract.verbs.has(call.verb)) return std::nullopt;
  const Situation now{call, table, tables_[table], tables_[1 - table]};
  CallPlan planned;
  if (info(call.verb).family == Family::lua) {
    const LuaVerb& row = *std::find_if(std::begin(lua_verbs), std::end(lua_verbs),
                                       [&](const LuaVerb& each) { return each.verb == call.verb; });
    if ((row.rule && !plan.checks(*row.rule)) || !row.is_allowed(now)) return std::nullopt;
    planned.check = row.check;
    planned.ends_traversals = info(call.verb).change != Change::none;
    if (row.plan != nullptr) row.plan(call, planned);
    return planned;
  }
  if (!allows_common_verb(now, plan)) return std::nullopt;
  // __newindex may add a key to either table.
  planned.ends_traversals = is_plain_set(call) && now.own.newindex != Handler::none;
  if (call.verb == Verb::length) planned.next_verb = Verb::raw_length;
  if (call.verb == Verb::walk && (call.style & style::constant) != 0)
    planned.next_verb = Verb::ipairs;
  return planned;
}

void Metatables::apply(const Call& call, int table) {
  Metatable& own = tables_[table];
  const std::int64_t number = call.numbers[0];
  if (makes_new_table(call.verb) || call.verb == Verb::meta_remove) own = {};
  switch (call.verb) {
    case Verb::meta_index: own.index = static_cast<Handler>(number); break;
    case Verb::meta_newindex: own.newindex = static_cast<Handler>(number); break;
    case Verb::meta_len: own.length = number; break;
    case Verb::weak: own = {.weak_keys = number != 2, .weak_values = number != 1}; break;
    default: return;
  }
  own.present = true;
}

std::int64_t memory_rounds(const Call& call) {
  return std::min<std::int64_t>(200 * call.numbers[0], 1'000'000);
}

}  // namespace tablefuzz::lua
