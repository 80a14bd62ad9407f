// One call of Family::lua, with what all the checks of such calls share.
#pragma once

#include "tablefuzz/check/checked_table.h"
#include "tablefuzz/check/lua/answers.h"

namespace tablefuzz::lua {

using check::CheckedTable;

struct LuaCall {
  // Makes the call. Nothing if it did not return. If it `may_fail`, an error breaks no rule.
  std::optional<std::vector<Datum>> invoke(Rule rule, bool may_fail = false) const;
  // Makes the call, and checks that it gives these. `what` names them in a message.
  bool expect(Rule rule, std::string_view symptom, std::string_view what,
              const std::vector<Datum>& expected) const;
  void wrong_results(Rule rule, std::string_view symptom, std::string_view what,
                     const std::vector<Datum>& expected, const std::vector<Datum>& got) const;

  // Without a subject there is nothing to judge: this notes what would be legal, and returns true.
  bool record_expected_if_model_only(Expectation::Kind kind, std::int64_t count,
                                     const std::vector<Datum>& values = {}) const;

  // Where correct Luas may part, this tells a reproducer how to see that one has gone another way
  // than the subject: `question`, a `get` or the list-remove just made, gives `answer`; or the
  // length is not `answer`. It makes no call, and adds to the trace one whose `chosen` is the
  // answer.
  void note_fork(const Call& question, Datum answer) const;
  bool notes_forks() const { return target.context.recorder && legal_answers == nullptr; }

  // A whole number, as this Lua holds it.
  Datum number(std::int64_t value) const;
  // In the model.
  Datum item(std::int64_t index) const;

  CheckedTable& target;
  CheckedTable& other;  // the target again, if the call has no use for the other table
  const Call& call;
  std::vector<LegalAnswer>* legal_answers;
};

// In the model, where nil is no entry.
Datum value_in(CheckedTable& checked, Datum key);
void put(CheckedTable& checked, Datum key, Datum value);

// lists.cpp
void check_list_change(const LuaCall& made);
void check_concat(const LuaCall& made);
void check_unpack(const LuaCall& made);
void check_ipairs(const LuaCall& made);
void check_raw_length(const LuaCall& made);
void check_constructor(const LuaCall& made);

// legal_answers.cpp. If the table stands in for a subject, this lets it read the model, and returns
// where it notes its answers.
std::vector<LegalAnswer>* let_read_model(CheckedTable& checked);

}  // namespace tablefuzz::lua
