#include "tablefuzz/check/states.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace tablefuzz {
namespace {

// The bit of a state in a scale that begins at `first`: one step up for each bound that is reached.
std::uint32_t graded(State first, std::size_t amount, std::initializer_list<std::size_t> bounds) {
  unsigned grade = 0;
  for (const std::size_t bound : bounds) grade += amount >= bound ? 1 : 0;
  return bit_of(first) << grade;
}

}  // namespace

std::string_view name_of(State state) {
  constexpr std::array<std::string_view, state_count> names{"empty",
                                                            "1 to 8 entries",
                                                            "9 to 64 entries",
                                                            "65 to 1,024 entries",
                                                            "1,025 to 65,536 entries",
                                                            "over 65,536 entries",
                                                            "load under 25%",
                                                            "load 25% to 50%",
                                                            "load 50% to 75%",
                                                            "load 75% to 100%",
                                                            "load 100% or more",
                                                            "growth",
                                                            "shrinking",
                                                            "array/hash migration",
                                                            "few deletions outstanding",
                                                            "many deletions outstanding",
                                                            "2 to 7 colliding keys",
                                                            "8 to 63 colliding keys",
                                                            "64 or more colliding keys",
                                                            "during a traversal",
                                                            "after an injected failure"};
  return names[static_cast<std::size_t>(state)];
}

bool can_reach(const Contract& contract, State state) {
  const VerbSet& verbs = contract.verbs;
  switch (state) {
    case State::migrated: return contract.lua_rules() && verbs.has(Verb::presize);
    case State::shrank:
    case State::few_deletions:
    case State::many_deletions: return verbs.has(Verb::erase);
    case State::collision_2_to_7:
    case State::collision_8_to_63:
    case State::collision_64_up: return contract.order != Order::sorted;
    case State::during_walk:
      return verbs.has(Verb::step) || verbs.has(Verb::walk_erase) || verbs.has(Verb::walk_set);
    case State::after_failure:
      return verbs.has(Verb::fail_alloc) || verbs.has(Verb::fail_hash) ||
             verbs.has(Verb::fail_equal) || verbs.has(Verb::fail_copy);
    default: return true;
  }
}

std::vector<std::string> never_reached(const StateGrid& grid, const Contract& contract) {
  std::uint32_t states = 0;
  VerbSet verbs;
  for (std::size_t row = 0; row < state_count; ++row) {
    for (const VerbInfo& verb : all_verbs()) {
      if (grid[row][static_cast<std::size_t>(verb.verb)] == 0) continue;
      states |= 1U << row;
      verbs.add(verb.verb);
    }
  }
  if (states == 0) return {};
  // If no state of one of these groups was reached, the subject does not show that group at all.
  for (const auto& [first, last] : {std::pair(State::load_under_25, State::migrated),
                                    std::pair(State::collision_2_to_7, State::collision_64_up)}) {
    const std::uint32_t group = 2 * bit_of(last) - bit_of(first);
    if ((states & group) == 0) states |= group;
  }
  std::vector<std::string> names;
  for (std::size_t row = 0; row < state_count; ++row) {
    const auto state = static_cast<State>(row);
    if ((states & bit_of(state)) == 0 && can_reach(contract, state))
      names.emplace_back(name_of(state));
  }
  for (const VerbInfo& verb : all_verbs()) {
    if (contract.verbs.has(verb.verb) && !verbs.has(verb.verb) && verb.family != Family::fault &&
        verb.family != Family::schedule) {
      names.push_back("the operation " + std::string(verb.name));
    }
  }
  return names;
}

std::uint32_t StateTracker::take(std::size_t size, std::size_t slots) {
  std::uint32_t states = std::exchange(events, 0);
  states |= graded(State::size_0, size, {1, 9, 65, 1025, 65537});
  if (slots != 0)
    states |= graded(State::load_under_25, 4 * size, {slots, 2 * slots, 3 * slots, 4 * slots});
  if (deletions != 0) {
    states |=
        graded(State::few_deletions, deletions, {std::max({size, slots, std::size_t{16}}) / 4});
  }
  if (const std::size_t probe = std::exchange(longest_probe, 0); probe >= 2)
    states |= graded(State::collision_2_to_7, probe, {8, 64});
  return states;
}

void count_states(std::uint32_t states, Verb verb, StateGrid* grid, StateCounters* counters) {
  constexpr std::size_t cells = state_count * verb_count;
  constexpr std::size_t combinations = std::tuple_size_v<StateCounters> - cells;
  const auto column = static_cast<std::size_t>(verb);
  if (counters != nullptr) (*counters)[cells + mix(states) % combinations] = 1;
  for (; states != 0; states &= states - 1) {
    const auto row = static_cast<std::size_t>(std::countr_zero(states));
    if (grid != nullptr) ++(*grid)[row][column];
    if (counters != nullptr) (*counters)[row * verb_count + column] = 1;
  }
}

}  // namespace tablefuzz
