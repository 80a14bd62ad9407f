// The usual way to test a concurrent table, as a baseline: the same scenarios and the same check of
// histories, under ThreadSanitizer, on threads that the kernel schedules.
#pragma once

#include <optional>

#include "tablefuzz/check/run.h"

namespace hunt {

// The processor time until the first failure, race or hang, if one comes within `seconds` of it.
std::optional<double> run_freely(tablefuzz::Subject& subject, const tablefuzz::Plan& plan,
                                 std::uint64_t seed, double seconds);

}  // namespace hunt
