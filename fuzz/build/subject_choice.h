// The table that the user has named.
#pragma once

#include <string>
#include <vector>

#include "tablefuzz/subject/option_table.h"

namespace tablefuzz::cli {

// It has a member for each SUBJECT row of subject/option_table.h. At most one of name, map, set,
// adapter, lua and driver is set. With none, the subject is the engine.
struct SubjectChoice {
  TABLEFUZZ_OPTIONS(TABLEFUZZ_OPTION_MEMBER, TABLEFUZZ_OPTION_NONE, TABLEFUZZ_OPTION_NONE,
                    TABLEFUZZ_OPTION_NONE)
  bool threads = false;  // build it under ThreadSanitizer, for the scheduler

  bool given() const { return !name.empty() || is_a_command() || needs_compiling(); }
  bool is_a_command() const { return !lua.empty() || !driver.empty(); }
  bool needs_compiling() const { return !map.empty() || !set.empty() || !adapter.empty(); }
};

}  // namespace tablefuzz::cli
