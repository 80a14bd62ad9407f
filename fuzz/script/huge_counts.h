// The counts of an operation with the style `huge`: each power of two from 2^31 and the numbers
// next to it, up to 2^64 - 1. Such an operation holds its count's index in that list, so that no
// code which adds or compares an operation's numbers meets one that overflows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

namespace tablefuzz {

inline constexpr std::int64_t last_huge_index = 99;

constexpr std::uint64_t huge_count(std::int64_t index) {
  const auto place =
      static_cast<std::uint64_t>(std::clamp<std::int64_t>(index, 0, last_huge_index));
  // The last power, 2^64, wraps round to 0.
  return ((std::uint64_t{1} << 31) << place / 3) + place % 3 - 1;
}
static_assert(huge_count(0) == INT32_MAX && huge_count(last_huge_index) == UINT64_MAX);

constexpr std::optional<std::int64_t> huge_index(std::uint64_t count) {
  for (std::int64_t index = 0; index <= last_huge_index; ++index) {
    if (huge_count(index) == count) return index;
  }
  return std::nullopt;
}

}  // namespace tablefuzz
