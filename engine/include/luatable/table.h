// The interface that Lua51Table and FlatTable share: a map from Value to Value in which the keys 1
// to n live in an array part and the rest in a hash part. Besides those of its hash part, a table
// has these invariants:
//
//   key-is-valid      No key is nil or NaN.
//   key-in-one-part   No key in the hash part is within the range of the array part.
//   size-is-counted   `size` is the number of values that are not nil.
//
// A call that throws leaves the table as it was. Const calls write nothing, so any number of
// threads may make them at once.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <optional>
#include <span>
#include <type_traits>
#include <utility>

#include "luatable/detail/border.h"
#include "luatable/detail/storage.h"
#include "luatable/errors.h"
#include "luatable/inspect.h"
#include "luatable/value.h"

namespace luatable {

// Name it through lua51_table.h or flat_table.h: the hash parts are not public.
template <class HashPart, class Allocator>
class Table {
 public:
  using hasher = typename HashPart::Hash;
  using allocator_type = Allocator;

  static_assert(std::is_nothrow_invocable_r_v<std::uint64_t, const hasher&, Value>,
                "a hash policy must be noexcept, since a rehash cannot stop halfway");

  // The most keys that either part holds.
  static constexpr std::size_t max_part_size = HashPart::max_keys;

  // A place in a traversal, at first before the first entry.
  class Cursor {
    friend Table;

    static constexpr std::size_t past_array = SIZE_MAX;

    std::size_t index_ = 0;
    typename HashPart::Cursor hashed_;
  };

  // Holds a copy of its entry, as it was when the iterator reached it.
  class Iterator {
   public:
    using iterator_category = std::input_iterator_tag;
    using value_type = Entry;
    using difference_type = std::ptrdiff_t;
    using pointer = const Entry*;
    using reference = const Entry&;

    Iterator() noexcept = default;

    const Entry& operator*() const noexcept { return entry_; }
    const Entry* operator->() const noexcept { return &entry_; }
    [[gnu::always_inline]] Iterator& operator++() noexcept {
      at_end_ = !table_->advance(cursor_, entry_);
      return *this;
    }
    Iterator operator++(int) noexcept {
      const Iterator before = *this;
      ++*this;
      return before;
    }
    bool operator==(const Iterator& other) const noexcept {
      return at_end_ == other.at_end_ && (at_end_ || entry_.key == other.entry_.key);
    }

   private:
    friend Table;
    [[gnu::always_inline]] explicit Iterator(const Table& table) noexcept : table_(&table) {
      ++*this;
    }

    const Table* table_ = nullptr;
    Cursor cursor_;
    Entry entry_;
    bool at_end_ = true;
  };

  // An empty table allocates nothing.
  Table() : Table(hasher()) {}
  explicit Table(const Allocator& allocator) : Table(hasher(), allocator) {}
  explicit Table(const hasher& hash, const Allocator& allocator = Allocator()) noexcept
      : storage_(hash, allocator) {}
  // Presized, as by `lua_createtable`.
  explicit Table(Capacity capacity, const hasher& hash = hasher(),
                 const Allocator& allocator = Allocator())
      : Table(hash, allocator) {
    reserve(capacity);
  }

  // A copy has the same capacities and order. A table that was moved from is empty. Allocators
  // propagate as they do in the standard containers.
  void swap(Table& other) noexcept { storage_.swap(other.storage_); }
  friend void swap(Table& left, Table& right) noexcept { left.swap(right); }

  // Nil if `key` is absent, as nil and NaN always are.
  [[gnu::always_inline]] Value get(Value key) const noexcept {
    if (std::size_t index = 0; array().find(key, index)) return array()[index];
    return hashed().get(key);
  }
  // `get(Value::integer(key))`, as `lua_rawgeti` is: quicker, since the array part wants an
  // integer.
  [[gnu::always_inline]] Value get_integer(std::int64_t key) const noexcept {
    const std::size_t index = static_cast<std::size_t>(key) - 1;
    if (index < array_capacity()) [[likely]]
      return array()[index];
    return hashed().get(Value::integer(key));
  }
  bool contains(Value key) const noexcept { return !get(key).is_nil(); }

  // A nil value removes the key. Throws InvalidKey for a nil or NaN key.
  [[gnu::always_inline]] void set(Value key, Value value) {
    if (std::size_t index = 0; array().find(key, index)) {
      return count_change(std::exchange(array()[index], value), value);
    }
    if (key.is_nil() || key.is_nan()) [[unlikely]]
      refuse(key);
    if (Value old; storage_.hash.exchange(key, value, old)) [[likely]]
      return count_change(old, value);
    storage_.grow_and_insert({key, value});
  }

  // Whether `key` was present. Never allocates or moves another entry.
  [[gnu::always_inline]] bool erase(Value key) noexcept {
    std::size_t index = 0;
    const Value old = array().find(key, index) ? std::exchange(array()[index], Value())
                                               : storage_.hash.erase(key);
    count_change(old, Value());
    return !old.is_nil();
  }

  // Removes every entry and keeps the memory.
  void clear() noexcept {
    std::fill_n(array().slots().data(), array_capacity(), Value());
    storage_.hash.clear();
    storage_.size = 0;
  }

