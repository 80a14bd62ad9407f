// Correct maps that stray from std::unordered_map's interface in the ways that home-made ones do.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <list>
#include <map>
#include <utility>
#include <vector>

namespace odd {

// No typedefs, no const members, no size and no copies. Lookup gives a pointer.
template <class K, class V>
class Bare {
 public:
  Bare() = default;
  Bare(const Bare&) = delete;
  Bare& operator=(const Bare&) = delete;

  bool insert(std::pair<K, V> entry) {
    if (find(entry.first) != nullptr) return false;
    entries_.push_back(std::move(entry));
    return true;
  }
  V* find(const K& key) {
    for (auto& entry : entries_) {
      if (std::hash<K>()(entry.first) == std::hash<K>()(key) && entry.first == key) {
        return &entry.second;
      }
    }
    return nullptr;
  }
  void erase(const K& key) {
    const V* value = find(key);
    entries_.remove_if([value](auto& entry) { return &entry.second == value; });
  }
  auto begin() { return entries_.begin(); }
  auto end() { return entries_.end(); }

 private:
  std::list<std::pair<K, V>> entries_;
};

// Keys and values lie apart, behind an iterator that gives copies and has only != and ++. Its
// functors have no defaults and cannot be handed in. Only an iterator erases.
template <class K, class V, class Hash, class Equal>
class Columns {
 public:
  struct Position {
    Columns* map;
    std::size_t row;
    std::pair<K, V> operator*() const { return {map->keys_[row], map->values_[row]}; }
    void operator++() { ++row; }
    bool operator!=(const Position& other) const { return row != other.row; }
  };

  Columns() = default;
  Columns(const Columns&) = delete;
  Columns& operator=(const Columns&) = delete;

  void insert(const std::pair<const K, V>& entry) {
    if (find(entry.first) != end()) return;
    const std::size_t hash = Hash()(entry.first);
    std::pair<K, V> copy = entry;
    hashes_.push_back(hash);
    keys_.push_back(std::move(copy.first));
    values_.push_back(std::move(copy.second));
  }
  Position find(const K& key) {
    const std::size_t hash = Hash()(key);
    Position at = begin();
    while (at != end() && !(hashes_[at.row] == hash && Equal()(keys_[at.row], key))) ++at;
    return at;
  }
  void erase(Position at) {
    const auto row = static_cast<std::ptrdiff_t>(at.row);
    hashes_.erase(hashes_.begin() + row);
    keys_.erase(keys_.begin() + row);
    values_.erase(values_.begin() + row);
  }
  Position begin() { return {this, 0}; }
  Position end() { return {this, keys_.size()}; }

 private:
  std::vector<std::size_t> hashes_;
  std::vector<K> keys_;
  std::vector<V> values_;
};

struct FrontFirst {
  static constexpr bool at_front = true;
};

// A policy comes before the hash and a flag after it. insert(key, value) overwrites and always
// returns true. Iterators have key() and value(), and cannot be assigned.
template <class K, class V, class Policy = FrontFirst, class Hash = std::hash<K>, bool flag = true>
class Overwriting {
  struct Row {
    std::size_t hash;
    K key;
    V value;
  };

 public:
  struct Cursor {
    std::list<Row>& rows;
    typename std::list<Row>::iterator at;
    const K& key() const { return at->key; }
    V& value() const { return at->value; }
    Cursor& operator++() { return ++at, *this; }
    bool operator==(const Cursor& other) const { return at == other.at; }
  };

  explicit Overwriting(const Hash& hash = Hash()) : hash_(hash) {}

  bool insert(const K& key, V value) {
    if (const Cursor held = find(key); held != end()) {
      held.value() = std::move(value);
    } else {
      rows_.insert(Policy::at_front ? rows_.begin() : rows_.end(),
                   Row{hash_(key), key, std::move(value)});
    }
    return true;
  }
  Cursor find(const K& key) {
    const std::size_t hash = hash_(key);
    const auto holds = [&](const Row& row) { return row.hash == hash && row.key == key; };
    return {rows_, std::find_if(rows_.begin(), rows_.end(), holds)};
  }
  bool erase(const K& key) {
    const Cursor held = find(key);
    if (held == end()) return false;
    rows_.erase(held.at);
    return true;
  }
  Cursor erase(Cursor position) { return {rows_, rows_.erase(position.at)}; }
  int size() const { return static_cast<int>(rows_.size()); }
  Cursor begin() { return {rows_, rows_.begin()}; }
  Cursor end() { return {rows_, rows_.end()}; }

 private:
  Hash hash_;
  std::list<Row> rows_;
};

// Its third parameter compares two keys too, but is no equality.
template <class K, class V, class Less = std::less<K>,
          class Allocator = std::allocator<std::pair<const K, V>>>
using Ordered = std::map<K, V, Less, Allocator>;

// A set with no find.
template <class K>
class Bag {
 public:
  void insert(const K& key) {
    if (!contains(key)) keys_.push_back(key);
  }
  bool contains(const K& key) const { return std::count(begin(), end(), key) != 0; }
  void erase(const K& key) { keys_.remove(key); }
  auto begin() const { return keys_.begin(); }
  auto end() const { return keys_.end(); }

 private:
  std::list<K> keys_;
};

// It never erases or overwrites, and lists its entries only as a copy.
struct Listed {
  struct Row {
    int key;
    short value;
  };

  bool insert(int key, short value) {
    if (find(key) != nullptr) return false;
    return rows.push_back({key, value}), true;
  }
  const short* find(int key) const {
    for (const Row& row : rows) {
      if (row.key == key) return &row.value;
    }
    return nullptr;
  }
  std::vector<Row> items() const { return rows; }

  std::vector<Row> rows;
};

}  // namespace odd
