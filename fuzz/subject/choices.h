// What a user says that a subject promises, and what they want checked. These options add to the
// subject's own contract or take its place.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tablefuzz/subject/contract.h"
#include "tablefuzz/subject/option_table.h"

namespace tablefuzz {

// It has a member for each CHOICE row of option_table.h, in that order.
struct Choices {
  TABLEFUZZ_OPTIONS(TABLEFUZZ_OPTION_NONE, TABLEFUZZ_OPTION_MEMBER, TABLEFUZZ_OPTION_NONE,
                    TABLEFUZZ_OPTION_NONE)
};

// The choices of a fuzz target that runs without the command. A target may define this function;
// by default nothing is chosen.
Choices default_choices();

}  // namespace tablefuzz
