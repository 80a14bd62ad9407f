// How often a script is repeated, for an interpreter that behaves differently once code is hot.
#pragma once

#include <algorithm>
#include <cstdint>

namespace tablefuzz::lua_programs {

enum class Heat : std::uint8_t {
  once,
  hot,        // enough for a tracing JIT to compile a loop and its side exits
  sustained,  // also for one that waits for thousands of calls
};

inline constexpr std::int64_t hot_rounds = 200;

// Budgets of work for all the rounds of one table. A unit is a checked operation, or a statement.
inline constexpr std::int64_t hot_checked_work = 3'000;
inline constexpr std::int64_t sustained_checked_work = 12'000;
inline constexpr std::int64_t sustained_statement_work = 200'000;
// A reproducer must outlast the run that found its failure, which spent both sustained budgets.
inline constexpr std::int64_t reproducer_checked_work = 40'000;
inline constexpr std::int64_t reproducer_statement_work = 400'000;

// How many rounds of this much work a budget pays for, cut to one leading digit; at least one.
inline std::int64_t rounds_within(std::int64_t budget, std::int64_t work) {
  const std::int64_t rounds = std::max<std::int64_t>(budget / std::max<std::int64_t>(work, 1), 1);
  std::int64_t unit = 1;
  while (unit * 10 <= rounds) unit *= 10;
  return rounds / unit * unit;
}

}  // namespace tablefuzz::lua_programs
