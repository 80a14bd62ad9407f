// Judges one script on a driver, without waiting for the answer to each call.
//
// Which call the checker makes next may depend on the last answer, but it seldom does. So:
//
// 1. The checker runs the script on IdealTables, and its calls are written down.
// 2. They are all sent to the driver at once.
// 3. The checker runs the script again, on the driver's answers. Only this run is a verdict.
//
// If it now asks for another call, as after a wrong answer or a refusal, the steps are repeated
// with the answers that are known in place of the guesses. After three such rounds, the checker
// talks to the driver call by call.
#pragma once

#include "tablefuzz/check/run.h"
#include "tablefuzz/subjects/driver/connection.h"

namespace tablefuzz::driver {

// `options.progress` is not used. Throws as Connection does.
Result converse(Connection& connection, const Script& script, const Plan& plan,
                const RunOptions& options, TimeLimit time_limit);

// For a driver whose tables hold nothing.
WaitLimits wait_limits(const Connection& connection, TimeLimit time_limit);

}  // namespace tablefuzz::driver
