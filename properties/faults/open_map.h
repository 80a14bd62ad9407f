// A map that probes linearly through 2^k slots and marks those it erases. Without a fault it has
// the strong guarantee, and always keeps a slot empty.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <utility>

#include "fault.h"
#include "open_slots.h"

namespace faults {

template <class Key, class Value, class Hash = std::hash<Key>, class Equal = std::equal_to<Key>,
          class Allocator = std::allocator<std::pair<const Key, Value>>>
class OpenMap {
  using Traits = std::allocator_traits<Allocator>;

 public:
  using key_type = Key;
  using mapped_type = Value;
  using value_type = std::pair<const Key, Value>;
  using iterator = SlotIterator<value_type>;

  OpenMap() = default;
  explicit OpenMap(std::size_t slots, const Hash& hash = Hash(), const Equal& equal = Equal(),
                   const Allocator& allocator = Allocator())
      : hash_(hash), equal_(equal), allocator_(allocator) {
    if (slots == 0) return;
    refuse_if_huge(slots);
    capacity_ = std::bit_ceil(std::max(slots, least_capacity));
    slots_ = SlotAllocator(allocator_).allocate(capacity_);
    std::uninitialized_default_construct_n(slots_, capacity_);
  }
  OpenMap(const OpenMap& other) : OpenMap(other, other.allocator_) {}
  OpenMap(const OpenMap& other, const Allocator& allocator)
      : OpenMap(other.capacity_, other.hash_, other.equal_, allocator) {
    max_load_ = other.max_load_;
    copy_slots(other);
  }
  OpenMap(OpenMap&& other) noexcept
      : hash_(other.hash_), equal_(other.equal_), allocator_(other.allocator_) {
    swap(other);
  }
  ~OpenMap() {
    const SlotState least_built =
        planted(Fault::destructor_visits_erased_slots) ? SlotState::erased : SlotState::live;
    for (Slot* slot = slots_; slot != slots_ + capacity_; ++slot) {
      if (slot->state >= least_built) slot->item.~value_type();
    }
    if (slots_ != nullptr) SlotAllocator(allocator_).deallocate(slots_, capacity_);
  }

  OpenMap& operator=(const OpenMap& other) {
    if (this == &other) return *this;
    if (planted(Fault::assignment_in_place_keeps_hasher) && capacity_ == other.capacity_) {
      clear();
      copy_slots(other);
      return *this;
    }
    constexpr bool propagates = Traits::propagate_on_container_copy_assignment::value;
    OpenMap(other, propagates ? other.allocator_ : allocator_).swap(*this);
    return *this;
  }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): unequal allocators force a copy.
  OpenMap& operator=(OpenMap&& other) {
    if (!Traits::propagate_on_container_move_assignment::value && allocator_ != other.allocator_)
      return *this = other;
    OpenMap(std::move(other)).swap(*this);
    return *this;
  }
  void swap(OpenMap& other) noexcept {
    std::swap(slots_, other.slots_);
    std::swap(capacity_, other.capacity_);
    std::swap(size_, other.size_);
    std::swap(erased_, other.erased_);
    std::swap(max_load_, other.max_load_);
    std::swap(hash_, other.hash_);
    std::swap(equal_, other.equal_);
    std::swap(allocator_, other.allocator_);
  }

  iterator begin() { return iterator::first_in(slots_, slots_ + capacity_); }
  iterator end() { return at_slot(capacity_); }
  std::size_t size() const { return size_; }
  std::size_t bucket_count() const { return capacity_; }
  Hash hash_function() const { return hash_; }
  Equal key_eq() const { return equal_; }
  Allocator get_allocator() const { return allocator_; }
  float max_load_factor() const { return max_load_; }
  void max_load_factor(float load) {
    max_load_ = planted(Fault::load_factor_unclamped) ? load : std::min(load, most_load);
  }

  iterator find(const Key& key) {
    if (capacity_ == 0) return end();
    for (std::size_t index = home(key); state(index) != SlotState::empty; index = after(index)) {
      if (holds(index, key)) return at_slot(index);
    }
    return end();
  }

