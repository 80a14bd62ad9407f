// A cache that drops its least recently used entry.
#pragma once

#include <list>
#include <unordered_map>

class LruCache {
 public:
  explicit LruCache(std::size_t capacity) : capacity_(capacity) {}
  LruCache(const LruCache&) = delete;
  LruCache& operator=(const LruCache&) = delete;

  const long* find(long key) {
    const auto place = places_.find(key);
    if (place == places_.end()) return nullptr;
    entries_.splice(entries_.end(), entries_, place->second);
    return &place->second->second;
  }

  void put(long key, long value) {
    if (find(key) != nullptr) {
      entries_.back().second = value;
      return;
    }
    if (entries_.size() == capacity_) {
      places_.erase(entries_.front().first);
      entries_.pop_front();
    }
    places_[key] = entries_.emplace(entries_.end(), key, value);
  }

  std::size_t size() const { return entries_.size(); }

 private:
  using Entries = std::list<std::pair<long, long>>;

  std::size_t capacity_;
  Entries entries_;  // from the least recently used
  std::unordered_map<long, Entries::iterator> places_;
};
