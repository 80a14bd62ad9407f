// The options of a TABLEFUZZ_TEST line.
#pragma once

#include <cstdint>
#include <filesystem>

#include "tablefuzz/subject/choices.h"

namespace tablefuzz {

// It has a member for each CHOICE and TEST row of subject/option_table.h, in that order.
struct TestOptions {
  TABLEFUZZ_OPTIONS(TABLEFUZZ_OPTION_NONE, TABLEFUZZ_OPTION_MEMBER, TABLEFUZZ_OPTION_NONE,
                    TABLEFUZZ_OPTION_MEMBER)
};

inline Choices choices_of(const TestOptions& options) {
  Choices choices;
#define TABLEFUZZ_COPY(type, member, ...) choices.member = options.member;
  TABLEFUZZ_OPTIONS(TABLEFUZZ_OPTION_NONE, TABLEFUZZ_COPY, TABLEFUZZ_OPTION_NONE,
                    TABLEFUZZ_OPTION_NONE)
#undef TABLEFUZZ_COPY
  return choices;
}

}  // namespace tablefuzz
