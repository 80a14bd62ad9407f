// Seeded choices that are the same with every standard library.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <initializer_list>

#include "tablefuzz/script/settings.h"

namespace tablefuzz::search {

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(mix(seed)) {}

  std::uint64_t bits() { return mix(state_ += 0x9e3779b97f4a7c15); }
  // 0 to bound - 1, for a bound under 2^32.
  std::size_t below(std::size_t bound) { return ((bits() >> 32) * bound) >> 32; }
  std::int64_t between(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(below(most - least + 1));
  }
  bool one_in(std::size_t odds) { return below(odds) == 0; }

  // 1 to `most`, with each order of magnitude as likely as the next.
  std::int64_t magnitude(std::int64_t most) {
    const std::int64_t low = std::int64_t{1} << below(std::bit_width<std::uint64_t>(most));
    return between(low, std::min(most, 2 * low - 1));
  }

  template <class Items>
  const auto& pick(const Items& items) {
    return items[below(std::size(items))];
  }
  std::int64_t pick(std::initializer_list<std::int64_t> items) {
    return items.begin()[below(items.size())];
  }

 private:
  std::uint64_t state_;
};

}  // namespace tablefuzz::search
