// What one run covered, counted as libFuzzer counts it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tablefuzz {

void clear_features();
// Each edge of the subject's code with the rough number of times it was taken, and each state.
std::vector<std::uint32_t> collect_features();
// Where an edge of edges_among is, as a sanitizer gives a frame: "    #0 (program+0x12ab)".
std::string frame_of_edge(std::uint32_t edge, const std::string& program);

}  // namespace tablefuzz
