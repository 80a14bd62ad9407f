#include "tablefuzz/subject/reservations.h"

#include <algorithm>

namespace tablefuzz::detail {

bool Reservations::would_take(std::size_t bytes) const {
  constexpr std::size_t least_bytes = std::size_t{8} << 20;
  constexpr std::size_t most_bytes = std::size_t{1} << 30;
  constexpr std::size_t least_leap = 8;
  return bytes >= least_bytes && bytes <= most_bytes && count_ < held_.size() &&
         (bytes / least_leap >= largest_block_ || bytes <= largest_reservation_);
}

void Reservations::add(const volatile void* block, std::size_t bytes) {
  if (would_take(bytes)) {
    held_[count_++] = {reinterpret_cast<std::uintptr_t>(block), bytes};
    bytes_ += bytes;
    largest_reservation_ = std::max(largest_reservation_, bytes);
  }
  largest_block_ = std::max(largest_block_, bytes);
}

void Reservations::remove(const volatile void* block) {
  for (std::size_t index = 0; index < count_; ++index) {
    if (held_[index].start != reinterpret_cast<std::uintptr_t>(block)) continue;
    bytes_ -= held_[index].bytes;
    held_[index] = held_[--count_];
    return;
  }
}

bool Reservations::has(const volatile void* block) const {
  return std::any_of(held().begin(), held().end(), [block](const Extent& reservation) {
    return reservation.start == reinterpret_cast<std::uintptr_t>(block);
  });
}

}  // namespace tablefuzz::detail
