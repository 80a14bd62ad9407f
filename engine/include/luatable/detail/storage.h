// Owns a table's two parts, and is the only place that allocates.
//
// Every change of size plans, then allocates, then commits without throwing, so a failure leaves
// the table as it was. Sizes come only from `plan` and `reserve`, and both refuse a part of more
// than `HashPart::max_keys` keys.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "luatable/detail/array_part.h"
#include "luatable/detail/memory.h"
#include "luatable/detail/sizing.h"
#include "luatable/errors.h"
#include "luatable/inspect.h"

namespace luatable::detail {

template <class HashPart, class UserAllocator>
class Storage {
  using Hash = typename HashPart::Hash;
  using Allocator = typename std::allocator_traits<UserAllocator>::template rebind_alloc<Word>;
  using Traits = std::allocator_traits<Allocator>;

  static constexpr bool copy_takes_allocator =
      Traits::propagate_on_container_copy_assignment::value;
  static constexpr bool move_takes_allocator =
      Traits::propagate_on_container_move_assignment::value;
  static constexpr bool move_always_steals = move_takes_allocator || Traits::is_always_equal::value;

 public:
  Storage(const Hash& policy, const Allocator& source) noexcept : hash(policy), allocator(source) {}
  Storage(const Storage& other)
      : Storage(other, Traits::select_on_container_copy_construction(other.allocator)) {}
  Storage(Storage&& other) noexcept : Storage(other.hash.hash(), other.allocator) {
    swap_parts(other);
  }
  ~Storage() {
    free(array);
    free(hash);
  }

  Storage& operator=(const Storage& other) {
    if (this != &other) {
      Storage copy(other, copy_takes_allocator ? other.allocator : allocator);
      exchange<copy_takes_allocator>(copy);
    }
    return *this;
  }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): unequal allocators force a copy.
  Storage& operator=(Storage&& other) noexcept(move_always_steals) {
    if constexpr (!move_always_steals) {
      if (allocator != other.allocator) {
        Storage copy(other, allocator);
        swap_parts(copy);
        const Storage emptied(std::move(other));
        return *this;
      }
    }
    Storage taken(std::move(other));
    exchange<move_takes_allocator>(taken);
    return *this;
  }
  void swap(Storage& other) noexcept {
    exchange<Traits::propagate_on_container_swap::value>(other);
  }

  std::size_t block_bytes() const noexcept {
    return (ArrayPart::words(array.capacity()) + HashPart::words(hash.capacity())) * sizeof(Word);
  }

  // The sizes that suit the present keys and `pending`, an absent key beyond the array part, or
  // nil. Throws TableOverflow if they leave the hash part too many keys, as even a rehash that adds
  // no key can, by cutting the array part.
  Capacity plan(Value pending) const {
    const std::size_t total = size + (pending.is_nil() ? 0 : 1);
    const bool appending =
        hash.capacity() == 0 && size == array.capacity() && pending == key_of_index(size);
    if (appending && total <= HashPart::max_keys) return {std::bit_ceil(total), 0};

    // With no array part and no key that could start one, there is nothing to count.
    std::size_t index = 0;
    if (array.capacity() == 0 && !IndexRange(2 * total).find(pending, index) &&
        !hash.may_hold_index(2 * total)) {
      return {0, checked(total)};
    }

    KeyCensus census(total, HashPart::max_keys);
    census.add(pending);
    std::size_t in_array = size;
    hash.for_each([&](const Entry& entry) {
      census.add(entry.key);
      --in_array;
    });
    ArrayPlan best = census.best_from(array.capacity(), in_array);
    if (best.capacity == 0) {
      const bool keep = !pending.is_nil() && HashPart::keeps_array(array.capacity(), in_array);
      best = keep ? ArrayPlan{array.capacity(), in_array} : best_below(array.slots());
    }
    return {best.capacity, checked(total - best.keys)};
  }

  // Makes room for an absent key that found none, and adds it. Out of line, to keep `set` small.
  [[gnu::noinline]] void grow_and_insert(Entry entry) {
    const Capacity roomy = HashPart::with_headroom(plan(entry.key));
    rebuild(roomy.array, HashPart::capacity_for(roomy.hash));
    place(entry, array, hash);
    size += entry.value.is_nil() ? 0 : 1;
  }

