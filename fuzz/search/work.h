#pragma once

#include "tablefuzz/script/script.h"

namespace tablefuzz {

// Roughly how many table calls a run of the script is worth, on a table that is not faulty.
std::int64_t estimate_work(const Script& script);

// The most work in a small, a medium and a large script.
inline constexpr std::array<std::int64_t, 3> work_bounds{1'000, 30'000, 1'500'000};

}  // namespace tablefuzz
