// The edits that the mutator makes to a script.
#pragma once

#include "tablefuzz/search/generate/operation_generator.h"

namespace tablefuzz::search {

// Makes one random edit of any kind.
void mutate_once(Script& script, OperationGenerator& generator);
// Makes one random edit that adds no operation. The shrinker uses this.
void vary_once(Script& script, OperationGenerator& generator);

}  // namespace tablefuzz::search
