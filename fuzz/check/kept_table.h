// A run whose table outlives it, for a user's own property.
#pragma once

#include "tablefuzz/check/run.h"

namespace tablefuzz {

struct KeptTable {
  Result result;
  // The user's own object of table a, unless the run failed or ended early.
  std::shared_ptr<void> object;
};

// Runs the script in this process, without the checks that need its tables to be destroyed.
// `signature` is as for Table::object. Throws std::invalid_argument if the table has no such
// object.
KeptTable run_and_keep(const Script& script, Subject& subject, const Plan& plan,
                       std::string_view signature);

// A table that takes its memory or its hash from the harness needs its run's Environment, and a
// process has one at a time. Throws std::logic_error while such a table is kept.
void expect_no_environment_kept();

}  // namespace tablefuzz
