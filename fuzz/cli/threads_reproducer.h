// A script with threads as a plain C++ program.
#pragma once

#include "tablefuzz/reproduce/cpp.h"
#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/threads/threads.h"

namespace tablefuzz::threads {

// The program makes the calls on real threads, round after round, and fails if they go as they do
// under the script's schedule. Empty if the subject has no C++ form.
std::string cpp_reproducer(const Script& script, const Subject& subject, Backend& backend,
                           CppSources sources);

}  // namespace tablefuzz::threads
