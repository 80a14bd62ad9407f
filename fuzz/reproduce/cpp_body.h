// The body of a reproducer: a trace's calls, with its expectation as an assertion.
#pragma once

#include "tablefuzz/reproduce/cpp.h"

namespace tablefuzz::reproduce {

// The statements of `main`, without indentation.
std::string cpp_body(const TracedRun& run, const detail::CppSyntax& syntax);

}  // namespace tablefuzz::reproduce
