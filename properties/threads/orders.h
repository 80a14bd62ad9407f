// The memory orders of the lock-free and the seqlock table, of which one at a time can be weakened.
#pragma once

#include <array>
#include <atomic>
#include <string_view>

#include "planted.h"

namespace planted {

// An order of acq_rel has a row for each half.
enum class Order : std::uint8_t {
  find_loads_head,
  push_loads_head,
  walk_loads_head,
  push_acquires,
  push_releases,
  push_fails,
  get_loads_value,
  walk_loads_value,
  set_stores_value,
  insert_acquires,
  insert_releases,
  update_loads_value,
  update_acquires,
  update_releases,
  erase_acquires,
  erase_releases,

  reader_loads_sequence,
  reader_loads_slots,
  reader_fence,
  writer_locks,
  writer_fence,
  writer_stores_slots,
  writer_ends_sequence,
  writer_unlocks,

  none
};

struct Weakening {
  Order order;
  std::string_view name;
  Design design;
  std::string_view harmless_since = {};  // empty if the table is wrong without this order
};

// A key's value is one word that publishes nothing, and all threads agree on the order of a word's
// stores.
inline constexpr std::string_view one_word = "the value is one word";

#define WEAKENING(order, design, why) \
  Weakening { Order::order, #order, Design::design, why }
inline constexpr std::array weakenings{
    WEAKENING(find_loads_head, lock_free, ""),
    WEAKENING(push_loads_head, lock_free, ""),
    WEAKENING(walk_loads_head, lock_free, ""),
    WEAKENING(push_acquires, lock_free, "the head that it replaces was acquired before"),
    WEAKENING(push_releases, lock_free, ""),
    WEAKENING(push_fails, lock_free, ""),
    WEAKENING(get_loads_value, lock_free, one_word),
    WEAKENING(walk_loads_value, lock_free, one_word),
    WEAKENING(set_stores_value, lock_free, one_word),
    WEAKENING(insert_acquires, lock_free, one_word),
    WEAKENING(insert_releases, lock_free, one_word),
    WEAKENING(update_loads_value, lock_free, one_word),
    WEAKENING(update_acquires, lock_free, one_word),
    WEAKENING(update_releases, lock_free, one_word),
    WEAKENING(erase_acquires, lock_free, one_word),
    WEAKENING(erase_releases, lock_free, one_word),
    WEAKENING(reader_loads_sequence, seqlock, ""),
    WEAKENING(reader_loads_slots, seqlock, ""),
    WEAKENING(reader_fence, seqlock, ""),
    WEAKENING(writer_locks, seqlock, ""),
    WEAKENING(writer_fence, seqlock, ""),
    WEAKENING(writer_stores_slots, seqlock, ""),
    WEAKENING(writer_ends_sequence, seqlock, ""),
    WEAKENING(writer_unlocks, seqlock, ""),
};
#undef WEAKENING
static_assert(weakenings.size() == static_cast<std::size_t>(Order::none));

// In this process and in those that it forks. make_subject sets it to `none`.
inline Order weakened_order = Order::none;

inline constexpr std::memory_order relaxed = std::memory_order_relaxed;
inline std::memory_order acquire(Order order) {
  return order == weakened_order ? relaxed : std::memory_order_acquire;
}
inline std::memory_order release(Order order) {
  return order == weakened_order ? relaxed : std::memory_order_release;
}
inline std::memory_order acq_rel(Order acquiring, Order releasing) {
  if (acquiring == weakened_order) return std::memory_order_release;
  return releasing == weakened_order ? std::memory_order_acquire : std::memory_order_acq_rel;
}

}  // namespace planted
