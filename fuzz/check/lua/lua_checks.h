// The checks of what only a Lua table does.
#pragma once

#include <functional>

#include "../checked_table.h"

namespace tablefuzz::check {

class LuaChecks {
 public:
  // Returns false if the call is left to the checks that all tables share.
  bool check(CheckedTable& /*target*/, int /*table*/, const Call& call,
             const std::function<CheckedTable*()>& /*other*/) {
    return info(call.verb).family == Family::lua;
  }
};

}  // namespace tablefuzz::check