  // Grows either part to at least this size. A later rehash sizes both by their contents again.
  void reserve(Capacity capacity) { storage_.reserve(capacity); }
  // Rehashes now, which also forgets cleared keys. Like any rehash, it can throw TableOverflow.
  void shrink_to_fit() { storage_.shrink_to_fit(); }

  std::size_t size() const noexcept { return storage_.size; }
  bool empty() const noexcept { return size() == 0; }

  // Lua's `#`: an n such that n is 0 or present, and n + 1 is absent.
  std::size_t length() const noexcept {
    return detail::find_border(array_capacity(), [this](std::size_t key) {
      return !get_integer(static_cast<std::int64_t>(key)).is_nil();
    });
  }

  // A traversal meets each entry once, even while present keys are overwritten or erased. After
  // any other change it is still safe to go on, but may repeat or miss entries.

  // The entry after `key`, or the first for nil. Throws InvalidNextKey unless `key` is present,
  // within the array part, or cleared and still remembered.
  [[gnu::always_inline]] std::optional<Entry> next(Value key) const {
    Cursor cursor = cursor_after(key);
    return next(cursor);
  }
  // The faster way, since it need not look a key up.
  [[gnu::always_inline]] std::optional<Entry> next(Cursor& cursor) const noexcept {
    Entry entry;
    if (!advance(cursor, entry)) return std::nullopt;
    return entry;
  }
  // Where `next(key)` starts from.
  [[gnu::always_inline]] Cursor cursor_after(Value key) const {
    Cursor cursor;
    if (std::size_t index = 0; array().find(key, index)) {
      cursor.index_ = index + 1;
    } else if (!key.is_nil()) {
      if (!hashed().seek_after(key, cursor.hashed_)) [[unlikely]]
        refuse_next();
      cursor.index_ = Cursor::past_array;
    }
    return cursor;
  }
  [[gnu::always_inline]] Iterator begin() const noexcept { return Iterator(*this); }
  Iterator end() const noexcept { return {}; }

  hasher hash_function() const noexcept { return hashed().hash(); }
  Allocator get_allocator() const noexcept { return Allocator(storage_.allocator); }

  // Slots in each part.
  std::size_t array_capacity() const noexcept { return array().capacity(); }
  std::size_t hash_capacity() const noexcept { return hashed().capacity(); }
  // This object and all that it has allocated. Strings belong to their pool.
  std::size_t bytes() const noexcept { return sizeof(Table) + storage_.block_bytes(); }

  // The values of the keys 1 to `array_capacity`.
  std::span<const Value> array_slots() const noexcept { return array().slots(); }
  SlotView hash_slot(std::size_t index) const noexcept {
    assert(index < hash_capacity());
    return hashed().slot(index);
  }
  // How many nodes or groups a search for `key` reads; 0 within the array part.
  std::size_t probe_length(Value key) const noexcept {
    std::size_t index = 0;
    return array().find(key, index) ? 0 : hashed().probe_length(key);
  }

  // Visits every value and every remembered key, nil among them: what a collector must keep.
  template <class Visit>
  void for_each_reference(Visit visit) const {
    for (const Value value : array_slots()) visit(value);
    for (std::size_t index = 0; index < hash_capacity(); ++index) {
      const Entry entry = hash_slot(index).entry;
      visit(entry.key);
      visit(entry.value);
    }
  }

  // The first broken invariant, if any.
  std::optional<Violation> audit() const noexcept {
    std::size_t counted = detail::count_present(array_slots());
    for (std::size_t slot = 0; slot < hash_capacity(); ++slot) {
      const SlotView view = hash_slot(slot);
      if (view.state != SlotView::State::live) continue;
      ++counted;
      const Value key = view.entry.key;
      if (key.is_nil() || key.is_nan()) return Violation{"key-is-valid", slot};
      if (std::size_t index = 0; array().find(key, index))
        return Violation{"key-in-one-part", slot};
    }
    if (counted != size()) return Violation{"size-is-counted"};
    return hashed().audit();
  }

 private:
  const detail::ArrayPart& array() const noexcept { return storage_.array; }
  const HashPart& hashed() const noexcept { return storage_.hash; }

  [[noreturn]] static void refuse(Value key) {
    throw InvalidKey(key.is_nil() ? "table index is nil" : "table index is NaN");
  }

  [[noreturn]] static void refuse_next() { throw InvalidNextKey(); }

  void count_change(Value old, Value value) noexcept {
    storage_.size += static_cast<int>(old.is_nil()) - static_cast<int>(value.is_nil());
  }

  [[gnu::always_inline]] bool advance(Cursor& cursor, Entry& entry) const noexcept {
    if (cursor.index_ != Cursor::past_array) {
      for (std::size_t index = cursor.index_; index < array_capacity(); ++index) {
        if (array()[index].is_nil()) continue;
        cursor.index_ = index + 1;
        entry = {detail::key_of_index(index), array()[index]};
        return true;
      }
      cursor.index_ = Cursor::past_array;
    }
    return hashed().next(cursor.hashed_, entry);
  }

  detail::Storage<HashPart, Allocator> storage_;
};

}  // namespace luatable
