// Decides which calls an operation of a script makes on a Lua table.
//
// Two parties need to know. The checker (lua_checks.h) makes the calls and judges their results.
// subjects/lua_process prints the same calls as a Lua program, which runs before the checker does.
// Both ask Metatables::plan_call, so the decision is made once. It depends only on the script, and
// never on what a table answered. call_plan.cpp has a row for each verb that only Lua has.
#pragma once

#include <array>
#include <optional>

#include "tablefuzz/check/plan.h"
#include "tablefuzz/script/script.h"
#include "tablefuzz/subject/subject.h"

namespace tablefuzz::lua {

// The HANDLER of meta-index and meta-newindex, and the SHAPE of garbage. See verb_table.h.
enum class Handler : std::uint8_t { none, other_table, function, redirect };
enum class Garbage : std::uint8_t { value = 1, key, ephemeron, chain };

// The key under which Handler::redirect stores every value.
inline constexpr std::string_view redirected_key = "last";

// Whether Lua raises an error for a store under this key.
inline bool is_forbidden(Datum key) { return key.is_nil() || key.is_nan(); }

// NaN does not count, since it cannot be sorted.
inline bool is_number(Datum value) {
  return value.kind() == Kind::integer || (value.kind() == Kind::real && !value.is_nan());
}

// A long double holds every 64-bit integer and every double exactly, so the two can be compared.
inline long double exact_value(Datum number) {
  return number.kind() == Kind::integer ? static_cast<long double>(number.as_integer())
                                        : number.as_real();
}

struct Metatable {
  bool present = false;
  Handler index = Handler::none;
  Handler newindex = Handler::none;
  std::int64_t length = 0;  // what __len returns, or 0 if there is no __len
  bool weak_keys = false;
  bool weak_values = false;

  bool has_handler() const {
    return index != Handler::none || newindex != Handler::none || length != 0;
  }
};

// What a list must be like for a call of the table library to be made on it.
struct ListCondition {
  std::int64_t least_length;
  std::int64_t most_length;
  bool only_numbers = false;

  bool allows(std::int64_t length) const { return length >= least_length && length <= most_length; }
};

// The keys that a call may add to its table, apart from the key that the script gives it.
struct NewKeys {
  KeyRange integers{0, 1, 0};
  std::int64_t others = 0;      // how many more there may be
  bool lengthens_list = false;  // one of those is an integer that depends on the table's length
};

struct LuaCall;

// How to carry out one operation.
struct CallPlan {
  // If set, `#t` is asked first, and the call is made only if the list meets the condition.
  std::optional<ListCondition> condition;
  // A call that follows in the same operation: rawlen after `#`, or ipairs after pairs.
  std::optional<Verb> next_verb;
  // The cursors of both tables start again after the call, whatever the tables hold.
  bool ends_traversals = false;
  bool uses_other_table = false;
  NewKeys new_keys;
  // Makes and judges a call of Family::lua. Null for other verbs.
  void (*check)(const LuaCall&) = nullptr;
};

// The metatables that a script has given its two tables so far.
class Metatables {
 public:
  // Returns nothing if the operation is to be passed over: either the user skips it, or the manual
  // of some version of Lua does not say what it does with these metatables.
  std::optional<CallPlan> plan_call(const Call& call, int table, const Plan& plan) const;
  // Records what a call that is being made does to the table's metatable.
  void apply(const Call& call, int table);

  const Metatable& operator[](int table) const { return tables_[table]; }

 private:
  std::array<Metatable, 2> tables_;
};

// About as many calls as `walk-hot` and `alias-newindex` take time for, on a table of any size.
inline constexpr std::int64_t hot_walk_work = 400'000;
inline constexpr std::int64_t alias_newindex_work = 2'000;

// How many keys `cost-memory` sets and clears when the Lua program measures its own memory.
std::int64_t memory_rounds(const Call& call);

}  // namespace tablefuzz::lua
