// Maps with one fault at a time, each in a call or a rule that only a map's adapter has.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <list>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "flaws.h"

namespace faulty {

// No flaw.
inline bool destroys_on_another_thread = false;

template <class K, class V, class Hash = std::hash<K>, class Equal = std::equal_to<K>,
          class Allocator = std::allocator<std::pair<const K, V>>>
class Map {
  using Inner = std::unordered_map<K, V, Hash, Equal, Allocator>;
  using Item = std::pair<const K, V>;

 public:
  Map(std::size_t buckets, const Hash& hash, const Equal& equal, const Allocator& allocator)
      : inner_(buckets, hash, equal, allocator) {}
  Map(const Map& other)
      : inner_(flaw == Flaw::copy_forgets_functors ? Inner(other.inner_.begin(), other.inner_.end())
                                                   : other.inner_) {}
  explicit Map(std::size_t buckets) : inner_(buckets) {
    if (flaw == Flaw::sized_map_is_not_empty) inner_.emplace(K(0), V(0));
  }
  Map(std::initializer_list<Item> items)
      : inner_(items.begin(), items.end() - (flaw == Flaw::list_loses_its_last ? 1 : 0)) {}
  Map& operator=(const Map&) = delete;
  Map& operator=(std::initializer_list<Item> items) {
    if (flaw != Flaw::list_joins_old_entries) inner_.clear();
    inner_.insert(items);
    return *this;
  }
  ~Map() {
    if (destroys_on_another_thread) std::thread([this] { inner_.clear(); }).join();
    if (flaw == Flaw::frees_null) get_allocator().deallocate(nullptr, 0);
  }

  auto begin() { return inner_.begin(); }
  auto end() { return inner_.end(); }
  auto find(const K& key) { return inner_.find(key); }
  auto size() const { return inner_.size(); }
  auto bucket_count() const { return inner_.bucket_count(); }
  auto hash_function() const { return inner_.hash_function(); }
  auto key_eq() const { return inner_.key_eq(); }
  auto get_allocator() const { return inner_.get_allocator(); }
  float max_load_factor() const { return inner_.max_load_factor(); }
  void max_load_factor(float factor) { inner_.max_load_factor(factor); }

  float load_factor() const {
    return flaw == Flaw::load_is_rounded ? std::floor(inner_.load_factor()) : inner_.load_factor();
  }
  auto begin(std::size_t slot) { return inner_.begin(slot); }
  auto end(std::size_t slot) { return inner_.end(slot); }
  std::size_t bucket(const K& key) const {
    return (inner_.bucket(key) + (flaw == Flaw::bucket_is_next ? 1 : 0)) % bucket_count();
  }
  std::size_t bucket_size(std::size_t slot) const {
    return std::min(inner_.bucket_size(slot), flaw == Flaw::bucket_size_is_capped ? 1 : SIZE_MAX);
  }

  bool empty() const { return flaw == Flaw::empty_is_stale || inner_.empty(); }

  auto insert(Item& item) {
    return flaw == Flaw::insert_steals_lvalue ? inner_.insert(std::move(item))
                                              : inner_.insert(item);
  }
  auto try_emplace(K&& key, V&& value) {
    return flaw == Flaw::try_emplace_consumes
               ? inner_.emplace(std::move(key), std::move(value))
               : inner_.try_emplace(std::move(key), std::move(value));
  }

  V& at(const K& key) {
    if (flaw == Flaw::at_throws_another_type && find(key) == end()) throw std::domain_error("at");
    return inner_.at(key);
  }
  auto equal_range(const K& key) {
    return flaw == Flaw::range_runs_on ? std::pair(find(key), end()) : inner_.equal_range(key);
  }

  auto erase(typename Inner::iterator position) {
    mishandle(position->second);
    const auto next = inner_.erase(position);
    if (flaw == Flaw::large_erase_skips_one && bucket_count() > 4096 && next != end())
      return std::next(next);
    return flaw == Flaw::erase_returns_begin ? begin() : next;
  }

