// Scripts that put tens of thousands of keys in one run, past what a 16-bit probe distance or chain
// length can hold. Most take quadratic time on a correct table, so a campaign runs each once, in a
// process beside its search.
#pragma once

#include <chrono>

#include "tablefuzz/search/generator_options.h"

namespace tablefuzz {

struct SlowScript {
  std::chrono::seconds due;  // a search that ends sooner does without it
  std::int64_t keys;         // that it fills the table with
  Script script;

  // False if it is still filling the table with keys of one hash, and at that quadratic pace cannot
  // pass the next power of two in the time that is left.
  bool is_worth_going_on(std::uint64_t calls, double seconds_taken, double seconds_left) const;
};

// In order of their due times. None for a subject whose hash cannot be chosen.
std::vector<SlowScript> slow_scripts(const GeneratorOptions& options);

}  // namespace tablefuzz
