// Plays a script once: makes its tables, gives each operation to the check of its family, and
// destroys the tables at the end.
#pragma once

#include "tablefuzz/check/run_context.h"

namespace tablefuzz::check {

Result play(const Script& script, RunContext& context);

}  // namespace tablefuzz::check
