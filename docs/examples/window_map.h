// A sorted map that drops its lowest keys cheaply, for docs/own-properties.md.
// -DWINDOW_BUG=1 and -DWINDOW_BUG=2 each plant a bug that no standard member shows.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#ifndef WINDOW_BUG
#define WINDOW_BUG 0
#endif

namespace my {

template <class Key, class Value>
class window_map {
 public:
  using value_type = std::pair<Key, Value>;
  using iterator = typename std::vector<value_type>::iterator;

  window_map() = default;
  window_map(const window_map&) = default;
  window_map(window_map&& other) noexcept { *this = std::move(other); }
  window_map& operator=(const window_map&) = default;
  window_map& operator=(window_map&& other) noexcept {
    slots_ = std::exchange(other.slots_, {});
    dead_ = std::exchange(other.dead_, 0);
    return *this;
  }

  iterator begin() { return slots_.begin() + dead_; }
  iterator end() { return slots_.end(); }
  std::size_t size() const { return slots_.size() - dead_; }

  iterator find(const Key& key) {
    const auto found = first_from(key);
    return found != end() && found->first == key ? found : end();
  }

  std::pair<iterator, bool> insert(const value_type& entry) {
    if (const auto found = find(entry.first); found != end()) return {found, false};
    return {slots_.insert(first_from(entry.first), entry), true};
  }

  std::size_t erase(const Key& key) {
    const auto found = find(key);
    if (found == end()) return 0;
    slots_.erase(found);
    if (WINDOW_BUG != 2) compact();
    return 1;
  }

  // The erased entries stay where they are, until they outnumber the others.
  std::size_t erase_below(const Key& key) {
    const bool takes_one_more = WINDOW_BUG == 1 && find(key) != end();
    const std::ptrdiff_t erased = first_from(key) - begin() + (takes_one_more ? 1 : 0);
    dead_ += erased;
    compact();
    return erased;
  }

  std::size_t dead_slots() const { return dead_; }

 private:
  iterator first_from(const Key& key) {
    return std::partition_point(begin(), end(),
                                [&key](const value_type& entry) { return entry.first < key; });
  }

  void compact() {
    if (dead_slots() <= size()) return;
    slots_.erase(slots_.begin(), begin());
    dead_ = 0;
  }

  std::vector<value_type> slots_;
  std::ptrdiff_t dead_ = 0;
};

}  // namespace my
