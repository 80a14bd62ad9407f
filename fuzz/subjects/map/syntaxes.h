// The ways to declare a map in a reproducer.
#pragma once

#include "tablefuzz/subjects/map/instantiation.h"

namespace tablefuzz::detail {

// `name` is that of the template or the class. The simplest comes first.
std::vector<CppSyntax> map_syntaxes(const std::string& name, const MapInstantiation& map,
                                    const CppNeeds& needs);

}  // namespace tablefuzz::detail
