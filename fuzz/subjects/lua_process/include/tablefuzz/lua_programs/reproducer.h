// `show --as lua`.
#pragma once

#include <string>

#include "tablefuzz/script/script.h"

namespace tablefuzz {

// A program in plain Lua 5.1 to 5.4 that raises an error where the script's tables are wrong, and
// otherwise ends quietly. Its opening comment names what it cannot express. `stress_jit` is as for
// make_lua_backend.
std::string lua_reproducer(const Script& script, bool stress_jit = false);

}  // namespace tablefuzz
