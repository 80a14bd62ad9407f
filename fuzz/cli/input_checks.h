// Mistakes that can be refused at once, before anything is built or run.
#pragma once

#include "tablefuzz/cli/options.h"

namespace tablefuzz::cli {

// Throws for a path that is written as on Windows, and says how to write it.
void check_slashes(const Options& options);
// Throws for that too, for options that do not fit together, and for a script that does not parse.
void check_inputs(const Options& options);

}  // namespace tablefuzz::cli
