// A table of integers that is shaped like a C library's: it is saved, scanned with a cursor and
// shrunk on request. It probes linearly through 2^k slots, and marks those it erases. Without a
// fault it lists its entries in the order of their insertion.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "fault.h"

namespace faults {

class Dictionary {
 public:
  enum class State : std::int64_t { empty, erased, live };
  struct Slot {
    State state = State::empty;
    std::int64_t key = 0;
    std::int64_t value = 0;
    std::int64_t serial = 0;  // of its insertion
  };

  std::size_t size() const { return size_; }
  std::size_t capacity() const { return slots_.size(); }

  Slot* find(std::int64_t key) { return search(key, false); }
  void put(std::int64_t key, std::int64_t value) {
    Slot* slot = find(key);
    (slot != nullptr ? *slot : add(key)).value = value;
  }
  // The key's slot, for the caller to fill.
  Slot& find_or_add(std::int64_t key) {
    Slot* slot = search(key, planted(Fault::second_way_stops_at_erased_slot));
    return slot != nullptr ? *slot : add(key);
  }
  bool remove(std::int64_t key) {
    Slot* slot = find(key);
    if (slot == nullptr) return false;
    slot->state = State::erased;
    --size_;
    return true;
  }
  void shrink() {
    if (capacity() > least_capacity && size_ < capacity() / 8) rebuild();
  }

  std::vector<Slot> entries() const {
    std::vector<Slot> live = slots_;
    std::erase_if(live, [](const Slot& slot) { return slot.state != State::live; });
    std::sort(live.begin(), live.end(),
              [](const Slot& left, const Slot& right) { return left.serial < right.serial; });
    return live;
  }

  // Visits the entries of one home slot. The cursor counts from its high bits down, so that the
  // slots which it has passed are still behind it in a table of any other size.
  template <class Visit>
  std::uint64_t scan(std::uint64_t cursor, Visit visit) const {
    const std::size_t start = cursor & mask();
    for (std::size_t index = start; slots_[index].state != State::empty; index = after(index)) {
      const Slot& slot = slots_[index];
      if (slot.state == State::live && home(slot.key) == start) visit(slot.key, slot.value);
    }
    if (planted(Fault::scan_counts_upwards)) return after(start);
    std::size_t next = start;
    std::size_t bit = capacity() / 2;
    for (; (next & bit) != 0; bit /= 2) next ^= bit;
    return next | bit;
  }

  std::string save() const {
    return {reinterpret_cast<const char*>(slots_.data()), capacity() * sizeof(Slot)};
  }
  void load(std::string_view bytes) {
    slots_.resize(bytes.size() / sizeof(Slot));
    std::memcpy(static_cast<void*>(slots_.data()), bytes.data(), bytes.size());
    size_ = 0;
    used_ = 0;
    for (const Slot& slot : slots_) {
      size_ += slot.state == State::live ? 1 : 0;
      used_ += slot.state != State::empty ? 1 : 0;
      last_serial_ = std::max(last_serial_, slot.serial);
    }
    if (planted(Fault::load_forgets_erased_slots)) used_ = size_;
  }

 private:
  static constexpr std::size_t least_capacity = 128;

  std::size_t mask() const { return capacity() - 1; }
  std::size_t after(std::size_t index) const { return (index + 1) & mask(); }
  std::size_t home(std::int64_t key) const {
    constexpr std::uint64_t golden = 0x9e3779b97f4a7c15;
    const std::uint64_t bits = static_cast<std::uint64_t>(key) * golden;
    return (((bits ^ (bits >> 32)) * golden) >> 32) & mask();
  }

  Slot* search(std::int64_t key, bool stops_at_erased) {
    for (std::size_t index = home(key); slots_[index].state != State::empty; index = after(index)) {
      Slot& slot = slots_[index];
      if (slot.state == State::live && slot.key == key) return &slot;
      if (slot.state == State::erased && stops_at_erased) break;
    }
    return nullptr;
  }
  Slot& free_slot(std::int64_t key) {
    std::size_t index = home(key);
    while (slots_[index].state == State::live) index = after(index);
    return slots_[index];
  }
  Slot& add(std::int64_t key) {
    if (used_ >= capacity() / 8 * 7) rebuild();
    Slot& slot = free_slot(key);
    const bool reused = slot.state == State::erased;
    const bool keeps_serial = reused && planted(Fault::reused_slot_keeps_its_place);
    used_ += reused ? 0 : 1;
    ++size_;
    return slot = {State::live, key, 0, keeps_serial ? slot.serial : ++last_serial_};
  }
  void rebuild() {
    std::vector<Slot> old(std::bit_ceil(std::max(2 * size_, least_capacity)));
    old.swap(slots_);
    for (const Slot& slot : old) {
      if (slot.state == State::live) free_slot(slot.key) = slot;
    }
    used_ = size_;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(least_capacity);
  std::size_t size_ = 0;
  std::size_t used_ = 0;  // slots that are live or erased
  std::int64_t last_serial_ = 0;
};

}  // namespace faults
