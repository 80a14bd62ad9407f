// What is known of each planted fault.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "fault.h"

namespace faults {

enum class Design : std::uint8_t { chained, open, engine, robin, adapter };
inline constexpr std::array<std::string_view, 5> design_names{"chained", "open", "engine", "robin",
                                                              "adapter"};
inline std::string_view name_of(Design design) {
  return design_names[static_cast<std::size_t>(design)];
}

// What goes wrong in real tables.
enum class Kind : std::uint8_t {
  chain,      // a run or chain is broken
  growth,     // growth loses entries or settings
  traversal,  // a traversal repeats, skips or cannot resume
  state,      // an empty, cleared, copied or moved-from table
  full,       // a full table, or a counter that is too narrow
  result,     // a wrong result, or a wrong overwrite
  failure,    // a failure partway
  lifetime,   // a leak, or a lifetime
  keys,       // special keys
  length,     // the length is not a border
  cost,       // unbounded memory or quadratic time
};
inline constexpr std::size_t kind_count = static_cast<std::size_t>(Kind::cost) + 1;

struct FaultInfo {
  Fault fault;
  std::string_view name;  // Its witness is witnesses/NAME.ops.
  Design design;
  Kind kind;
  std::string_view rule;          // The one that its witness breaks.
  std::string_view options = {};  // The promises that it breaks, as tablefuzz's options.
  // What the benchmark's baselines would need in order to show it, if they lack that.
  std::string_view baselines_lack = {};
};

std::span<const FaultInfo> catalogue();

}  // namespace faults
