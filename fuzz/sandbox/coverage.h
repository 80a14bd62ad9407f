// What a run covered, counted as libFuzzer counts it. There is a one-byte counter for each table
// state, which the checker sets, and one for each edge of the subject's code, which the compiler
// adds. A feature is a number that stands for one counter and the rough size of its count.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "tablefuzz/check/states.h"

namespace tablefuzz {

// The counters of table states. libFuzzer reads them beside those of the edges.
StateCounters& state_counters();
// 0 if the subject was compiled without coverage.
std::size_t edge_count();
// Table states and edges together.
std::size_t counter_count();
void clear_counters();

// Makes `copy` the place that `save_counters` writes to. The counters are then also saved when a
// sanitizer ends this process, and after every 20 ms of processor time in case it hangs.
void save_counters_in(std::uint8_t* copy);
// Does nothing before `save_counters_in`.
void save_counters();
std::vector<std::uint32_t> features_in(const std::uint8_t* copy);
// The edges that the features stand for, without their counts and without table states.
std::vector<std::uint32_t> edges_among(const std::vector<std::uint32_t>& features);

// `marks` has a byte for each edge. This makes it nonzero for each edge whose counter is.
void mark_edges_taken(std::span<std::uint8_t> marks);
// Whether an edge has a nonzero counter and no mark.
bool takes_new_edge(std::span<const std::uint8_t> marks);
// The edge's address, as an offset into the program's file.
std::uintptr_t offset_of_edge(std::uint32_t edge);

}  // namespace tablefuzz
