// What one run covered, counted as libFuzzer counts it.
#pragma once

#include <cstdint>
#include <span>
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
// Makes the mark of each edge that has been taken other than 0.
void mark_edges_taken(std::span<std::uint8_t> marks);
// Its address in the program's file.
std::uintptr_t offset_of_edge(std::uint32_t edge);

}  // namespace tablefuzz
