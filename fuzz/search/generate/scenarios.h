// Scripts that put one table in a chosen state, and then take it through the verbs in turn.
#pragma once

#include "tablefuzz/search/generator_options.h"
#include "tablefuzz/search/random.h"

namespace tablefuzz::search {

// A state that is costly to reach, or that chance seldom does.
enum class Scenario : std::uint8_t {
  small,    // a few entries, or none left of them
  crowded,  // up to hundreds of keys that collide
  shrunk,   // as many keys, which are apart while it has room to spare, and collide once it shrinks
  sparse,   // a few entries in more than 2^16 slots
  churned,  // a few entries, after long churn or one operation repeated hundreds of times
  grown_and_drained,  // thousands of entries and then none, compared at every resize
  large,              // more than 2^16 entries, and then more than 2^17
};

// A script that reaches the scenario's state and then tries each verb on a whole table once, in a
// random order, until it has `most_work`.
Script generate_scenario(Random& random, const GeneratorOptions& options, Scenario scenario,
                         std::int64_t most_work);

}  // namespace tablefuzz::search