  std::pair<iterator, bool> insert(const value_type& item) {
    return try_emplace(item.first, item.second);
  }
  std::pair<iterator, bool> try_emplace(const Key& key, const Value& value) {
    std::size_t free = capacity_;
    if (capacity_ != 0) {
      std::size_t index = home(key);
      for (; state(index) != SlotState::empty; index = after(index)) {
        if (holds(index, key)) return {at_slot(index), false};
        if (state(index) != SlotState::erased || free != capacity_) continue;
        free = index;
        if (planted(Fault::insert_stops_at_erased_slot)) break;
      }
      if (free == capacity_) free = index;
    }
    if (size_ + (planted(Fault::erased_slots_uncounted) ? 0 : erased_) >= limit(capacity_)) {
      // The arguments may be parts of entries, which are about to move.
      const value_type item(key, value);
      grow();
      free = first_free(home(item.first));
      build(free, item.first, item.second);
      return {at_slot(free), true};
    }
    build(free, key, value);
    return {at_slot(free), true};
  }
  Value& operator[](const Key& key) { return try_emplace(key, Value()).first->second; }

  std::size_t erase(const Key& key) {
    const iterator at = find(key);
    if (at == end()) return 0;
    vacate(index_of(at));
    return 1;
  }
  iterator erase(iterator at) {
    const std::size_t index = index_of(at);
    vacate(index);
    // An emptied slot is followed by another, which can be passed over. An erased one is not.
    const bool skips = state(index) == SlotState::empty || planted(Fault::erase_skips_neighbour);
    return iterator::first_in(slots_ + std::min(index + (skips ? 2 : 1), capacity_), at.slots_end);
  }
  iterator erase(iterator first, iterator last) {
    for (; first != last; ++first) {
      if (planted(Fault::erase_range_empties_slots)) {
        destroy(index_of(first), SlotState::empty);
      } else {
        vacate(index_of(first));
      }
    }
    return last;
  }
  void clear() noexcept {
    // Gives a large array back, by trading places with a new table.
    if (planted(Fault::large_clear_forgets_settings) && capacity_ > most_kept_capacity)
      return OpenMap(0, Hash(), Equal(), allocator_).swap(*this);
    for (Slot* slot = slots_; slot != slots_ + capacity_; ++slot) {
      if (slot->state == SlotState::live && !planted(Fault::clear_skips_destructors))
        slot->item.~value_type();
      slot->state = SlotState::empty;
    }
    size_ = 0;
    erased_ = 0;
  }

  void reserve(std::size_t count) {
    refuse_if_huge(count);
    if (count > limit(capacity_)) rebuild(capacity_for(count));
  }
  void rehash(std::size_t slots) {
    const std::size_t least =
        planted(Fault::shrinking_fills_every_slot) ? size_ : capacity_for(size_);
    rebuild(std::max(slots, least));
  }

 private:
  using Slot = OpenSlot<value_type>;
  using SlotAllocator = typename Traits::template rebind_alloc<Slot>;

  static constexpr std::size_t least_capacity = 8;
  static constexpr std::size_t least_salted_capacity = 256;
  static constexpr std::size_t most_kept_capacity = std::size_t{1} << 16;
  static constexpr float most_load = 0.875;

  iterator at_slot(std::size_t index) { return {slots_ + index, slots_ + capacity_}; }
  std::size_t index_of(iterator at) const { return static_cast<std::size_t>(at.slot - slots_); }
  SlotState& state(std::size_t index) { return slots_[index].state; }
  std::size_t after(std::size_t index) const { return (index + 1) & (capacity_ - 1); }
  bool holds(std::size_t index, const Key& key) {
    return state(index) == SlotState::live && equal_(slots_[index].item.first, key);
  }

  // Each large capacity has an order of its own, so that one table's order piles up in no other.
  std::size_t home(const Key& key) const {
    std::uint64_t bits = hash_(key);
    if (capacity_ < least_salted_capacity || planted(Fault::consecutive_keys_double_table))
      return bits & (capacity_ - 1);
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
    const std::uint64_t salt = planted(Fault::one_order_for_all_sizes) ? 0 : capacity_ * golden;
    bits = (bits ^ salt) * golden;
    return ((bits ^ (bits >> 32)) * golden) >> std::countl_zero(capacity_ - 1);
  }
  std::size_t first_free(std::size_t index) {
    while (state(index) == SlotState::live) index = after(index);
    return index;
  }

  // How many of `capacity` slots may be live or erased.
  std::size_t load_of(std::size_t capacity) const {
    return static_cast<std::size_t>(static_cast<double>(capacity) * max_load_);
  }
  std::size_t limit(std::size_t capacity) const {
    return narrowed<std::uint16_t>(Fault::growth_limit_in_16_bits, load_of(capacity));
  }
  std::size_t capacity_for(std::size_t count) const {
    std::size_t capacity = least_capacity;
    while (load_of(capacity) < count) capacity *= 2;
    return capacity;
  }

