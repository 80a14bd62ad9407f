// Chains under three locks. A bucket's lock depends on the number of buckets, which changes only
// under all three.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>
#include <utility>
#include <vector>

#include "planted.h"
#include "tablefuzz/hooks.h"

namespace planted {

class StripedTable {
 public:
  static constexpr bool concurrent_reserve = true;
  static constexpr bool concurrent_clear = true;
  static constexpr bool concurrent_size = true;
  static constexpr bool concurrent_for_each = false;

  ~StripedTable() { free_nodes(); }

  std::optional<int> get(int key) {
    Bucket bucket = lock_bucket(key);
    if (has(Fault::lookup_takes_no_lock)) bucket.lock.unlock();
    const Node* node = *link_to(key, bucket);
    if (node == nullptr) return std::nullopt;
    if (has(Fault::value_read_after_unlock)) bucket.lock.unlock();
    return node->value;
  }

  void set(int key, int value) { store(key, value, true); }
  bool insert(int key, int value) { return store(key, value, false); }

  bool update(int key, int amount) {
    if (has(Fault::update_unlocks_after_read)) {
      const std::optional<int> old = get(key);
      if (old) set(key, sum(*old, amount));
      return old.has_value();
    }
    const Bucket bucket = lock_bucket(key);
    Node* node = *link_to(key, bucket);
    if (node != nullptr) node->value = sum(node->value, amount);
    return node != nullptr;
  }

  bool erase(int key) {
    const Bucket bucket = lock_bucket(key);
    Node** link = link_to(key, bucket);
    if (*link == nullptr) return false;
    delete std::exchange(*link, (*link)->next);
    add_to_count(-1);
    return true;
  }

  void clear() {
    lock_all(0);
    free_nodes();
    if (!has(Fault::clear_resets_count_late)) count_ = 0;
    unlock_all();
    if (has(Fault::clear_resets_count_late)) count_ = 0;
  }

  // Doubling would never reach a count past 2^63.
  void reserve(std::size_t entries) { grow(std::min(entries, SIZE_MAX / 2), 0); }
  long size() const { return count_; }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Node* node : heads_) {
      for (; node != nullptr; node = node->next) visit(node->key, node->value);
    }
  }

 private:
  struct Node {
    int key;
    int value;
    Node* next;
  };
  struct Bucket {
    std::size_t index;
    std::unique_lock<std::mutex> lock;
  };

  static std::uint64_t hash(int key) { return tablefuzz_hash(&key, sizeof key); }
  static int sum(int left, int right) {
    return static_cast<int>(static_cast<unsigned>(left) + static_cast<unsigned>(right));
  }

  Bucket lock_bucket(int key) {
    for (std::size_t buckets = buckets_;;) {
      const std::size_t index = hash(key) % buckets;
      std::unique_lock lock(stripes_[index % stripes_.size()]);
      const std::size_t now = buckets_;
      if (now == buckets || has(Fault::size_not_rechecked)) return {index, std::move(lock)};
      if (!has(Fault::retry_keeps_old_size)) buckets = now;
    }
  }

  Node** link_to(int key, const Bucket& bucket) {
    Node** link = &heads_[bucket.index];
    while (*link != nullptr && (*link)->key != key) link = &(*link)->next;
    return link;
  }

  bool store(int key, int value, bool overwrites) {
    Bucket bucket = lock_bucket(key);
    if (Node* node = *link_to(key, bucket)) {
      if (overwrites) node->value = value;
      return false;
    }
    if (has(Fault::insert_unlocks_after_search)) {
      bucket.lock.unlock();
      bucket = lock_bucket(key);
    }
    heads_[bucket.index] = new Node{key, value, heads_[bucket.index]};
    const auto count = static_cast<std::size_t>(std::max(add_to_count(1), 0L));
    bucket.lock.unlock();
    if (count > buckets_) grow(count, bucket.index % stripes_.size());
    return true;
  }

  long add_to_count(long change) {
    if (!has(Fault::count_loaded_then_stored)) return count_ += change;
    return count_ = count_ + change;
  }

  void grow(std::size_t entries, std::size_t own_stripe) {
    lock_all(has(Fault::growth_locks_own_stripe_first) ? own_stripe : 0);
    std::size_t buckets = buckets_;
    while (buckets < entries) buckets *= 2;
    if (buckets != heads_.size()) {
      for (Node* node : std::exchange(heads_, std::vector<Node*>(buckets))) {
        while (node != nullptr) {
          Node*& head = heads_[hash(node->key) % buckets];
          node = std::exchange(node->next, std::exchange(head, node));
        }
      }
      buckets_ = buckets;
    }
    unlock_all();
  }

  void lock_all(std::size_t first) {
    for (std::size_t count = 0; count < stripes_.size(); ++count)
      stripes_[(first + count) % stripes_.size()].lock();
  }
  void unlock_all() {
    for (std::mutex& stripe : stripes_) stripe.unlock();
  }

  void free_nodes() {
    for (Node*& head : heads_) {
      while (head != nullptr) delete std::exchange(head, head->next);
    }
  }

  std::array<std::mutex, 3> stripes_;
  std::vector<Node*> heads_ = std::vector<Node*>(4);
  std::atomic<std::size_t> buckets_ = 4;
  std::atomic<long> count_ = 0;
};

}  // namespace planted
