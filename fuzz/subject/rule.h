// The rules that a table is held to. docs/rules.md says what breaks each.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// One row for each rule: its enumerator, its name, and whether breaking it ends the process that
// runs the script. If a step breaks several rules, the failure is named after the first one here.
// Files and messages hold a rule by its name, so a new row may go anywhere.
#define TABLEFUZZ_RULES(ROW)                 \
  ROW(crash, "crash", true)                  \
  ROW(hang, "hang", true)                    \
  ROW(memory, "memory", true)                \
  ROW(race, "race", true)                    \
  ROW(deadlock, "deadlock", true)            \
  ROW(livelock, "livelock", true)            \
  ROW(linearizable, "linearizable", false)   \
  ROW(error, "error", false)                 \
  ROW(get, "get", false)                     \
  ROW(walk, "walk", false)                   \
  ROW(size, "size", false)                   \
  ROW(result, "result", false)               \
  ROW(next, "next", false)                   \
  ROW(length, "length", false)               \
  ROW(order, "order", false)                 \
  ROW(scan, "scan", false)                   \
  ROW(library, "library", false)             \
  ROW(metatable, "metatable", false)         \
  ROW(weak, "weak", false)                   \
  ROW(iterator, "iterator", false)           \
  ROW(argument, "argument", false)           \
  ROW(reference, "reference", false)         \
  ROW(reserve, "reserve", false)             \
  ROW(settings, "settings", false)           \
  ROW(lifetime, "lifetime", false)           \
  ROW(allocator, "allocator", false)         \
  ROW(audit, "audit", false)                 \
  ROW(leak, "leak", false)                   \
  ROW(cost_churn, "cost-churn", false)       \
  ROW(cost_reinsert, "cost-reinsert", false) \
  ROW(cost_memory, "cost-memory", false)

namespace tablefuzz {

#define TABLEFUZZ_ROW(enumerator, name, ends) enumerator,
enum class Rule : std::uint8_t { TABLEFUZZ_RULES(TABLEFUZZ_ROW) };
#undef TABLEFUZZ_ROW

#define TABLEFUZZ_ROW(enumerator, name, ends) std::string_view(name),
inline constexpr std::array rule_names{TABLEFUZZ_RULES(TABLEFUZZ_ROW)};
#undef TABLEFUZZ_ROW

constexpr std::string_view name_of(Rule rule) { return rule_names[static_cast<std::size_t>(rule)]; }

#define TABLEFUZZ_ROW(enumerator, name, ends) ends,
constexpr bool ends_process(Rule rule) {
  return std::array{TABLEFUZZ_RULES(TABLEFUZZ_ROW)}[static_cast<std::size_t>(rule)];
}
#undef TABLEFUZZ_ROW

}  // namespace tablefuzz
