// The final hash table of "Lua 5.1 Internals: Tables I", with its mistakes kept so that the
// harness has real bugs to find. Each is marked. luatable::ProbingTable is the same idea made
// right.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include "luatable/dyn_array.h"
#include "luatable/errors.h"
#include "luatable/probing_hash.h"

namespace tablefuzz {

// The tutorial's hash. It differs from luatable::hash_by_type only for numbers.
struct TutorialHash {
  std::uint64_t operator()(luatable::Value key) const noexcept {
    if (!key.is_number()) return luatable::hash_by_type(key);
    // Mistake: this is meant to add up the number's bytes, and adds three masked copies of it.
    const std::uint64_t whole = low_32_bits(std::floor(key.as_number()));
    std::uint64_t sum = 0;
    for (const int width : {9, 17, 25}) sum += whole % (std::uint64_t{1} << width);
    return sum;
  }

 private:
  // As Lua's bit32 library reads a number. It leaves NaN and the infinities unspecified.
  static std::uint32_t low_32_bits(double whole) noexcept {
    if (!std::isfinite(whole)) return 0;
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(std::fmod(whole, 0x1p32)));
  }
};

// It cannot delete. A nil key is an error, except to `next`.
template <class Hash = TutorialHash>
class TutorialTable {
  using Value = luatable::Value;
  using Pair = luatable::Entry;

 public:
  explicit TutorialTable(Hash hash = Hash()) : hash_(std::move(hash)) { add_empty_slots(); }

  void set(Value key, Value value) {
    // Mistake: the key's slot is worked out for the capacity that the table is about to outgrow.
    const std::size_t main = main_slot(key);
    // Mistake: growing leaves every pair where the old capacity put it.
    if (size_ == capacity()) add_empty_slots();
    // Mistake: nothing asks whether the key is already there.
    std::size_t index = main;
    for (std::size_t offset = 1; is_taken(index); ++offset) index = probe(main, offset);
    slots_[index] = {key, value};
    ++size_;
  }

  Value get(Value key) const {
    const std::size_t main = main_slot(key);
    if (slots_[main].key == key) return slots_[main].value;
    const auto index = scan(key, main, 2);
    return index ? slots_[*index].value : Value();
  }

  // Nothing after the last pair, and nothing for a key that it cannot find.
  std::optional<Pair> next(Value key) const {
    if (key.is_nil()) return first_pair_after(0);
    const auto previous = scan(key, main_slot(key), 0);
    if (!previous) return std::nullopt;
    if (const auto pair = first_pair_after(*previous)) return pair;
    // Mistake: the search wraps round to slot 1, and takes that for the end only if it lies
    // before where the search began.
    if (*previous == 1) return slots_[1];
    return std::nullopt;
  }

  std::size_t size() const { return size_; }
  std::size_t capacity() const { return slots_.size(); }
  const Pair& slot(std::size_t index) const { return slots_[index]; }

  std::size_t main_slot(Value key) const {
    if (key.is_nil()) throw luatable::InvalidKey("cannot hash nil");
    return hash_(key) % capacity() + 1;
  }

 private:
  bool is_taken(std::size_t index) const { return !slots_[index].key.is_nil(); }

  // Offset 0 is already the slot after `main`, so `set` and `get`, which start from 1, skip it.
  std::size_t probe(std::size_t main, std::size_t offset) const {
    return (main + offset) % capacity() + 1;
  }

  // Looks from `distance` slots past `main`, as far as the offset `size_`. It passes empty slots,
  // which is why growing loses only some of the keys.
  std::optional<std::size_t> scan(Value key, std::size_t main, std::size_t distance) const {
    for (; distance <= size_ + 1; ++distance) {
      const std::size_t index = probe(main - 1, distance);
      if (slots_[index].key == key) return index;
    }
    return std::nullopt;
  }

  std::optional<Pair> first_pair_after(std::size_t index) const {
    while (++index <= capacity()) {
      if (is_taken(index)) return slots_[index];
    }
    return std::nullopt;
  }

  // Fills the DynArray to its capacity, doubling that if it is already full.
  void add_empty_slots() {
    do {
      slots_.push_back({});
    } while (slots_.size() < slots_.capacity());
  }

  luatable::DynArray<Pair> slots_;
  std::size_t size_ = 0;
  Hash hash_;
};

}  // namespace tablefuzz
