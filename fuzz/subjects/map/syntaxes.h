// How a reproducer declares a map. There are two forms, and both make the same calls.
//
// The plain form is short enough for a bug report. It gives the template integers or std::string,
// and a hasher, an equality or an allocator of a few lines only where the script needs one.
//
// The exact form gives the template the same types as the harness did: it holds a copy of
// elements.h and functors.h. It is for failures that the plain form cannot show, such as the use of
// a destroyed element.
//
// A class has its own types in both forms. For a class they differ only in the constructor's
// arguments, and in whether operator[] gets an lvalue.
#pragma once

#include "tablefuzz/subjects/map/instantiation.h"

namespace tablefuzz::detail {

// The declarations to try, in order: the plain form without and with the script's hash, each only
// if it can show the failure, and then the exact form. `name` is that of the template or the class.
std::vector<CppSyntax> map_syntaxes(const std::string& name, const MapInstantiation& map,
                                    const CppNeeds& needs);

}  // namespace tablefuzz::detail
