// The edits that the mutator makes to a script.
#pragma once

#include "tablefuzz/search/generate/operation_generator.h"

namespace tablefuzz::search {

// Any edit at all.
void mutate_once(Script& script, OperationGenerator& generator);
// One that adds no operation, for the shrinker.
void vary_once(Script& script, OperationGenerator& generator);

}  // namespace tablefuzz::search
