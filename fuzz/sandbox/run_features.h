// What one run covered, counted as libFuzzer counts it.
#pragma once

#include <cstdint>
#include <vector>

namespace tablefuzz {

void clear_features();
// Each edge of the subject's code with the rough number of times it was taken, and each state.
std::vector<std::uint32_t> collect_features();

}  // namespace tablefuzz
