// A Lua value in eight bytes.
//
// A number is its own IEEE 754 bits. Every NaN is stored as one pattern, which frees the patterns
// above it for the other types: a 16-bit tag and a 48-bit payload.
#pragma once

#include <bit>
#include <cassert>
#include <cstdint>
#include <string>
#include <string_view>

#include "luatable/errors.h"

namespace luatable {

namespace detail {

// A string as its StringPool holds it.
struct InternedString {
  std::uint32_t lua51_hash;
  mutable bool marked;
  std::string text;
};

}  // namespace detail

enum class Type : std::uint8_t { nil, boolean, number, string, pointer };

// Trivially copyable, and owns nothing: a string belongs to the StringPool that made it, and a
// pointer is only ever compared.
class Value {
 public:
  // Nil.
  constexpr Value() noexcept = default;

  static constexpr Value nil() noexcept { return {}; }
  static constexpr Value boolean(bool truth) noexcept {
    return Value(boolean_tag | (truth ? 1U : 0U));
  }
  static constexpr Value number(double number) noexcept {
    // Tested on the bits, since -ffast-math removes a floating-point test for NaN.
    const auto bits = std::bit_cast<std::uint64_t>(number);
    return Value(bits << 1 > infinity_bits << 1 ? nan_bits : bits);
  }
  // The same value as `number(integer)`, without the test for NaN.
  static constexpr Value integer(std::int64_t integer) noexcept {
    return Value(std::bit_cast<std::uint64_t>(static_cast<double>(integer)));
  }
  // Throws PointerTooWide if the address needs more than 48 bits.
  static Value pointer(const void* address) { return tagged(pointer_tag, address); }

  constexpr Type type() const noexcept {
    if (is_number()) return Type::number;
    if (is_string()) return Type::string;
    if (is_pointer()) return Type::pointer;
    return is_nil() ? Type::nil : Type::boolean;
  }
  constexpr bool is_nil() const noexcept { return bits_ == nil_bits; }
  constexpr bool is_boolean() const noexcept { return has_tag(boolean_tag); }
  constexpr bool is_number() const noexcept { return bits_ <= nan_bits; }
  constexpr bool is_string() const noexcept { return has_tag(string_tag); }
  constexpr bool is_pointer() const noexcept { return has_tag(pointer_tag); }
  constexpr bool is_nan() const noexcept { return bits_ == nan_bits; }
  // 0 or -0: the only two values that are equal with different bits.
  constexpr bool is_zero() const noexcept { return bits_ << 1 == 0; }

  // Each of these asserts that the value has its type.
  constexpr bool as_boolean() const noexcept {
    assert(is_boolean());
    return (bits_ & 1) != 0;
  }
  constexpr double as_number() const noexcept {
    assert(is_number());
    return std::bit_cast<double>(bits_);
  }
  // Followed in memory by a zero byte, for C interfaces.
  std::string_view as_string() const noexcept { return interned().text; }
  void* as_pointer() const noexcept {
    assert(is_pointer());
    return address(pointer_tag);
  }

  // Equal bits mean the same value. Unlike `==`, they tell 0 from -0 and match NaN with itself.
  constexpr std::uint64_t bits() const noexcept { return bits_; }

  // Lua's raw equality.
  friend constexpr bool operator==(Value left, Value right) noexcept {
    return left.bits_ == right.bits_ ? !left.is_nan() : left.is_zero() && right.is_zero();
  }

 private:
  friend class StringPool;
  friend std::uint32_t lua51_hash(Value key) noexcept;

  static constexpr int payload_width = 48;
  static constexpr std::uint64_t payload_mask = (std::uint64_t{1} << payload_width) - 1;
  static constexpr std::uint64_t infinity_bits = 0x7FF0'0000'0000'0000;
  static constexpr std::uint64_t nan_bits = 0xFFF8'0000'0000'0000;
  static constexpr std::uint64_t boolean_tag = 0xFFF9'0000'0000'0000;
  static constexpr std::uint64_t pointer_tag = 0xFFFA'0000'0000'0000;
  static constexpr std::uint64_t string_tag = 0xFFFB'0000'0000'0000;
  static constexpr std::uint64_t nil_bits = ~std::uint64_t{0};

  constexpr explicit Value(std::uint64_t bits) noexcept : bits_(bits) {}

  static Value tagged(std::uint64_t tag, const void* address) {
    const auto payload = reinterpret_cast<std::uintptr_t>(address);
    if (payload > payload_mask) throw PointerTooWide();
    return Value(tag | payload);
  }
  constexpr bool has_tag(std::uint64_t tag) const noexcept {
    return (bits_ ^ tag) >> payload_width == 0;
  }
  // Removes the tag as `has_tag` does, so that a test and a read share the work.
  void* address(std::uint64_t tag) const noexcept { return reinterpret_cast<void*>(bits_ ^ tag); }
  const detail::InternedString& interned() const noexcept {
    assert(is_string());
    return *static_cast<const detail::InternedString*>(address(string_tag));
  }

  std::uint64_t bits_ = nil_bits;
};

static_assert(sizeof(Value) == 8);

// What a traversal yields.
struct Entry {
  Value key;
  Value value;
};

}  // namespace luatable
