// One call of Family::lua that is being checked, and the functions that check each verb.
#pragma once

#include "tablefuzz/check/checked_table.h"
#include "tablefuzz/check/lua/call_plan.h"
#include "tablefuzz/check/lua/model_run.h"

namespace tablefuzz::lua {

using check::CheckedTable;

struct LuaCall {
  // Makes the call and returns its results, or nothing if it did not return. An error breaks
  // `rule`, unless `may_fail`.
  std::optional<std::vector<Datum>> invoke(Rule rule, bool may_fail = false) const;
  // Makes the call, and checks that its results are `expected`. `what` introduces them in the
  // message. Returns whether the run goes on.
  bool expect(Rule rule, std::string_view symptom, std::string_view what,
              const std::vector<Datum>& expected) const;
  void wrong_results(Rule rule, std::string_view symptom, std::string_view what,
                     const std::vector<Datum>& expected, const std::vector<Datum>& got) const;

  // Whether this is a run with no subject: see model_run.h.
  bool is_model_only() const { return legal_answers != nullptr; }
  // In such a run there is no result to judge, so this records the legal one and returns true.
  bool record_expected_if_model_only(Expectation::Kind kind, std::int64_t count,
                                     const std::vector<Datum>& values = {}) const;

  // Where the manual leaves a choice, a reproducer must return early on a correct Lua that chose
  // differently from the subject. This adds the test for that to the trace, as a call whose
  // `chosen` is `answer`, and makes no call itself. The other choice was made if `question`, a
  // `get` or the list-remove just made, gives `answer`, or if `question`, a `length`, does not.
  void record_alternative(const Call& question, Datum answer) const;
  bool records_alternatives() const { return target.context.recorder && !is_model_only(); }

  // The integer as this Lua holds it, which before 5.3 is a float.
  Datum number(std::int64_t value) const;
  // The model's value of t[index].
  Datum item(std::int64_t index) const;

  CheckedTable& target;
  CheckedTable& other;  // the same as `target`, unless the plan uses the other table
  const Call& call;
  const CallPlan& plan;
  const Metatable& metatable;               // of the target
  std::vector<LegalAnswer>* legal_answers;  // null if there is a subject
};

// These read and write the table's model as Lua would, with nil for an absent key.
Datum value_in(CheckedTable& checked, Datum key);
void put(CheckedTable& checked, Datum key, Datum value);

// In lua_checks.cpp.
void check_nested_walk(const LuaCall& made);
void check_hot_walk(const LuaCall& made);
void check_alias(const LuaCall& made);
void check_alias_newindex(const LuaCall& made);
void check_garbage(const LuaCall& made);
// For a call with no result, which sets a metatable or replaces the table with an empty one.
void check_setup(const LuaCall& made);

// In lists.cpp.
void check_list_change(const LuaCall& made);
void check_concat(const LuaCall& made);
void check_unpack(const LuaCall& made);
void check_ipairs(const LuaCall& made);
void check_raw_length(const LuaCall& made);
void check_constructor(const LuaCall& made);

// In model_run.cpp. In a run with no subject, this gives the stand-in table the model to answer
// from, and returns the list of legal answers. In any other run it returns null.
std::vector<LegalAnswer>* connect_model_table(CheckedTable& checked);

}  // namespace tablefuzz::lua
