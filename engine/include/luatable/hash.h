// Hash policies.
//
// A policy is a copyable type with `std::uint64_t operator()(Value key) const noexcept`. A table
// takes a key's position from the low bits of the result. It may ask about any value, nil and NaN
// included, and 0 and -0 need not hash alike.
//
// A policy may also have `void resize(std::size_t positions) noexcept`. A table calls it, on the
// copy that a new hash part will use, with that part's number of positions: a power of two.
#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <string_view>

#include "luatable/value.h"

namespace luatable {

// Lua 5.1's string hash. It reads at most 32 bytes, so long strings are easy to collide.
constexpr std::uint32_t lua51_string_hash(std::string_view text) noexcept {
  const std::size_t stride = text.size() / 32 + 1;
  auto hash = static_cast<std::uint32_t>(text.size());
  for (std::size_t end = text.size(); end >= stride; end -= stride) {
    hash ^= (hash << 5) + (hash >> 2) + static_cast<unsigned char>(text[end - 1]);
  }
  return hash;
}

// Lua 5.1's hash of a key, before it is reduced to a position.
inline std::uint32_t lua51_hash(Value key) noexcept {
  const auto low = static_cast<std::uint32_t>(key.bits());
  if (key.is_number())
    return key.is_zero() ? 0 : low + static_cast<std::uint32_t>(key.bits() >> 32);
  return key.is_string() ? key.interned().lua51_hash : low;
}

// Puts every key where Lua 5.1 does. The default of Lua51Table.
class Lua51Hash {
 public:
  void resize(std::size_t positions) noexcept {
    modulus_ = static_cast<std::uint32_t>(positions - 1) | 1;
    reciprocal_ = ~std::uint64_t{0} / modulus_ + 1;
  }

  std::uint64_t operator()(Value key) const noexcept {
    if (key.is_number()) [[likely]] {
      // A branch here keeps the test for zero from delaying every other number.
      if (key.is_zero()) [[unlikely]]
        return 0;
      return remainder(lua51_hash(key));
    }
    if (key.is_string()) [[likely]]
      return lua51_hash(key);
    return key.is_pointer() ? remainder(lua51_hash(key)) : lua51_hash(key);
  }

 private:
  // `hash % modulus_` in two multiplications (Lemire, Kaser and Kurz, 2019).
  std::uint64_t remainder(std::uint32_t hash) const noexcept {
    const std::uint64_t fraction = reciprocal_ * hash;
    return static_cast<std::uint64_t>(__uint128_t{fraction} * modulus_ >> 64);
  }

  std::uint64_t reciprocal_ = 0;
  std::uint32_t modulus_ = 1;
};

// Mixes every bit of a key with a seed; a string's bits are its address. The default of FlatTable.
// It is not cryptographic.
class SeededHash {
 public:
  // Uses a random seed, drawn once per process.
  SeededHash() : SeededHash(process_seed()) {}
  explicit SeededHash(std::uint64_t seed) noexcept : seed_(seed), salt_(seed) {}

  // Each size hashes differently. Otherwise a large table's order would crowd the keys of a
  // smaller one that is filled from it.
  void resize(std::size_t positions) noexcept { salt_ = seed_ + positions * first_multiplier; }

  std::uint64_t operator()(Value key) const noexcept {
    return fold(fold(key.bits() ^ salt_, first_multiplier), second_multiplier);
  }

 private:
  // The fractional bits of the golden ratio and of the square root of 3.
  static constexpr std::uint64_t first_multiplier = 0x9E37'79B9'7F4A'7C15;
  static constexpr std::uint64_t second_multiplier = 0xBB67'AE85'84CA'A73B;

  static std::uint64_t fold(std::uint64_t left, std::uint64_t right) noexcept {
    const __uint128_t product = __uint128_t{left} * right;
    return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
  }
  static std::uint64_t process_seed() {
    static const std::uint64_t seed = [] {
      std::random_device device;
      return std::uniform_int_distribution<std::uint64_t>()(device);
    }();
    return seed;
  }

  std::uint64_t seed_;
  std::uint64_t salt_;
};

}  // namespace luatable
