// Tells a block that a table sets aside in one piece, such as an arena, from memory that it has
// grown into.
#pragma once

#include <array>
#include <cstddef>
#include <span>

#include "tablefuzz/subject/pages.h"

namespace tablefuzz::detail {

// A reservation is a large block that is far larger than any before it in the run, or no larger
// than an earlier reservation. A table that keeps doubling makes none. This class never
// allocates, since it is called from within malloc.
class Reservations {
 public:
  bool would_take(std::size_t bytes) const;
  // To be told of every block of the run.
  void add(const volatile void* block, std::size_t bytes);
  void remove(const volatile void* block);

  bool has(const volatile void* block) const;
  std::span<const Extent> held() const { return {held_.data(), count_}; }
  std::size_t bytes() const { return bytes_; }

 private:
  std::array<Extent, 16> held_{};
  std::size_t count_ = 0;
  std::size_t bytes_ = 0;
  std::size_t largest_block_ = 0;
  std::size_t largest_reservation_ = 0;
};

}  // namespace tablefuzz::detail