  // Where half of the load is erased slots, clearing those out makes room enough.
  void grow() {
    const std::size_t crowd =
        planted(Fault::purge_leaves_no_room) ? limit(capacity_) : limit(capacity_) / 2;
    // Scattered keys leave few erased slots. Consecutive ones, under std::hash, leave every one.
    const bool doubles = size_ >= crowd || planted(Fault::erased_slots_never_reclaimed) ||
                         planted(Fault::consecutive_keys_double_table);
    const std::size_t capacity =
        std::max(doubles ? 2 * capacity_ : capacity_, capacity_for(size_ + 1));
    if (planted(Fault::purge_strands_wrapped_entry) && capacity == capacity_)
      return purge_in_place();
    rebuild(capacity);
  }
  // Starting at slot 0 settles a wrapped entry before the slots that lead to it have settled.
  void purge_in_place() {
    for (std::size_t index = 0; index < capacity_; ++index) {
      if (state(index) == SlotState::erased) state(index) = SlotState::empty;
    }
    erased_ = 0;
    for (std::size_t index = 0; index < capacity_; ++index) {
      if (state(index) != SlotState::live) continue;
      const auto& [key, value] = slots_[index].item;
      std::size_t target = home(key);
      while (target != index && state(target) == SlotState::live) target = after(target);
      if (target == index) continue;
      build(target, key, value);
      destroy(index, SlotState::empty);
    }
  }
  void rebuild(std::size_t capacity) {
    OpenMap fresh(capacity, hash_, equal_, allocator_);
    if (!planted(Fault::growth_forgets_load_factor)) fresh.max_load_ = max_load_;
    for (auto& [key, value] : *this) {
      const std::size_t start =
          narrowed<std::uint16_t>(Fault::growth_places_in_16_bits, fresh.home(key));
      const std::size_t index = fresh.first_free(start);
      const std::size_t distance = (index - start) & (fresh.capacity_ - 1);
      if (planted(Fault::growth_drops_far_entries) && distance > UINT8_MAX) continue;
      // The hash of a later key may throw, so the old table must stay whole.
      if (planted(Fault::growth_moves_values)) {
        fresh.build(index, key, Value(std::move(value)));
      } else {
        fresh.build(index, key, value);
      }
    }
    swap(fresh);
  }

  void build(std::size_t index, const Key& key, const Value& value) {
    const SlotState before = std::exchange(state(index), SlotState::live);
    try {
      new (&slots_[index].item) value_type(key, value);
    } catch (...) {
      if (!planted(Fault::failed_insert_stays_live))
        state(index) = planted(Fault::failed_insert_empties_slot) ? SlotState::empty : before;
      throw;
    }
    if (before == SlotState::erased) --erased_;
    ++size_;
  }
  void destroy(std::size_t index, SlotState left) noexcept {
    slots_[index].item.~value_type();
    state(index) = left;
    --size_;
  }
  // No search goes past the end of a run, so there the slot, and erased ones before it, can empty.
  void vacate(std::size_t index) noexcept {
    const bool ends_run = state(after(index)) == SlotState::empty ||
                          (planted(Fault::last_slot_ends_run) && index + 1 == capacity_);
    destroy(index, SlotState::erased);
    ++erased_;
    if (!ends_run || planted(Fault::erased_slots_never_reclaimed)) return;
    const std::size_t mask = planted(Fault::trim_does_not_wrap) ? SIZE_MAX : capacity_ - 1;
    for (; state(index) == SlotState::erased; index = (index - 1) & mask) {
      state(index) = SlotState::empty;
      --erased_;
    }
  }

  // Into an empty table of the same capacity.
  void copy_slots(const OpenMap& other) {
    for (std::size_t index = 0; index < capacity_; ++index) {
      const Slot& slot = other.slots_[index];
      if (slot.state == SlotState::live) build(index, slot.item.first, slot.item.second);
      if (slot.state == SlotState::erased && !planted(Fault::copy_skips_erased_slots)) {
        state(index) = SlotState::erased;
        ++erased_;
      }
    }
  }

  Slot* slots_ = nullptr;
  std::size_t capacity_ = 0;
  std::size_t size_ = 0;
  std::size_t erased_ = 0;
  float max_load_ = 0.75;
  Hash hash_;
  Equal equal_;
  Allocator allocator_;
};

}  // namespace faults
