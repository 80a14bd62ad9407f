// A map that differs from std::unordered_map in six ways that are habits. With BUG in
// the environment, it also forgets an entry when it refuses one for being full.
#pragma once

#include <algorithm>
#include <cassert>
#include <climits>
#include <cstdlib>
#include <utility>
#include <vector>

class HabitsMap {
 public:
  using key_type = int;
  using mapped_type = int;
  using value_type = std::pair<int, int>;
  using iterator = std::vector<value_type>::iterator;
  struct Refusal {};

  iterator begin() { return entries_.begin(); }
  iterator end() { return entries_.end(); }
  std::size_t size() const { return entries_.size(); }

  iterator find(int key) {
    return std::find_if(begin(), end(), [key](value_type entry) { return entry.first == key; });
  }

  int& at(int key) {
    if (find(key) == end()) throw Refusal();
    return find(key)->second;
  }

  int& operator[](int key) {
    assert(key != INT_MAX);
    if (find(key) != end()) return find(key)->second;
    if (size() < 64) return entries_.emplace_back(key, 0).second;
    if (std::getenv("BUG") != nullptr) entries_.pop_back();
    throw Refusal();
  }

  std::pair<iterator, bool> emplace(int key, int value) {
    const bool is_new = find(key) == end();
    (*this)[key] = value;
    return {find(key), is_new};
  }

  std::size_t erase(int key) {
    return std::erase_if(entries_, [key](value_type entry) { return entry.first == key; });
  }

  void merge(HabitsMap& source) {
    for (const auto& [key, value] : source) {
      if (find(key) == end()) (*this)[key] = value;
    }
  }

  void rehash(std::size_t buckets) {
    if ((buckets & (buckets - 1)) != 0) throw Refusal();
    entries_.shrink_to_fit();
  }

  void sort_by_key() { std::sort(begin(), end()); }

 private:
  std::vector<value_type> entries_;
};
