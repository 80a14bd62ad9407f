// The scripts that open a search through an interpreter, which runs too few to leave these to
// chance.
#pragma once

#include <vector>

#include "tablefuzz/script/script.h"

namespace tablefuzz::lua_programs {

// Each awkward kind of key through every operation, then tables of each size. Cheapest first.
std::vector<Script> opening_tour();

}  // namespace tablefuzz::lua_programs
