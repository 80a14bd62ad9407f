// What one run covered, counted as libFuzzer counts it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tablefuzz {

void clear_features();
// How many counters there are, of table states and then of edges.
std::size_t counter_count();
// From now on, copies the counters there when this process dies, and now and then in case it hangs.
void keep_counters_in(std::uint8_t* copy);
// Does so now, if there is such a place.
void keep_counters();
// From such a copy: each edge with the rough number of times it was taken, and each state.
std::vector<std::uint32_t> features_in(const std::uint8_t* copy);
// Where an edge of edges_among is, as a sanitizer gives a frame: "    #0 (program+0x12ab)".
std::string frame_of_edge(std::uint32_t edge, const std::string& program);

}  // namespace tablefuzz