  void rehash(std::size_t count) {
    if (flaw != Flaw::rehash_does_nothing) inner_.rehash(count);
  }
  void clear() {
    inner_.clear();
    if (flaw == Flaw::clear_forgets_functors) inner_ = Inner();
    if (flaw == Flaw::clear_forgets_load) inner_.max_load_factor(1);
    if (flaw == Flaw::frees_through_default_allocator) {
      Allocator().deallocate(get_allocator().allocate(1), 1);
    }
  }

 private:
  static void mishandle(V& value) {
    alignas(V) std::byte room[sizeof(V)];
    if (flaw == Flaw::destroys_twice) std::destroy_at(&value);
    if (flaw == Flaw::leaks_an_element) new (room) V(value);
    if (flaw == Flaw::relocates_by_memcpy) {
      std::memcpy(room, static_cast<void*>(&value), sizeof(V));
      value = *reinterpret_cast<V*>(room);
    }
  }

  Inner inner_;
};

// Entries in a sorted vector. With `repeats`, a multimap.
template <bool repeats>
class Sorted {
 public:
  using Item = std::pair<int, int>;
  using key_compare = std::less<int>;

  struct Iterator {
    Item* at;
    Item& operator*() const { return *at; }
    Iterator& operator++() { return ++at, *this; }
    Iterator operator++(int) {
      return {flaw == Flaw::postfix_returns_next && at->first == 1 ? ++at : at++};
    }
    Iterator& operator--() {
      return at -= flaw == Flaw::decrement_skips && at[-1].first == 2 ? 2 : 1, *this;
    }
    bool operator==(const Iterator&) const = default;
  };

  Iterator begin() { return {items.data()}; }
  Iterator end() { return {items.data() + items.size()}; }
  Iterator lower_bound(int key) {
    return {
        std::partition_point(begin().at, end().at, [key](Item& item) { return item.first < key; })};
  }
  Iterator upper_bound(int key) {
    return flaw == Flaw::upper_bound_is_lower ? lower_bound(key) : after(key);
  }
  Iterator find(int key) { return lower_bound(key) != after(key) ? lower_bound(key) : end(); }
  std::pair<Iterator, Iterator> equal_range(int key) {
    if (flaw == Flaw::range_holds_one && find(key) != end()) return {find(key), ++find(key)};
    return {lower_bound(key), after(key)};
  }

  Iterator insert(Iterator hint, const Item& item) {
    if (!repeats && find(item.first) != end()) return find(item.first);
    return insert_at(flaw == Flaw::trusts_hints ? hint : after(item.first), item);
  }
  Iterator insert(const Item& item) { return insert(after(item.first), item); }
  Iterator try_emplace(int key, const int& value) requires(!repeats) {
    if (flaw != Flaw::reads_argument_late) return insert({key, value});
    items.reserve(100);
    const Iterator placed = insert({key, 0});
    placed.at->second = value;
    return placed;
  }
  int& operator[](int key) requires(!repeats) {
    if (flaw == Flaw::moves_when_touched) items = std::vector<Item>(items);
    return insert({key, 0}).at->second;
  }

  std::size_t erase(int key) {
    const auto first = items.begin() + (lower_bound(key).at - items.data());
    const auto count = after(key).at - lower_bound(key).at;
    items.erase(first, first + (flaw == Flaw::erases_one_of_many && count > 1 ? 1 : count));
    return count;
  }

  std::vector<Item> items;

 private:
  Iterator after(int key) {
    return {std::partition_point(begin().at, end().at,
                                 [key](Item& item) { return item.first <= key; })};
  }
  Iterator insert_at(Iterator place, const Item& item) {
    return {&*items.insert(items.begin() + (place.at - items.data()), item)};
  }
};

inline void tablefuzz_save(Sorted<false>& map, std::string& bytes) {
  for (auto [key, value] : map.items)
    bytes += std::to_string(key) + ' ' + std::to_string(value) + ' ';
}
inline void tablefuzz_load(Sorted<false>& map, const std::string& bytes) {
  std::istringstream numbers(bytes);
  for (int key = 0, value = 0; numbers >> key >> value;) map.insert({key, value});
  if (flaw == Flaw::load_drops_an_entry) map.items.pop_back();
}
inline void tablefuzz_maintain(Sorted<false>& map, std::size_t /*count*/) {
  if (flaw == Flaw::maintain_drops_an_entry) map.items.pop_back();
}

// Its calls have code of their own where most maps share it.
struct Overloaded {
  using Inner = std::unordered_map<int, int>;
  using value_type = Inner::value_type;

