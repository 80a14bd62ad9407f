// The hashers, equalities, comparators and allocators that tablefuzz gives a map template. As with
// elements.h, reproducers hold a copy of this whole file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "tablefuzz/subjects/map/elements.h"

namespace tablefuzz::detail {

// Each functor has one integer of state, its salt, so that a map which loses its functor
// is caught. Tables a and b are given the salts 0 and 1. A default-constructed functor gets this.
int default_salt() noexcept;

std::size_t hash_plain(int salt, std::int64_t key) noexcept;
std::size_t hash_owning(int salt, std::int64_t key);
bool equal_plain(int salt, std::int64_t left, std::int64_t right) noexcept;
bool equal_owning(int salt, std::int64_t left, std::int64_t right);

// Maps choose code paths by `noexcept` and by `is_transparent`, so the Plain and the Owning
// functors differ in both.
template <class Key>
struct PlainHash {
  int salt = default_salt();
  std::size_t operator()(const Key& key) const noexcept { return hash_plain(salt, number_of(key)); }
};

template <class Key>
struct PlainEqual {
  int salt = default_salt();
  bool operator()(const Key& left, const Key& right) const noexcept {
    return equal_plain(salt, number_of(left), number_of(right));
  }
};

template <class Key>
struct OwningHash {
  using is_transparent = void;
  int salt = default_salt();
  std::size_t operator()(const Key& key) const { return hash_owning(salt, number_of(key)); }
  std::size_t operator()(KeyView key) const { return hash_owning(salt, key.number); }
};

template <class Key>
struct OwningEqual {
  using is_transparent = void;
  int salt = default_salt();
  bool operator()(const Key& left, const Key& right) const {
    return equal_owning(salt, number_of(left), number_of(right));
  }
  bool operator()(const Key& left, KeyView right) const {
    return equal_owning(salt, number_of(left), right.number);
  }
  bool operator()(KeyView left, const Key& right) const { return (*this)(right, left); }
};

// The comparator of a sorted map. With the salt of table b it is reversed.
template <class Key>
struct OwningLess {
  using is_transparent = void;
  int salt = default_salt();
  bool operator()(const Key& left, const Key& right) const {
    return precedes(number_of(left), number_of(right));
  }
  bool operator()(const Key& left, KeyView right) const {
    return precedes(number_of(left), right.number);
  }
  bool operator()(KeyView left, const Key& right) const {
    return precedes(left.number, number_of(right));
  }

 private:
  bool precedes(std::int64_t left, std::int64_t right) const {
    before_comparison();
    return salt == 1 ? right < left : left < right;
  }
};

void* allocate_array(std::size_t count, std::size_t size, std::size_t alignment, int arena);
void deallocate_array(void* block, std::size_t count, std::size_t size, int arena) noexcept;

// Allocators compare equal if their `arena` is the same. Propagates is std::true_type or
// std::false_type. It also has the members that allocators had before C++11, for maps that do
// without std::allocator_traits.
template <class T, class Propagates>
struct ArenaAllocator {
  using value_type = T;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = T*;
  using const_pointer = const T*;
  using reference = std::add_lvalue_reference_t<T>;
  using const_reference = std::add_lvalue_reference_t<const T>;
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
  std::size_t max_size() const noexcept { return SIZE_MAX / sizeof(T); }
  // NOLINTEND(bugprone-sizeof-expression)

  template <class U>
  bool operator==(const ArenaAllocator<U, Propagates>& other) const noexcept {
    return arena == other.arena;
  }

  int arena = 0;
};

}  // namespace tablefuzz::detail
