#include <algorithm>

#include "tablefuzz/check/lua/answers.h"

namespace tablefuzz::lua {
namespace {

constexpr VerbSet metatable_verbs{Verb::meta_index, Verb::meta_newindex, Verb::meta_len,
                                  Verb::meta_remove};
constexpr VerbSet library_verbs{
    Verb::list_append, Verb::list_insert, Verb::list_remove, Verb::list_move, Verb::list_copy,
    Verb::list_sort,   Verb::list_concat, Verb::list_unpack, Verb::list_pack, Verb::ipairs};

bool is_plain_set(const Call& call) {
  return call.verb == Verb::set && (call.style & style::moved) == 0;
}

bool replaces_table(Verb verb) {
  return info(verb).is(trait::replaces) && verb != Verb::clear && verb != Verb::alias_clear;
}

bool is_skipped(const Call& call, const Plan& plan) {
  const VerbSet& verbs = plan.contract.verbs;
  if (!verbs.has(call.verb)) return true;
  if (metatable_verbs.has(call.verb)) return !plan.checks(Rule::metatable);
  if (library_verbs.has(call.verb)) return !plan.checks(Rule::library);
  if (call.verb == Verb::weak) return !plan.checks(Rule::weak);
  // Nothing else is checked of such a store, and one that is taken would spoil the rest of the run.
  if (call.verb == Verb::set && is_forbidden(call.key)) return !plan.checks(Rule::error);
  if (!call.value.is_nil()) return false;
  return (call.verb == Verb::set && !verbs.has(Verb::erase)) ||
         (call.verb == Verb::walk_set && !verbs.has(Verb::walk_erase)) ||
         (call.verb == Verb::set_cursor && !verbs.has(Verb::erase_cursor));
}

// Whether it stores under a key of the script's that no table takes.
bool lacks_its_key(const Call& call) {
  const auto shape = static_cast<Garbage>(call.numbers[0]);
  const bool stores = call.verb == Verb::garbage
                          ? shape == Garbage::value || shape == Garbage::chain
                          : call.verb == Verb::alias_erase || call.verb == Verb::alias_clear;
  return stores && is_forbidden(call.key);
}

}  // namespace

bool Metatables::admits(const Call& call, int table, const Plan& plan) const {
  if (is_skipped(call, plan) || lacks_its_key(call)) return false;
  const Metatable& own = tables_[table];
  if (replaces_table(call.verb)) {
    // The handlers of table a would go on with the old table b.
    const Metatable& first = tables_[0];
    return table == 0 ||
           (first.index != Handler::other_table && first.newindex != Handler::other_table);
  }
  if (call.verb == Verb::meta_index || call.verb == Verb::meta_newindex) {
    // A cycle of handlers ends in an error or never.
    return table == 0 || static_cast<Handler>(call.numbers[0]) != Handler::other_table;
  }
  // A change of weakness takes effect at some later time.
  if (call.verb == Verb::meta_remove) return !own.weak_keys && !own.weak_values;
  if (call.verb == Verb::meta_len || call.verb == Verb::raw_length ||
      call.verb == Verb::walk_nested) {
    return true;
  }
  // Versions differ in which handlers the library calls, and none says in what order.
  if (call.verb == Verb::list_copy && tables_[1 - table].has_handler()) return false;
  if (info(call.verb).family == Family::lua) return !own.has_handler();
  if (own.newindex == Handler::none) return true;
  // They also differ in whether a bad key is refused before the handler sees it.
  if (is_plain_set(call)) return !is_forbidden(call.key);
  return call.verb != Verb::fill && call.verb != Verb::churn;
}

bool Metatables::ends_traversals(const Call& call, int table) const {
  const VerbInfo& verb = info(call.verb);
  if (verb.family == Family::lua) return verb.change != Change::none;
  return is_plain_set(call) && tables_[table].newindex != Handler::none;
}

void Metatables::follow(const Call& call, int table) {
  Metatable& own = tables_[table];
  const std::int64_t number = call.numbers[0];
  if (replaces_table(call.verb) || call.verb == Verb::meta_remove) {
    own = {};
  } else if (metatable_verbs.has(call.verb)) {
    own.present = true;
  }
  if (call.verb == Verb::meta_index) own.index = static_cast<Handler>(number);
  if (call.verb == Verb::meta_newindex) own.newindex = static_cast<Handler>(number);
  if (call.verb == Verb::meta_len) own.length = number;
  if (call.verb == Verb::weak)
    own = {.present = true, .weak_keys = number != 2, .weak_values = number != 1};
}

std::optional<Call> call_after(const Call& call) {
  if (call.verb == Verb::length) return Call{Verb::raw_length};
  if (call.verb == Verb::walk && (call.style & style::constant) != 0) return Call{Verb::ipairs};
  return std::nullopt;
}

std::optional<Lengths> lengths_for(const Call& call) {
  // A few keys can make a border so large that moving every item would take for ever.
  constexpr std::int64_t most = limits::bulk_count;
  const std::int64_t number = call.numbers[0];
  if (call.verb == Verb::list_append || call.verb == Verb::list_sort) return Lengths{0, most};
  if (call.verb == Verb::list_insert) return Lengths{number - 1, most};
  if (call.verb == Verb::list_remove) return Lengths{std::max<std::int64_t>(number, 1), most};
  if (call.verb == Verb::list_unpack && number == 0) return Lengths{0, limits::lua_values};
  return std::nullopt;
}

std::int64_t memory_rounds(const Call& call) {
  return std::min<std::int64_t>(200 * call.numbers[0], 1'000'000);
}

}  // namespace tablefuzz::lua
