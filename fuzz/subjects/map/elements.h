// The types of keys and values that tablefuzz gives a map template, besides integers and strings.
// Each holds one number.
//
// Reproducers hold a copy of this whole file, so it includes only standard headers. They define for
// themselves the functions that are only declared here.
#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace tablefuzz::detail {

// These keep a register of the addresses of live elements. It shows the use of an element that was
// never constructed, is destroyed, or was moved by memcpy. A ticket is an index into the register.
std::uint32_t begin_life(const void* element) noexcept;
void check_life(const void* element, std::uint32_t ticket) noexcept;
void end_life(const void* element, std::uint32_t ticket) noexcept;
// Empties the register, for a new run.
void forget_lives() noexcept;

// Each counts one unit of work for the cost rules. The first two throw if the script says so.
void before_copy();
void before_comparison();
void before_move() noexcept;
// Whether the script has `elements copy-only`.
bool move_is_copy() noexcept;
// The script's hash, for a table that takes no hasher.
std::size_t own_hash(std::int64_t key);
// The number that a string key stands for.
std::int64_t number_of_text(std::string_view text, char nul);

// For a map that is re-entrant. When an element gives up this number, as it is destroyed or
// assigned to, it calls release_watched(). That erases another key of the map, and ends the watch.
inline constexpr std::int64_t nothing_watched = -7'777'777'777'777'777'775;
inline std::int64_t watched_number = nothing_watched;
void release_watched() noexcept;

// Behaves as a type that owns a resource, such as std::string. Its members are compiled with the
// map, so that sanitizers watch them, and not inlined, so that the map compiles quickly.
class Owning {
 public:
  static constexpr std::int64_t moved_from = -7'777'777'777'777'777'777;

  [[gnu::noinline]] Owning() : Owning((before_copy(), 0)) {}
  [[gnu::noinline]] explicit Owning(std::int64_t number) noexcept
      : number_(number), ticket_(begin_life(this)) {}
  [[gnu::noinline]] Owning(const Owning& other) : Owning((before_copy(), other.number())) {}
  [[gnu::noinline]] Owning(Owning&& other) noexcept : Owning(other.take()) {}
  [[gnu::noinline]] ~Owning() {
    if (number_ == watched_number) release_watched();
    end_life(this, ticket_);
  }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns a number to itself.
  [[gnu::noinline]] Owning& operator=(const Owning& other) {
    check_life(this, ticket_);
    before_copy();
    replace(other.number());
    return *this;
  }
  // Moving an element onto itself loses its contents, as it does a std::vector's.
  [[gnu::noinline]] Owning& operator=(Owning&& other) noexcept {
    check_life(this, ticket_);
    replace(other.take());
    if (&other == this) number_ = moved_from;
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

 protected:
  std::int64_t take() noexcept {
    before_move();
    const std::int64_t taken = number();
    number_ = moved_from;
    return taken;
  }

 private:
  // As std::unique_ptr does, it takes the new contents before it releases the old.
  void replace(std::int64_t number) noexcept {
    const std::int64_t old = number_;
    number_ = number;
    if (old == watched_number && old != number) release_watched();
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

// Its moves may throw, and one that does leaves its source as it was. Under move_is_copy() it
// stands for a type that has only a copy constructor. No trait tells the two apart, so a map is
// compiled once for both. NOLINTBEGIN(performance-noexcept-move-constructor)
struct ThrowingMove : Owning {
  using Owning::Owning;
  ThrowingMove() = default;
  ThrowingMove(const ThrowingMove&) = default;
  ThrowingMove& operator=(const ThrowingMove&) = default;
  [[gnu::noinline]] ThrowingMove(ThrowingMove&& other)
      : Owning((before_copy(), move_is_copy() ? other.number() : other.take())) {}
  [[gnu::noinline]] ThrowingMove& operator=(ThrowingMove&& other) {
    if (move_is_copy()) return *this = other;
    before_copy();
    Owning::operator=(static_cast<Owning&&>(other));
    return *this;
  }
};
// NOLINTEND(performance-noexcept-move-constructor)

// Holds its number at both ends, so that a partial copy is detected. ASan aligns many blocks to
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

// The same, for the calls that may make a key of it, as try_emplace may from C++26.
struct KeySource : KeyView {
  operator Owning() const { return Owning(number); }
};

inline std::int64_t number_of(std::int64_t number) { return number; }
inline std::int64_t number_of(const Owning& element) { return element.number(); }
inline std::int64_t number_of(const Large& element) { return element.number(); }
inline std::int64_t number_of(const std::string& text) { return number_of_text(text, '\0'); }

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
struct std::hash<tablefuzz::detail::ThrowingMove> : tablefuzz::detail::ElementHash {};
template <>
struct std::hash<tablefuzz::detail::Large> : tablefuzz::detail::ElementHash {};
