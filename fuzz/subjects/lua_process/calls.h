// Operations as calls of the functions in verbs.lua. A reproducer defines the same functions.
#pragma once

#include <string>

#include "spelling.h"

namespace tablefuzz::lua_programs {

// The verb must be one of plain_verbs.
std::string as_call(const Step& step, Speller& spell);

}  // namespace tablefuzz::lua_programs
