// The rules that a table is held to. docs/rules.md says what breaks each.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace tablefuzz {

// Every rule, in the order that picks the one a failure is named after.
// clang-format off
enum class Rule : std::uint8_t {
  crash, hang, memory,
  race, deadlock, livelock, linearizable,
  error, get, walk, size, result, next, length, order, scan,
  library, metatable, weak,
  iterator, argument, reference, reserve, settings, lifetime, allocator, audit, leak,
  cost_churn, cost_reinsert, cost_memory,
};
// clang-format on
inline constexpr std::array<std::string_view, 31> rule_names{
    "crash",        "hang",      "memory",   "race",      "deadlock",   "livelock",
    "linearizable", "error",     "get",      "walk",      "size",       "result",
    "next",         "length",    "order",    "scan",      "library",    "metatable",
    "weak",         "iterator",  "argument", "reference", "reserve",    "settings",
    "lifetime",     "allocator", "audit",    "leak",      "cost-churn", "cost-reinsert",
    "cost-memory"};
static_assert(rule_names.size() == static_cast<std::size_t>(Rule::cost_memory) + 1);

constexpr std::string_view name_of(Rule rule) { return rule_names[static_cast<std::size_t>(rule)]; }

}  // namespace tablefuzz
