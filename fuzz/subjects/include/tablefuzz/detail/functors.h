// The hashers, equalities and allocators that a map template is given.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tablefuzz/detail/elements.h"

namespace tablefuzz::detail {

// Which keys are equal: the same ones, those alike under the script's modulus, or under the next.
enum class Classes : std::uint8_t { exact, script, script_plus_one };
std::uint32_t modulus_of(Classes classes) noexcept;

// The state of a hasher. An equality has the same, and reads only `classes`.
struct Tuning {
  std::uint8_t salt = 0;
  Classes classes = Classes::script;
  friend bool operator==(Tuning, Tuning) = default;
};

// What default-constructed functors get in this thread's run: the script's tuning where the map
// cannot be handed both functors, and otherwise one that no table was given.
Tuning default_tuning() noexcept;

std::size_t hash_plain(Tuning tuning, std::int64_t key) noexcept;
std::size_t hash_owning(Tuning tuning, std::int64_t key);
bool equal_plain(Tuning tuning, std::int64_t left, std::int64_t right) noexcept;
bool equal_owning(Tuning tuning, std::int64_t left, std::int64_t right);

// Maps choose code paths by `noexcept` and by `is_transparent`, so the two kinds differ in both.
struct PlainHash {
  Tuning tuning = default_tuning();
  std::size_t operator()(std::int64_t key) const noexcept { return hash_plain(tuning, key); }
};

struct PlainEqual {
  Tuning tuning = default_tuning();
  bool operator()(std::int64_t left, std::int64_t right) const noexcept {
    return equal_plain(tuning, left, right);
  }
};

struct OwningHash {
  using is_transparent = void;
  Tuning tuning = default_tuning();
  std::size_t operator()(const Owning& key) const { return hash_owning(tuning, key.number()); }
  std::size_t operator()(KeyView key) const { return hash_owning(tuning, key.number); }
};

struct OwningEqual {
  using is_transparent = void;
  Tuning tuning = default_tuning();
  bool operator()(const Owning& left, const Owning& right) const {
    return equal_owning(tuning, left.number(), right.number());
  }
  bool operator()(const Owning& left, KeyView right) const {
    return equal_owning(tuning, left.number(), right.number);
  }
  bool operator()(KeyView left, const Owning& right) const { return (*this)(right, left); }
};

void* allocate_array(std::size_t count, std::size_t size, std::size_t alignment, int arena);
void deallocate_array(void* block, std::size_t count, std::size_t size, int arena) noexcept;

// Propagates is std::true_type or std::false_type.
template <class T, class Propagates>
struct ArenaAllocator {
  using value_type = T;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using propagate_on_container_copy_assignment = Propagates;
  using propagate_on_container_move_assignment = Propagates;
  using propagate_on_container_swap = Propagates;
  template <class U>
  struct rebind {
    using other = ArenaAllocator<U, Propagates>;
  };

  ArenaAllocator() = default;
  explicit ArenaAllocator(int which) noexcept : arena(which) {}
  template <class U>
  ArenaAllocator(const ArenaAllocator<U, Propagates>& other) noexcept : arena(other.arena) {}

  // NOLINTBEGIN(bugprone-sizeof-expression): a table allocates arrays of pointers too.
  T* allocate(std::size_t count) {
    return static_cast<T*>(allocate_array(count, sizeof(T), alignof(T), arena));
  }
  void deallocate(T* block, std::size_t count) noexcept {
    deallocate_array(const_cast<std::remove_cv_t<T>*>(block), count, sizeof(T), arena);
  }
  // NOLINTEND(bugprone-sizeof-expression)

  template <class U>
  bool operator==(const ArenaAllocator<U, Propagates>& other) const noexcept {
    return arena == other.arena;
  }

  int arena = 0;
};

// The types of one flavour.
template <Elements kind, bool set>
struct Types {
  static constexpr Elements elements = kind;
  static constexpr bool is_set = set;
  static constexpr bool plain = kind == Elements::plain;
  static constexpr bool copyable = kind != Elements::move_only;

  using Value =
      std::conditional_t<plain, std::int64_t, std::conditional_t<copyable, Owning, MoveOnly>>;
  using Key = std::conditional_t<plain || set, Value, Owning>;
  using Hash = std::conditional_t<plain, PlainHash, OwningHash>;
  using Equal = std::conditional_t<plain, PlainEqual, OwningEqual>;
  template <class T>
  using Allocator = ArenaAllocator<T, std::bool_constant<plain>>;
};

}  // namespace tablefuzz::detail
