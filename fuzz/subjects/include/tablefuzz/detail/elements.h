// The keys and values that a map template is run on, other than plain integers.
#pragma once

#include <compare>
#include <cstdint>
#include <typeindex>  // the lightest header that declares std::hash

#include "tablefuzz/subject/environment.h"

namespace tablefuzz::detail {

// The register of live elements. It is kept apart from them, so that an element that was never
// built, is destroyed, or was relocated by memcpy cannot vouch for itself.
namespace lifetimes {
using Ticket = std::uint32_t;
Ticket begin(const void* element) noexcept;
void check(const void* element, Ticket ticket) noexcept;
void end(const void* element, Ticket ticket) noexcept;
// Drops the elements of earlier runs.
void forget() noexcept;
}  // namespace lifetimes

// Counts one piece of work, and throws InjectedFailure if the script fails it.
void may_fail(Fault fault);
void count_move() noexcept;
// The script's hash, for a table that takes no hasher.
std::size_t own_hash(std::int64_t key);

// Stands for a type that owns something, as std::string does. Its members are compiled with the
// map, so that sanitizers watch them, and not inlined, so that the map compiles quickly.
class Owning {
 public:
  static constexpr std::int64_t moved_from = -7'777'777'777'777'777'777;

  [[gnu::noinline]] Owning() : Owning(fallibly(0)) {}
  [[gnu::noinline]] explicit Owning(std::int64_t number) noexcept
      : number_(number), ticket_(lifetimes::begin(this)) {}
  [[gnu::noinline]] Owning(const Owning& other) : Owning(fallibly(other.number())) {}
  [[gnu::noinline]] Owning(Owning&& other) noexcept : Owning(other.take()) {}
  [[gnu::noinline]] ~Owning() { lifetimes::end(this, ticket_); }

  // NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it assigns a number to itself.
  [[gnu::noinline]] Owning& operator=(const Owning& other) {
    lifetimes::check(this, ticket_);
    number_ = fallibly(other.number());
    return *this;
  }
  // Moving an element onto itself loses its contents, as it does a std::vector's.
  [[gnu::noinline]] Owning& operator=(Owning&& other) noexcept {
    lifetimes::check(this, ticket_);
    number_ = other.take();
    other.number_ = moved_from;
    return *this;
  }

  [[gnu::noinline]] std::int64_t number() const noexcept {
    lifetimes::check(this, ticket_);
    return number_;
  }

  [[gnu::noinline]] friend bool operator==(const Owning& left, const Owning& right) {
    may_fail(Fault::equality);
    return left.number() == right.number();
  }
  friend std::strong_ordering operator<=>(const Owning& left, const Owning& right) {
    may_fail(Fault::equality);
    return left.number() <=> right.number();
  }

 private:
  static std::int64_t fallibly(std::int64_t number) {
    may_fail(Fault::copy);
    return number;
  }
  std::int64_t take() noexcept {
    count_move();
    const std::int64_t taken = number();
    number_ = moved_from;
    return taken;
  }

  std::int64_t number_;
  lifetimes::Ticket ticket_;
};

struct MoveOnly : Owning {
  MoveOnly() = default;
  explicit MoveOnly(std::int64_t number) noexcept : Owning(number) {}
  MoveOnly(MoveOnly&&) = default;
  MoveOnly& operator=(MoveOnly&&) = default;
};

// A key of another type, for transparent lookup. No element can be made from it.
struct KeyView {
  std::int64_t number;
};

inline std::int64_t number_of(std::int64_t number) { return number; }
inline std::int64_t number_of(const Owning& element) { return element.number(); }
inline std::int64_t number_of(KeyView view) { return view.number; }

}  // namespace tablefuzz::detail

template <>
struct std::hash<tablefuzz::detail::Owning> {
  std::size_t operator()(const tablefuzz::detail::Owning& key) const {
    return tablefuzz::detail::own_hash(key.number());
  }
};

template <>
struct std::hash<tablefuzz::detail::MoveOnly> : std::hash<tablefuzz::detail::Owning> {};
