// A Robin Hood map in 2^k slots, which picks its layout by the size of an entry. Without a fault it
// keeps the promises of --strict, and promises nothing after an exception.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "fault.h"
#include "robin_cells.h"

namespace faults {

template <class Key, class Value, class Hash = std::hash<Key>, class Equal = std::equal_to<Key>,
          class Allocator = std::allocator<std::pair<Key, Value>>>
class RobinMap {
 public:
  using key_type = Key;
  using mapped_type = Value;
  using value_type = std::pair<Key, Value>;

 private:
  struct Slot {
    bool empty() const { return distance < 0; }

    std::int32_t distance = -1;  // from the entry's home slot
    Cell<value_type> cell;
  };
  using SlotAllocator = typename std::allocator_traits<Allocator>::template rebind_alloc<Slot>;

 public:
  struct iterator {
    value_type& operator*() const { return slot->cell.get(); }
    value_type* operator->() const { return &**this; }
    bool operator==(const iterator& other) const { return slot == other.slot; }
    iterator& operator++() { return *this = first_in(slot + 1, slots_end); }

    Slot* slot = nullptr;
    Slot* slots_end = nullptr;
  };

  RobinMap() = default;
  RobinMap(std::size_t count, const Hash& hash, const Equal& equal, const Allocator& allocator)
      : hash_(hash), equal_(equal), allocator_(allocator) {
    reserve(count);
  }
  RobinMap(const RobinMap& other)
      : hash_(other.hash_), equal_(other.equal_), allocator_(other.allocator_) {
    if (other.capacity_ == 0) return;
    rebuild(other.capacity_);
    const bool by_bytes = planted(Fault::copy_shares_boxes) && std::is_trivially_copyable_v<Key> &&
                          std::is_trivially_copyable_v<Value>;
    for (std::size_t index = 0; index < capacity_; ++index) {
      Slot& slot = other.slots_[index];
      if (slot.empty()) continue;
      if (by_bytes) {
        std::memcpy(static_cast<void*>(slots_ + index), static_cast<const void*>(&slot),
                    sizeof slot);
      } else {
        slots_[index].cell.build(slot.cell.get());
        slots_[index].distance = slot.distance;
      }
    }
    size_ = other.size_;
    has_long_runs_ = other.has_long_runs_;
  }
  RobinMap& operator=(const RobinMap&) = delete;
  ~RobinMap() {
    clear();
    if (slots_ != nullptr || planted(Fault::deallocates_null))
      allocator_.deallocate(slots_, capacity_);
  }

  iterator begin() { return first_in(slots_, slots_ + capacity_); }
  iterator end() { return at_slot(capacity_); }
  std::size_t size() const { return size_; }
  std::size_t bucket_count() const { return capacity_; }

  iterator find(const Key& key) {
    const Probe probe = search(key);
    return probe.found ? at_slot(probe.index) : end();
  }

  std::pair<iterator, bool> try_emplace(const Key& key, const Value& value) {
    if (planted(Fault::present_key_grows_table)) reserve(size_ + 1);
    const Probe probe = search(key);
    if (probe.found) return {at_slot(probe.index), false};
    const bool grows = 2 * (size_ + 1) > capacity_;
    // The arguments may be parts of entries, which are about to move.
    if (planted(Fault::argument_read_after_growth)) reserve(size_ + 1);
    Cell<value_type> fresh;
    fresh.build(key, value);
    reserve(size_ + 1);
    ++size_;
    return {at_slot(place(fresh, grows ? Probe{home(fresh.get().first)} : probe)), true};
  }
  Value& operator[](const Key& key) { return try_emplace(key, Value()).first->second; }

  std::size_t erase(const Key& key) {
    const iterator at = find(key);
    if (at == end()) return 0;
    auto index = static_cast<std::size_t>(at.slot - slots_);
    slots_[index].cell.destroy();
    for (; slots_[after(index)].distance > 0; index = after(index)) {
      slots_[index].cell.take(slots_[after(index)].cell);
      slots_[index].distance = slots_[after(index)].distance - 1;
    }
    slots_[index].distance = -1;
    --size_;
    return 1;
  }
  void clear() {
    for (Slot* slot = slots_; slot != slots_ + capacity_; ++slot) {
      if (!slot->empty()) slot->cell.destroy();
      slot->distance = -1;
    }
    size_ = 0;
  }