  void reserve(Capacity wanted) {
    const std::size_t slots = std::max(checked(wanted.array), array.capacity());
    const std::size_t nodes =
        std::max(HashPart::capacity_for(checked(wanted.hash)), hash.capacity());
    if (slots != array.capacity() || nodes != hash.capacity()) rebuild(slots, nodes);
  }

  void shrink_to_fit() {
    const Capacity wanted = plan(Value());
    rebuild(wanted.array, HashPart::capacity_for(wanted.hash));
  }

  ArrayPart array;
  [[no_unique_address]] HashPart hash;
  std::uint32_t size = 0;
  [[no_unique_address]] Allocator allocator;

 private:
  Storage(const Storage& other, const Allocator& source) : Storage(other.hash.hash(), source) {
    Block array_block(allocator, ArrayPart::words(other.array.capacity()));
    Block hash_block(allocator, HashPart::words(other.hash.capacity()));
    array = ArrayPart(array_block.release(), other.array.capacity(), other.array.slots());
    hash = HashPart(hash_block.release(), other.hash);
    size = other.size;
  }

  static std::size_t checked(std::size_t keys) {
    if (keys > HashPart::max_keys) throw TableOverflow();
    return keys;
  }

  // The whole of a rebuild for a list, which has no hash part before or after.
  void resize_array(std::size_t capacity) {
    const ArrayPart old_array = array;
    if (capacity == old_array.capacity()) return;
    Block block(allocator, ArrayPart::words(capacity));
    array = ArrayPart(block.release(), capacity, old_array.slots());
    free(old_array);
  }

  void rebuild(std::size_t array_capacity, std::size_t hash_capacity) {
    if (hash_capacity == 0 && hash.capacity() == 0) return resize_array(array_capacity);
    const ArrayPart old_array = array;
    const HashPart old_hash = hash;
    const bool array_changes = array_capacity != old_array.capacity();
    Block array_block(allocator, array_changes ? ArrayPart::words(array_capacity) : 0);
    Block hash_block(allocator, HashPart::words(hash_capacity));

    if (array_changes) array = ArrayPart(array_block.release(), array_capacity, old_array.slots());
    // Locals, which the compiler can keep in registers while it writes to the blocks.
    const ArrayPart new_array = array;
    HashPart new_hash(hash_block.release(), hash_capacity, old_hash.hash());
    // Lua's order: the tail cut from the array, then the old hash part.
    for (std::size_t index = array_capacity; index < old_array.capacity(); ++index) {
      if (!old_array[index].is_nil()) new_hash.insert({key_of_index(index), old_array[index]});
    }
    if (array_changes || !insert_in_batches(old_hash, new_hash)) {
      old_hash.for_each([&](Entry entry)
                            __attribute__((always_inline)) { place(entry, new_array, new_hash); });
    }
    hash = new_hash;
    if (array_changes) free(old_array);
    free(old_hash);
  }

  // False if the hash part has no such way, or is too small to gain by it.
  [[gnu::always_inline]] static bool insert_in_batches(const HashPart& from,
                                                       HashPart& to) noexcept {
    if constexpr (requires { to.insert_all(from); }) {
      if (!to.is_large()) return false;
      // The call is given copies, so that the caller's parts can stay in registers.
      HashPart filled = to;
      filled.insert_all(HashPart(from));
      to = filled;
      return true;
    }
    return false;
  }

  [[gnu::always_inline]] static void place(Entry entry, const ArrayPart& slots,
                                           HashPart& hashed) noexcept {
    if (std::size_t index = 0; slots.find(entry.key, index)) {
      slots[index] = entry.value;
    } else {
      hashed.insert(entry);
    }
  }

  template <class Part>
  void free(const Part& part) noexcept {
    Block<Allocator>::free(allocator, part.block(), Part::words(part.capacity()));
  }

  void swap_parts(Storage& other) noexcept {
    std::swap(array, other.array);
    std::swap(hash, other.hash);
    std::swap(size, other.size);
  }
  template <bool with_allocator>
  void exchange(Storage& other) noexcept {
    swap_parts(other);
    if constexpr (with_allocator) std::swap(allocator, other.allocator);
  }
};

}  // namespace luatable::detail
