// The commands, for a subject that is given by --driver.
#pragma once

#include "tablefuzz/cli/options.h"

namespace tablefuzz::cli {

// Returns the exit status.
int run_driver(const Options& options);

}  // namespace tablefuzz::cli
