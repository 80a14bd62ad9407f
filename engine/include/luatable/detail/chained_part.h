// Lua 5.1's hash part: a chained scatter table of 2^k nodes.
//
// A node is unused (nil key), cleared (a key and a nil value) or live. Its invariants:
//
//   link-in-range    Every link leads to a node.
//   chain-ends       Following links never leads in a circle.
//   unused-is-blank  An unused node has no value and no successor.
//   free-cursor      No node at or above the free cursor is unused.
//   key-reachable    The search for a live key ends at its node, so no key is there twice.
//   home-is-owned    The live node at a live key's main position is in its own main position.
#pragma once

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "luatable/detail/array_part.h"
#include "luatable/detail/memory.h"
#include "luatable/detail/node.h"
#include "luatable/inspect.h"
#include "luatable/value.h"

namespace luatable::detail {

template <class HashPolicy>
class ChainedPart {
 public:
  using Hash = HashPolicy;
  struct Cursor {
    std::size_t offset = 0;  // In bytes, which spares `seek_after` a division.
  };

  // Lua 5.1's rules, which decide its order: a rehash leaves no slack in either part.
  static constexpr std::size_t max_keys = std::size_t{1} << 26;
  static constexpr Capacity with_headroom(Capacity keys) noexcept { return keys; }
  static constexpr bool keeps_array(std::size_t, std::size_t) noexcept { return false; }
  static_assert(max_keys * sizeof(Node) <= INT32_MAX, "a link must span the largest part");

  static constexpr std::size_t capacity_for(std::size_t keys) noexcept {
    return keys == 0 ? 0 : std::bit_ceil(keys);
  }
  static constexpr std::size_t words(std::size_t capacity) noexcept {
    return words_for(capacity * sizeof(Node));
  }

  explicit ChainedPart(const Hash& hash) noexcept : hash_(hash) {}
  ChainedPart(void* block, std::size_t capacity, const Hash& hash) noexcept : hash_(hash) {
    assert(capacity <= max_keys);
    if (capacity == 0) return;
    nodes_ = static_cast<Node*>(block);
    hash_ = resized(hash, capacity);
    mask_ = static_cast<std::uint32_t>(capacity - 1);
    free_cursor_ = 0;
    clear();
  }
  // A copy of `other` in `block`.
  ChainedPart(void* block, const ChainedPart& other) noexcept : ChainedPart(other) {
    if (capacity() == 0) return;
    nodes_ = static_cast<Node*>(block);
    std::uninitialized_copy_n(other.nodes_, capacity(), nodes_);
  }

  void* block() const noexcept { return nodes_; }
  std::size_t capacity() const noexcept {
    return free_cursor_ == no_block ? 0 : std::size_t{mask_} + 1;
  }
  const Hash& hash() const noexcept { return hash_; }

  // False only if no key is from 1 to `limit`. Cleared keys count, which spares a branch per node.
  bool may_hold_index(std::size_t limit) const noexcept {
    const IndexRange range(limit);
    std::size_t index = 0;
    return std::any_of(nodes_, nodes_ + capacity(),
                       [&](const Node& node) { return range.find(node.key(), index); });
  }

  void clear() noexcept {
    if (capacity() == 0) return;
    std::uninitialized_default_construct_n(nodes_, capacity());
    free_cursor_ = mask_ + 1;
  }

  [[gnu::always_inline]] Value get(Value key) const noexcept {
    const Node* node = find(key);
    return node != nullptr ? node->value() : Value();
  }

  // Returns the old value.
  [[gnu::always_inline]] Value erase(Value key) noexcept {
    Node* node = find(key);
    if (node == nullptr || !node->is_live()) return {};
    const Value old = node->value();
    node->set_value(Value());
    return old;
  }

  // Assigns, and sets `old` if the key was present. False if there is no room for it. As in Lua,
  // assigning nil to an absent key adds it.
  [[gnu::always_inline]] bool exchange(Value key, Value value, Value& old) noexcept {
    Node* home = main_position(key);
    if (Node* node = find(key, home)) {
      old = node->value();
      node->set_value(value);
      return true;
    }
    return free_cursor_ != no_block && add({key, value}, home);
  }

  // The key must be absent, and there must be room.
  [[gnu::always_inline]] void insert(Entry entry) noexcept { add(entry, main_position(entry.key)); }

  // False if the key is neither live nor cleared.
  [[gnu::always_inline]] bool seek_after(Value key, Cursor& cursor) const noexcept {
    const Node* node = find(key);
    if (node == nullptr) return false;
    cursor.offset = index_of(node + 1) * sizeof(Node);
    if (mask_ >= cached_nodes) {
      // The caller will soon ask for this key, whose chain may start anywhere in memory.
      const Node& later = nodes_[(index_of(node) + look_ahead) & mask_];
      if (later.is_live()) __builtin_prefetch(main_position(later.key()));
    }
    return true;
  }

  [[gnu::always_inline]] bool next(Cursor& cursor, Entry& met) const noexcept {
    while (cursor.offset <= std::size_t{mask_} * sizeof(Node)) {
      const auto* node =
          reinterpret_cast<const Node*>(reinterpret_cast<const char*>(nodes_) + cursor.offset);
      cursor.offset += sizeof(Node);
      if (node->is_live()) {
        met = node->entry();
        return true;
      }
    }
    return false;
  }

  // Visits the live entries in the order that a rehash moves them.
  template <class Visit>
  [[gnu::always_inline]] void for_each(Visit visit) const {
    for (std::size_t index = capacity(); index-- > 0;) {
      if (nodes_[index].is_live()) visit(nodes_[index].entry());
    }
  }

