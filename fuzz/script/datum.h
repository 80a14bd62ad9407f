// Keys and values, as scripts hold them and as they cross to a subject.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace tablefuzz {

// A `pointer` is an opaque 32-bit address (Lua's light userdata). An `object` is a collectable
// table that its number identifies.
enum class Kind : std::uint8_t { nil, boolean, integer, real, string, pointer, object };

// A key or a value. A string's bytes are borrowed.
class Datum {
 public:
  constexpr Datum() = default;

  static constexpr Datum boolean(bool value) { return {Kind::boolean, value ? 1U : 0U}; }
  static constexpr Datum integer(std::int64_t value) {
    return {Kind::integer, static_cast<std::uint64_t>(value)};
  }
  static constexpr Datum real(double value) {
    return {Kind::real, std::bit_cast<std::uint64_t>(value)};
  }
  static constexpr Datum pointer(std::uint32_t address) { return {Kind::pointer, address}; }
  static constexpr Datum object(std::uint32_t number) { return {Kind::object, number}; }
  static Datum string(std::string_view text) {
    Datum datum{Kind::string, reinterpret_cast<std::uintptr_t>(text.data())};
    datum.size_ = static_cast<std::uint32_t>(text.size());
    return datum;
  }

  constexpr Kind kind() const { return kind_; }
  constexpr bool is_nil() const { return kind_ == Kind::nil; }
  constexpr bool is_nan() const { return kind_ == Kind::real && as_real() != as_real(); }
  constexpr bool as_boolean() const { return bits_ != 0; }
  constexpr std::int64_t as_integer() const { return static_cast<std::int64_t>(bits_); }
  constexpr double as_real() const { return std::bit_cast<double>(bits_); }
  // A pointer's address or an object's number.
  constexpr std::uint32_t as_identity() const { return static_cast<std::uint32_t>(bits_); }
  std::string_view as_string() const { return {reinterpret_cast<const char*>(bits_), size_}; }

  // The same kind and contents: 1 differs from 1.0 and 0.0 from -0.0, and NaN equals NaN.
  friend bool operator==(Datum left, Datum right) {
    if (left.kind_ != right.kind_) return false;
    if (left.kind_ == Kind::string) return left.as_string() == right.as_string();
    return left.bits_ == right.bits_ || (left.is_nan() && right.is_nan());
  }

 private:
  constexpr Datum(Kind kind, std::uint64_t bits) : bits_(bits), kind_(kind) {}

  std::uint64_t bits_ = 0;
  std::uint32_t size_ = 0;
  Kind kind_ = Kind::nil;
};

// A datum that owns its bytes.
class Literal {
 public:
  Literal() = default;
  Literal(Datum datum) : datum_(datum) {
    if (datum.kind() == Kind::string) own_text();
  }

  Datum view() const { return datum_; }
  friend bool operator==(const Literal& left, const Literal& right) {
    return left.view() == right.view();
  }

 private:
  void own_text();

  Datum datum_;
  std::shared_ptr<const std::string> text_;  // shared, since scripts are copied far more than made
};

// The datum as a script spells it.
std::string to_text(Datum datum);

// A 64-bit number for the datum that is the same in every run. A whole number gives itself, whether
// it is an integer or a real, so 1 and 1.0 have one fingerprint just as they are one key in Lua.
std::uint64_t fingerprint(Datum datum);

}  // namespace tablefuzz
