// The checks of what only a Lua table does.
#pragma once

#include <functional>

#include "tablefuzz/check/checked_table.h"
#include "tablefuzz/check/lua/answers.h"

namespace tablefuzz::check {

class LuaChecks {
 public:
  // Returns false if the call is left to the checks that all tables share. `other` makes the other
  // table if need be, and is null if that failed.
  bool check(CheckedTable& target, int table, const Call& call,
             const std::function<CheckedTable*()>& other);

 private:
  CheckedTable& note_table(CheckedTable& checked);
  void check_index(CheckedTable& target, const Call& call);
  void check_newindex(CheckedTable& target, const Call& call);
  void check_claimed_length(CheckedTable& target, const Call& call);
  void check_own_verb(CheckedTable& target, const Call& call);

  lua::Metatables metatables_;
  std::array<CheckedTable*, 2> tables_{};
  std::vector<lua::LegalAnswer>* legal_answers_ = nullptr;  // null unless there is no subject
};

}  // namespace tablefuzz::check
