// The keys and values that a map template is run on, other than integers and strings.
//
// A reproducer holds a copy of each type that it needs, from this file, and its own few lines for
// the functions that are only declared here.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include "tablefuzz/subjects/map/values.h"

namespace tablefuzz::detail {

// The register of live elements. It is kept apart from them, so that an element that was never
// built, is destroyed, or was relocated by memcpy cannot vouch for itself.
std::uint32_t begin_life(const void* element) noexcept;
void check_life(const void* element, std::uint32_t ticket) noexcept;
void end_life(const void* element, std::uint32_t ticket) noexcept;
// Drops the elements of earlier runs.
void forget_lives() noexcept;

// Each counts one piece of work. The first two throw InjectedFailure if the script fails it.
void before_copy();
void before_comparison();
void before_move() noexcept;
// The script's hash, for a table that takes no hasher.
std::size_t own_hash(std::int64_t key);

// Stands for a type that owns something, as std::string does. Its members are compiled with the
// map, so that sanitizers watch them, and not inlined, so that the map compiles quickly.
class Owning {
 public:
  static constexpr std::int64_t moved_from = -7'777'777'777'777'777'777;

  [[gnu::noinline]] Owning() : Owning((before_copy(), 0)) {}
  [[gnu::noinline]] explicit Owning(std::int64_t number) noexcept
      : number_(number), ticket_(begin_life(this)) {}
  [[gnu::noinline]] Owning(const Owning& other) : Owning((before_copy(), other.number())) {}
  [[gnu::noinline]] Owning(Owning&& other) noexcept : Owning(other.take()) {}
  [[gnu::noinline]] ~Owning() { end_life(this, ticket_); }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns a number to itself.
  [[gnu::noinline]] Owning& operator=(const Owning& other) {
    check_life(this, ticket_);
    before_copy();
    number_ = other.number();
    return *this;
  }
  // Moving an element onto itself loses its contents, as it does a std::vector's.
  [[gnu::noinline]] Owning& operator=(Owning&& other) noexcept {
    check_life(this, ticket_);
    number_ = other.take();
    other.number_ = moved_from;
    return *this;
  }

  [[gnu::noinline]] std::int64_t number() const noexcept {
    check_life(this, ticket_);
    return number_;
  }

  [[gnu::noinline]] friend bool operator==(const Owning& left, const Owning& right) {
    before_comparison();
    return left.number() == right.number();
  }
  friend std::strong_ordering operator<=>(const Owning& left, const Owning& right) {
    before_comparison();
    return left.number() <=> right.number();
  }

 private:
  std::int64_t take() noexcept {
    before_move();
    const std::int64_t taken = number();
    number_ = moved_from;
    return taken;
  }

  std::int64_t number_;
  std::uint32_t ticket_;
};

struct MoveOnly : Owning {
  using Owning::Owning;
  MoveOnly() = default;
  MoveOnly(MoveOnly&&) = default;
  MoveOnly& operator=(MoveOnly&&) = default;
};

struct CopyOnly : Owning {
  using Owning::Owning;
  CopyOnly() = default;
  CopyOnly(const CopyOnly&) = default;
  CopyOnly& operator=(const CopyOnly&) = default;
};

// A move that fails leaves its source as it was.
// NOLINTBEGIN(performance-noexcept-move-constructor)
struct ThrowingMove : Owning {
  using Owning::Owning;
  ThrowingMove() = default;
  ThrowingMove(const ThrowingMove&) = default;
  ThrowingMove& operator=(const ThrowingMove&) = default;
  ThrowingMove(ThrowingMove&& other) : Owning((before_copy(), static_cast<Owning&&>(other))) {}
  ThrowingMove& operator=(ThrowingMove&& other) {
    before_copy();
    Owning::operator=(static_cast<Owning&&>(other));
    return *this;
  }
};
// NOLINTEND(performance-noexcept-move-constructor)

// Its number stands at both ends, so that a copy of a part of it shows. ASan aligns many blocks to
// 64 bytes unasked, which would hide a table that ignores a smaller alignment than this.
struct alignas(128) Large {
  Large() = default;
  explicit Large(std::int64_t number) : front(number), back(number) {}
  std::int64_t number() const { return front == back ? front : -7'777'777'777'777'777'776; }
  friend bool operator==(const Large& left, const Large& right) {
    return left.number() == right.number();
  }
  friend std::strong_ordering operator<=>(const Large& left, const Large& right) {
    return left.number() <=> right.number();
  }

  std::int64_t front = 0;
  std::int64_t middle[14] = {};
  std::int64_t back = 0;
};

// A key of another type, for transparent lookup. No element can be made from it.
struct KeyView {
  std::int64_t number;
};

inline std::int64_t number_of(std::int64_t number) { return number; }
inline std::int64_t number_of(const Owning& element) { return element.number(); }
inline std::int64_t number_of(const Large& element) { return element.number(); }
inline std::int64_t number_of(const std::string& text) { return number_of_text(text); }

// As Values, for these types.
template <class T>
struct ElementValues {
  static T make(std::int64_t number) {
    if constexpr (std::is_same_v<T, std::string>) {
      return text_of(number);
    } else {
      return T(number);
    }
  }
  static std::int64_t number(const T& element) { return number_of(element); }
};

struct ElementHash {
  std::size_t operator()(const Owning& key) const { return own_hash(key.number()); }
  std::size_t operator()(const Large& key) const { return own_hash(key.number()); }
};

}  // namespace tablefuzz::detail

template <>
struct std::hash<tablefuzz::detail::Owning> : tablefuzz::detail::ElementHash {};
template <>
struct std::hash<tablefuzz::detail::MoveOnly> : tablefuzz::detail::ElementHash {};
template <>
struct std::hash<tablefuzz::detail::CopyOnly> : tablefuzz::detail::ElementHash {};
template <>
struct std::hash<tablefuzz::detail::ThrowingMove> : tablefuzz::detail::ElementHash {};
template <>
struct std::hash<tablefuzz::detail::Large> : tablefuzz::detail::ElementHash {};
