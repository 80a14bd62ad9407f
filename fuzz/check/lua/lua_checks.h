// The part of the checker that is only for Lua tables. It sees each operation first. It checks the
// verbs of Family::lua, and a `get`, `set` or `length` that a metatable handles. It leaves the rest
// to the checks that all tables share.
#pragma once

#include <functional>

#include "tablefuzz/check/checked_table.h"
#include "tablefuzz/check/lua/call_plan.h"
#include "tablefuzz/check/lua/model_run.h"

namespace tablefuzz::check {

class LuaChecks {
 public:
  // Returns false if the call is left to the checks that all tables share. `other` returns the
  // other table, which it makes on first use, or null if making it failed.
  bool check(CheckedTable& target, int table, const Call& call,
             const std::function<CheckedTable*()>& other);

 private:
  CheckedTable& remember_table(CheckedTable& checked);
  void check_index(CheckedTable& target, const Call& call);
  void check_newindex(CheckedTable& target, const Call& call);
  void check_len(CheckedTable& target, const Call& call);
  void check_lua_verb(CheckedTable& target, const Call& call, const lua::CallPlan& planned);

  lua::Metatables metatables_;
  std::array<CheckedTable*, 2> tables_{};
  std::vector<lua::LegalAnswer>* legal_answers_ = nullptr;  // null if there is a subject
};

}  // namespace tablefuzz::check