  SlotView slot(std::size_t index) const noexcept {
    Node& node = nodes_[index];
    SlotView view{SlotView::State::unused, node.entry(), std::nullopt, std::nullopt};
    if (node.link() != 0) view.next = index_of(node.next());
    if (node.is_live()) {
      view.state = SlotView::State::live;
      view.home = index_of(main_position(node.key()));
    } else if (!node.is_unused()) {
      view.state = SlotView::State::cleared;
    }
    return view;
  }

  std::size_t probe_length(Value key) const noexcept {
    std::size_t length = 1;
    for (Node* node = main_position(key); node->key() != key && node->link() != 0;
         node = node->next()) {
      ++length;
    }
    return length;
  }

  std::optional<Violation> audit() const noexcept {
    if (const auto violation = audit_links()) return violation;
    for (std::size_t index = 0; index < capacity(); ++index) {
      const Node* node = &nodes_[index];
      const bool blank = !node->is_live() && node->link() == 0;
      if (node->is_unused() && !blank) return Violation{"unused-is-blank", index};
      if (node->is_unused() && index >= free_cursor_) return Violation{"free-cursor", index};
      if (!node->is_live()) continue;
      const Value key = node->key();
      Node* home = main_position(key);
      const bool has_twin = key.is_zero() && find(other_zero(key)) != node;
      if (find(key, home) != node || has_twin) return Violation{"key-reachable", index};
      const bool owned = !home->is_live() || main_position(home->key()) == home;
      if (!owned) return Violation{"home-is-owned", index};
    }
    return std::nullopt;
  }

 private:
  // What an empty part searches, so that a search needs no test for emptiness. Never written.
  static constexpr Node empty_node{};
  static constexpr std::uint32_t cached_nodes = 1 << 16;
  static constexpr std::size_t look_ahead = 16;  // In nodes.
  static constexpr std::uint32_t no_block = UINT32_MAX;

  static Value other_zero(Value zero) noexcept {
    return Value::number(zero.bits() == 0 ? -0.0 : 0.0);
  }

  std::size_t index_of(const Node* node) const noexcept {
    return static_cast<std::size_t>(node - nodes_);
  }
  [[gnu::always_inline]] Node* main_position(Value key) const noexcept {
    return nodes_ + (hash_(key) & mask_);
  }

  // The live or cleared node of `key`. A nil key may find an unused node.
  [[gnu::always_inline]] Node* find(Value key) const noexcept {
    return find(key, main_position(key));
  }
  [[gnu::always_inline]] Node* find(Value key, Node* home) const noexcept {
    if (Node* node = find_bits(key, home)) return node;
    if (key.is_zero()) [[unlikely]]
      return find_bits(other_zero(key), main_position(other_zero(key)));
    return nullptr;
  }

  [[gnu::always_inline]] Node* find_bits(Value key, Node* node) const noexcept {
    // Where a key stands in a short chain is a coin toss, so the first hops take no branch.
    // Beyond the caches, a wrong guess costs less than waiting for each node in turn.
    if (mask_ < cached_nodes) node = node->toward(key)->toward(key);
    while (!node->holds(key)) {
      if (node->link() == 0) [[likely]]
        return nullptr;
      node = node->next();
    }
    return node;
  }

  // How many of the next three nodes the free cursor must pass. Whether a node is used is a coin
  // toss, so they are counted without a branch.
  [[gnu::always_inline]] std::uint32_t used_below_cursor() const noexcept {
    constexpr std::uint32_t window = 3;
    if (free_cursor_ < window) return 0;
    const Node* node = nodes_ + free_cursor_;
    std::uint32_t count = 0;
    std::uint32_t all_used = 1;
    for (std::uint32_t step = 0; step < window; ++step) {
      all_used &= (--node)->is_unused() ? 0 : 1;
      count += all_used;
    }
    return count;
  }

  [[gnu::always_inline]] bool add(Entry entry, Node* home) noexcept {
    if (!home->is_live()) {
      home->set_entry(entry);
      return true;
    }
    std::uint32_t cursor = free_cursor_ - used_below_cursor();
    do {
      if (cursor == 0) return false;
    } while (!nodes_[--cursor].is_unused());
    free_cursor_ = cursor;

    Node* free = nodes_ + cursor;
    free->link_to(home->link() == 0 ? free : home->next());
    Node* previous = main_position(home->key());
    if (previous == home) {
      free->set_entry(entry);
    } else {
      // The occupant is only a guest here, and moves out of the newcomer's way.
      while (previous->next() != home) previous = previous->next();
      free->set_entry(home->entry());
      home->set_entry(entry);
      home->link_to(home);
    }
    previous->link_to(free);
    return true;
  }

  std::optional<Violation> audit_links() const noexcept {
    for (std::size_t index = 0; index < capacity(); ++index) {
      const std::size_t target =
          index * sizeof(Node) + static_cast<std::size_t>(nodes_[index].link());
      const bool in_range = target % sizeof(Node) == 0 && target / sizeof(Node) <= mask_;
      if (!in_range) return Violation{"link-in-range", index};
    }
    for (std::size_t index = 0; index < capacity(); ++index) {
      std::size_t hops = 0;
      for (Node* node = &nodes_[index]; node->link() != 0; node = node->next()) {
        if (++hops > mask_) return Violation{"chain-ends", index};
      }
    }
    return std::nullopt;
  }

  Node* nodes_ = const_cast<Node*>(&empty_node);
  [[no_unique_address]] Hash hash_;
  std::uint32_t mask_ = 0;
  std::uint32_t free_cursor_ = no_block;
};

}  // namespace luatable::detail
