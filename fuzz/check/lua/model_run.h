// Runs a script through the checker with no subject, to learn what every correct Lua answers.
// `show --as lua` turns those answers into assertions when it has no failing run to print.
#pragma once

#include <string>
#include <vector>

#include "tablefuzz/check/plan.h"
#include "tablefuzz/check/trace.h"
#include "tablefuzz/script/script.h"

namespace tablefuzz::lua {

// A call, and what every correct table does in it.
struct LegalAnswer {
  std::size_t step;  // the index of its operation, or SIZE_MAX in the final comparison
  int table;
  Call call;
  Expectation::Kind kind;
  std::int64_t count = 0;  // for `refuses`, 1 if the call must raise an error and 0 if it may
  std::vector<Literal> values = {};
  Literal key = {};  // owns the string that `call.key` refers to
};

struct ModelRun {
  std::vector<LegalAnswer> answers;
  // The run stopped at a call after which correct Luas may hold different entries.
  bool stopped_early = false;
};

// The calls are recorded in `trace`.
ModelRun run_on_model(const Script& script, const Plan& plan, Trace& trace);

// The Lua expression that is true if `cost-memory` passes. Its variables `early` and `late` are the
// kilobytes gained after an eighth of the keys, and after all of them.
std::string memory_condition();

}  // namespace tablefuzz::lua
