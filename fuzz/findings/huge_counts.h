// The scripts that give a table huge counts. A search cannot make such calls, since a correct table
// may answer one by ending its process. There are few counts that matter, so each gets a script.
#pragma once

#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz {

std::vector<Script> huge_count_scripts(const Plan& plan);

// Runs the scripts under the brief time limit, and returns one for each way in which a verb fails.
std::vector<Script> failing_huge_counts(Backend& backend);

}  // namespace tablefuzz