  void reserve(std::size_t count) {
    refuse_if_huge(count);
    if (2 * count > capacity_) rehash(2 * count);
  }
  void rehash(std::size_t slots) {
    refuse_if_huge(slots);
    rebuild(std::bit_ceil(std::max({slots, 2 * size_, least_capacity})));
  }

 private:
  static constexpr std::size_t least_capacity = 8;
  // A search ends at this distance, unless some entry has been placed farther.
  static constexpr std::int32_t short_run = 62;

  struct Probe {
    std::size_t index = 0;
    std::int32_t distance = 0;
    bool found = false;
  };

  static iterator first_in(Slot* from, Slot* to) {
    while (from != to && from->empty()) ++from;
    return {from, to};
  }
  iterator at_slot(std::size_t index) { return {slots_ + index, slots_ + capacity_}; }
  std::size_t home(const Key& key) const { return hash_(key) & (capacity_ - 1); }
  std::size_t after(std::size_t index) const { return (index + 1) & (capacity_ - 1); }
  std::size_t before(std::size_t index) const { return (index - 1) & (capacity_ - 1); }

  bool same(const Key& left, const Key& right) const {
    if constexpr (std::is_same_v<Key, std::string>) {
      if (planted(Fault::strings_compared_up_to_nul))
        return std::strcmp(left.c_str(), right.c_str()) == 0 || equal_(left, right);
    }
    return equal_(left, right);
  }

  Probe search(const Key& key) {
    if (capacity_ == 0) return {};
    const std::int32_t farthest = has_long_runs_ ? INT32_MAX : short_run;
    Slot* const slots = slots_;
    const std::size_t mask = capacity_ - 1;
    std::size_t index = home(key);
    for (std::int32_t distance = 0;; ++distance, index = (index + 1) & mask) {
      Slot& slot = slots[index];
      if (distance > slot.distance || distance > farthest) return {index, distance};
      if (same(slot.cell.get().first, key)) return {index, distance, true};
    }
  }

  void put(std::size_t index, Cell<value_type>& cell, std::int32_t distance) {
    slots_[index].cell.take(cell);
    slots_[index].distance =
        planted(Fault::distance_in_16_bits) ? static_cast<std::int16_t>(distance) : distance;
    has_long_runs_ = has_long_runs_ || distance > short_run;
  }
  // Before the first entry that is nearer to its home. That and the rest of its run move up.
  std::size_t place(Cell<value_type>& cell, Probe from) {
    std::size_t index = from.index;
    std::int32_t distance = from.distance;
    for (; distance <= slots_[index].distance; ++distance) index = after(index);
    std::size_t free = index;
    while (!slots_[free].empty()) free = after(free);
    for (; free != index; free = before(free))
      put(free, slots_[before(free)].cell, slots_[before(free)].distance + 1);
    put(index, cell, distance);
    return index;
  }
  void rebuild(std::size_t capacity) {
    Slot* const old = std::exchange(slots_, allocator_.allocate(capacity));
    const std::size_t old_capacity = std::exchange(capacity_, capacity);
    const bool had_long_runs = std::exchange(has_long_runs_, false);
    std::uninitialized_default_construct_n(slots_, capacity_);
    for (Slot* slot = old; slot != old + old_capacity; ++slot) {
      if (!slot->empty()) place(slot->cell, {home(slot->cell.get().first)});
    }
    // No run gets longer in a larger table, but one may in a smaller.
    if (planted(Fault::shrinking_misses_long_runs)) has_long_runs_ = had_long_runs;
    if (old != nullptr) allocator_.deallocate(old, old_capacity);
  }

  Slot* slots_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
  bool has_long_runs_ = false;
  Hash hash_;
  Equal equal_;
  SlotAllocator allocator_;
};

}  // namespace faults
