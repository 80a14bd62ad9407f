// Reads a compiler's errors for the members of a map that are declared but do not compile.
#pragma once

#include "tablefuzz/subjects/map/instantiation.h"

namespace tablefuzz::detail {

// One entry for each name, from the errors that plain elements or a class's own types gave. Errors
// that only come from trying an overload which the map never meant to have are left out.
std::vector<UncompiledMember> uncompiled_members(const MapInstantiation& map);

}  // namespace tablefuzz::detail
