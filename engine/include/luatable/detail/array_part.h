// The values of the keys 1 to `capacity`, nil where absent. Like the hash parts, it arranges a
// block of memory that its table owns.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "luatable/value.h"

namespace luatable::detail {

// The integer keys 1 to `count`.
//
// Positive doubles are ordered as their bits are, so one integer comparison turns away every other
// type and every number outside (0, count], and makes the conversion that follows it defined.
class IndexRange {
 public:
  constexpr IndexRange() noexcept = default;
  constexpr explicit IndexRange(std::size_t count) noexcept
      : last_(Value::integer(static_cast<std::int64_t>(count)).bits()) {}

  constexpr std::size_t count() const noexcept {
    return static_cast<std::size_t>(static_cast<std::int64_t>(std::bit_cast<double>(last_)));
  }

  // If `key` is in the range, sets `index` to `key - 1`.
  constexpr bool find(Value key, std::size_t& index) const noexcept {
    if (key.bits() - 1 >= last_) return false;
    const auto integer = static_cast<std::int64_t>(key.as_number());
    index = static_cast<std::size_t>(integer - 1);
    if (Value::integer(integer).bits() == key.bits()) [[likely]]
      return true;
    return false;
  }

 private:
  std::uint64_t last_ = 0;  // The bits of `count` as a double.
};

constexpr Value key_of_index(std::size_t index) noexcept {
  return Value::integer(static_cast<std::int64_t>(index) + 1);
}

class ArrayPart {
 public:
  static constexpr std::size_t words(std::size_t capacity) noexcept { return capacity; }

  ArrayPart() noexcept = default;
  // Takes as many of `values` as fit.
  ArrayPart(void* block, std::size_t capacity, std::span<const Value> values) noexcept
      : slots_(static_cast<Value*>(block)), keys_(capacity) {
    const std::size_t kept = std::min(capacity, values.size());
    std::uninitialized_copy_n(values.data(), kept, slots_);
    std::uninitialized_fill_n(slots_ + kept, capacity - kept, Value());
  }

  void* block() const noexcept { return slots_; }
  std::size_t capacity() const noexcept { return keys_.count(); }
  std::span<Value> slots() const noexcept { return {slots_, capacity()}; }

  bool find(Value key, std::size_t& index) const noexcept { return keys_.find(key, index); }
  Value& operator[](std::size_t index) const noexcept { return slots_[index]; }

 private:
  Value* slots_ = nullptr;
  IndexRange keys_;
};

inline std::size_t count_present(std::span<const Value> values) noexcept {
  std::size_t count = 0;
  for (const Value value : values) count += value.is_nil() ? 0 : 1;
  return count;
}

}  // namespace luatable::detail
