// The two ways in which a slot of RobinMap holds its entry.
#pragma once

#include <algorithm>
#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

#include "fault.h"

namespace faults {

template <class Item>
struct InlineCell {
  // NOLINTBEGIN(modernize-use-equals-default): the map alone builds and destroys the item.
  InlineCell() {}
  ~InlineCell() {}
  // NOLINTEND(modernize-use-equals-default)

  Item& get() { return item; }
  template <class... Arguments>
  void build(Arguments&&... arguments) {
    new (&item) Item(std::forward<Arguments>(arguments)...);
  }
  void destroy() { item.~Item(); }
  void take(InlineCell& from) {
    build(std::move_if_noexcept(from.item));
    if (std::is_nothrow_move_constructible_v<Item> || !planted(Fault::copied_entry_not_destroyed))
      from.destroy();
  }

  union {
    Item item;
  };
};

// The entry is on the heap, after a header.
template <class Item>
struct BoxedCell {
  static constexpr std::size_t alignment = std::max(alignof(Item), alignof(std::max_align_t));
  static std::size_t header() {
    return planted(Fault::box_ignores_alignment) ? alignof(std::max_align_t) : alignment;
  }

  Item& get() { return *std::launder(reinterpret_cast<Item*>(box + header())); }
  template <class... Arguments>
  void build(Arguments&&... arguments) {
    box = static_cast<char*>(operator new (header() + sizeof(Item), std::align_val_t{alignment}));
    new (box + header()) Item(std::forward<Arguments>(arguments)...);
  }
  void destroy() {
    get().~Item();
    operator delete (box, std::align_val_t{alignment});
  }
  void take(BoxedCell& from) { box = from.box; }

  char* box = nullptr;
};

// Entries are moved at each insertion and erasure, so large ones stay out of the slots.
template <class Item>
using Cell =
    std::conditional_t<sizeof(Item) <= 6 * sizeof(void*), InlineCell<Item>, BoxedCell<Item>>;

}  // namespace faults
