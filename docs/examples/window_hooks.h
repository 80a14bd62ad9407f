// The invariant and the member of window_map that no standard names.
#pragma once

#include <unordered_map>

#include "window_map.h"

namespace my {

const char* tablefuzz_audit(const auto& map) {
  return map.dead_slots() <= map.size() ? nullptr : "at most half of the slots are dead";
}

void tablefuzz_operations(auto& add) {
  add("erase-below", [](auto& map, auto& model, const auto& key, const auto& /*value*/) {
    const auto is_below = [&key](const auto& entry) { return entry.first < key; };
    return map.erase_below(key) == std::erase_if(model, is_below);
  });
}

}  // namespace my
