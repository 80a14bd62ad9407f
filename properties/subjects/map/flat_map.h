// A sorted map in a vector, with the calls that few maps have and one flaw of flaws.h in each.
#pragma once

#include <algorithm>
#include <functional>
#include <iterator>
#include <optional>
#include <vector>

#include "flaws.h"

namespace faulty {

template <class K, class V, class Less = std::less<K>>
class Flat {
  using Item = std::pair<K, V>;

 public:
  using key_compare = Less;

  struct Iterator {
    using iterator_category = std::random_access_iterator_tag;
    Item* at;
    Item& operator*() const { return *at; }
    Item& operator[](std::ptrdiff_t steps) const { return at[steps]; }
    Iterator& operator++() { return ++at, *this; }
    Iterator operator+(std::ptrdiff_t steps) const { return {at + steps}; }
    Iterator operator-(std::ptrdiff_t steps) const {
      return {at - (flaw == Flaw::minus_loses_its_sign ? std::max(steps, 0L) : steps)};
    }
    std::ptrdiff_t operator-(const Iterator& other) const { return at - other.at; }
    // NOLINTNEXTLINE(modernize-use-nullptr): the compiler compares the result with a literal 0.
    auto operator<=>(const Iterator&) const = default;
  };

  explicit Flat(const Less& less = Less()) : less_(less) {}
  Flat(const Flat& other)
      : items_(other.items_), less_(flaw == Flaw::copy_forgets_functors ? Less() : other.less_) {}
  Flat& operator=(const Flat&) = delete;

  Less key_comp() const { return less_; }
  Iterator begin() { return {items_.data()}; }
  Iterator end() { return {items_.data() + items_.size()}; }

  Iterator find(const K& key) {
    const Iterator bound = first_from(key);
    return bound != end() && !less_(key, bound.at->first) ? bound : end();
  }
  V& at(const K& key) {
    if (find(key) == end()) (void)items_.at(items_.size());
    return find(key).at->second;
  }

  bool insert(const Item& item) { return try_emplace(item.first, item.second); }
  bool try_emplace(const K& key, auto&& value) {
    if (find(key) != end()) return false;
    Item item{key, std::forward<decltype(value)>(value)};
    items_.insert(items_.begin() + (first_from(key) - begin()), std::move(item));
    return true;
  }
  template <class Other, class Transparent = Less, class = typename Transparent::is_transparent>
  bool try_emplace(const Other& other, V&& value) requires(!std::is_same_v<Other, K>) {
    const K key = other;
    if (flaw == Flaw::heterogeneous_emplace_overwrites) erase(key);
    return try_emplace(key, std::move(value));
  }
  void insert_range(Flat& source) {
    for (const Item& item : source.items_) {
      if (!insert(item) && flaw == Flaw::range_stops_at_present_key) return;
    }
  }

  // The value is destroyed only once the map is whole again, so its destructor may use the map.
  bool erase(const K& key) {
    const Iterator found = find(key);
    if (found == end()) return false;
    const std::ptrdiff_t index = found - begin();
    std::optional<V> last_owner(std::move(found.at->second));
    if (flaw == Flaw::destroys_before_erasing) last_owner.reset();
    items_.erase(items_.begin() + index);
    return true;
  }

  friend void swap(Flat& one, Flat& other) noexcept {
    if (flaw != Flaw::free_swap_keeps_comparator) std::swap(one.less_, other.less_);
    one.items_.swap(other.items_);
  }

 private:
  Iterator first_from(const K& key) {
    return {std::partition_point(begin().at, end().at, [&](const Item& item) {
      return flaw == Flaw::ignores_comparator ? item.first < key : less_(item.first, key);
    })};
  }

  std::vector<Item> items_;
  Less less_;
};

}  // namespace faulty
