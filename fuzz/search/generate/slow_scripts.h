// Scripts that put tens of thousands of keys in one run, past what a 16-bit probe distance or chain
// length can hold. Most take quadratic time on a correct table, so a campaign runs each once, in a
// process beside its search.
#pragma once

#include <chrono>

#include "tablefuzz/search/generator_options.h"

namespace tablefuzz {

struct SlowScript {
  std::chrono::seconds due;  // a search that ends sooner does without it
  Script script;
};

// In order of their due times. None for a subject whose hash cannot be chosen.
std::vector<SlowScript> slow_scripts(const GeneratorOptions& options);

}  // namespace tablefuzz
