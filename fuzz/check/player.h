// Plays a script once: makes its tables, gives each operation to the check of its family, and
// destroys the tables at the end.
#pragma once

#include "tablefuzz/check/run_context.h"

namespace tablefuzz::check {

// With `kept`, a run that passes leaves table a there, and looks for no leaks.
Result play(const Script& script, RunContext& context, std::unique_ptr<Table>* kept = nullptr);

}  // namespace tablefuzz::check