  struct Iterator {
    const Inner* inner;
    Inner::const_iterator at;
    const value_type& operator*() const { return *at; }
    const value_type* operator->() const {
      return &*(flaw == Flaw::arrow_gives_first_entry ? inner->begin() : at);
    }
    Iterator& operator++() { return ++at, *this; }
    bool operator==(const Iterator&) const = default;
  };

  Iterator begin() const { return {&inner, inner.begin()}; }
  Iterator end() const { return {&inner, inner.end()}; }
  Iterator find(int key) const { return {&inner, inner.find(key)}; }
  bool insert(value_type& item) { return inner.insert(item).second; }
  bool insert(const value_type& item) {
    if (flaw != Flaw::const_insert_overwrites) return inner.insert(item).second;
    return inner.insert_or_assign(item.first, item.second).second;
  }
  std::size_t erase(int key) { return inner.erase(key); }

  Inner inner;
};

// It keeps its own load factor and bucket count, and divides in float as real maps do.
class Loaded {
 public:
  using key_type = int;
  using mapped_type = int;

  Loaded() = default;
  Loaded(const Loaded& other) { take(other, Flaw::copy_drops_load); }
  Loaded(Loaded&& other) noexcept { take(other, Flaw::move_drops_load); }
  Loaded& operator=(const Loaded& other) {
    if (this != &other) take(other, Flaw::copy_assignment_keeps_load);
    return *this;
  }
  Loaded& operator=(Loaded&& other) noexcept {
    take(other, Flaw::move_assignment_keeps_load);
    return *this;
  }
  void swap(Loaded& other) noexcept {
    entries_.swap(other.entries_);
    if (flaw == Flaw::swap_gives_no_load_back) load_ = other.load_;
    if (flaw != Flaw::swap_keeps_load) std::swap(load_, other.load_);
  }

  const int* find(int key) const { return entries_.contains(key) ? &entries_.at(key) : nullptr; }
  bool insert(int key, int value) {
    return entries_.emplace(key, value).second || flaw == Flaw::insert_says_success;
  }
  std::size_t size() const { return entries_.size(); }

  std::size_t bucket_count() const { return buckets_; }
  float max_load_factor() const { return load_; }
  void max_load_factor(float load) { load_ = load; }
  void reserve(std::size_t count) { rehash(buckets_for(count, Flaw::reserve_ignores_load)); }
  void rehash(std::size_t count) {
    buckets_ = std::max(count, buckets_for(size(), Flaw::rehash_ignores_load));
  }

 private:
  void take(const Loaded& other, Flaw without_load) {
    entries_ = other.entries_;
    if (flaw != without_load) load_ = other.load_;
  }
  std::size_t buckets_for(std::size_t count, Flaw without_load) const {
    if (flaw == without_load) return count;
    return static_cast<std::size_t>(std::ceil(static_cast<float>(count) / load_));
  }

  std::unordered_map<int, int> entries_;
  std::size_t buckets_ = 1;
  float load_ = 1;
};

struct Account {
  std::unique_ptr<int> balance;
  int limits[2];
};

class Forgetful {
 public:
  Account* find(int key) {
    for (auto& [held, value] : items_) {
      if (held == key) return &value;
    }
    return nullptr;
  }
  void insert_or_assign(int key, Account value) {
    if (find(key) != nullptr && flaw == Flaw::keeps_old_value) return;
    erase(key);
    items_.emplace_back(key, std::move(value));
  }
  void erase(int key) {
    items_.remove_if([key](auto& item) { return item.first == key; });
  }
  auto begin() { return items_.begin(); }
  auto end() { return items_.end(); }

 private:
  std::list<std::pair<int, Account>> items_;
};

}  // namespace faulty
