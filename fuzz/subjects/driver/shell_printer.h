// Prints a test that any driver can run: a shell script that pipes the requests into it, and checks
// its last answer.
#pragma once

#include "tablefuzz/subjects/driver/statements.h"

namespace tablefuzz::driver {

std::string shell_test(const TestCase& test, const Protocol& protocol, const std::string& command);

}  // namespace tablefuzz::driver
