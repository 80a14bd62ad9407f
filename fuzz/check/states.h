// Table-state coverage. A call may run the same code in a full table as in an empty one, so runs
// also count which verbs they made in which states of the table.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "tablefuzz/script/verb.h"
#include "tablefuzz/subject/contract.h"

namespace tablefuzz {

// clang-format off
enum class State : std::uint8_t {
  size_0, size_1_to_8, size_9_to_64, size_65_to_1k, size_1k_to_64k, size_over_64k,
  load_under_25, load_25_to_50, load_50_to_75, load_75_to_100, load_full,
  grew, shrank, migrated,
  few_deletions, many_deletions,
  collision_2_to_7, collision_8_to_63, collision_64_up,
  during_walk, after_failure,
};
// clang-format on
inline constexpr std::size_t state_count = static_cast<std::size_t>(State::after_failure) + 1;

std::string_view name_of(State state);
constexpr std::uint32_t bit_of(State state) { return 1U << static_cast<unsigned>(state); }

// False for a state that the contract rules out, such as a failed allocation where none is
// injected.
bool can_reach(const Contract& contract, State state);

// How many operations of each verb began, or did their work, in each state.
using StateGrid = std::array<std::array<std::uint64_t, verb_count>, state_count>;

// Extra coverage counters for libFuzzer. There is a byte for each cell of the grid, and the rest
// stand for combinations of states. Each is set to 1 when it is reached.
using StateCounters = std::array<std::uint8_t, 4096>;

// The names of the states that the contract allows and the grid lacks, then of the verbs never run.
// States are left out where the subject does not show them.
std::vector<std::string> never_reached(const StateGrid& grid, const Contract& contract);

// What one table has gone through since its states were last taken.
struct StateTracker {
  void note(State state) { events |= bit_of(state); }
  // Those events, and the states of a table of this size, as bits. `slots` is 0 if it is unknown.
  std::uint32_t take(std::size_t size, std::size_t slots);

  std::uint32_t events = 0;
  std::size_t longest_probe = 0;
  std::size_t deletions = 0;  // since the last resize
};

// Counts one operation in the `states`, given as bits. `grid` and `counters` may be null.
void count_states(std::uint32_t states, Verb verb, StateGrid* grid, StateCounters* counters);

}  // namespace tablefuzz
