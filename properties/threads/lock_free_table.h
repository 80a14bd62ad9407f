// Chains that only grow, at their heads. An erased key keeps its node, with no value in it.
#pragma once

#include <atomic>
#include <optional>
#include <utility>

#include "orders.h"
#include "planted.h"
#include "tablefuzz/hooks.h"

namespace planted {

class LockFreeTable {
 public:
  static constexpr bool concurrent_for_each = true;

  ~LockFreeTable() {
    for (Node* node : heads_) {
      while (node != nullptr) delete std::exchange(node, node->next);
    }
  }

  std::optional<int> get(int key) {
    const Node* node = find(key);
    const std::int64_t value =
        node != nullptr ? node->value.load(acquire(Order::get_loads_value)) : no_value;
    return value == no_value ? std::nullopt : std::optional(static_cast<int>(value));
  }

  void set(int key, int value) {
    node_for(key)->value.store(value, release(Order::set_stores_value));
  }

  bool insert(int key, int value) {
    std::int64_t expected = no_value;
    return node_for(key)->value.compare_exchange_strong(
        expected, value, acq_rel(Order::insert_acquires, Order::insert_releases));
  }

  bool update(int key, int amount) {
    Node* node = find(key);
    std::int64_t old =
        node != nullptr ? node->value.load(acquire(Order::update_loads_value)) : no_value;
    if (old == no_value) return false;
    while (!node->value.compare_exchange_weak(
        old, static_cast<int>(old + amount),
        acq_rel(Order::update_acquires, Order::update_releases))) {
      if (old == no_value && !has(Fault::update_revives_erased)) return false;
    }
    return true;
  }

  bool erase(int key) {
    Node* node = find(key);
    if (node == nullptr) return false;
    if (!has(Fault::erase_loads_then_stores))
      return node->value.exchange(
                 no_value, acq_rel(Order::erase_acquires, Order::erase_releases)) != no_value;
    if (node->value == no_value) return false;
    node->value = no_value;
    return true;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const std::atomic<Node*>& head : heads_) {
      const Node* node = head.load(acquire(Order::walk_loads_head));
      for (; node != nullptr; node = node->next) {
        const std::int64_t value = node->value.load(acquire(Order::walk_loads_value));
        if (value != no_value) visit(node->key, static_cast<int>(value));
      }
    }
  }

 private:
  static constexpr std::int64_t no_value = std::int64_t{1} << 40;

  struct Node {
    int key;
    Node* next;
    std::atomic<std::int64_t> value = no_value;
  };

  std::atomic<Node*>& head_of(int key) {
    return heads_[tablefuzz_hash(&key, sizeof key) % heads_.size()];
  }

  static Node* search(int key, Node* node, const Node* end) {
    while (node != end && node->key != key) node = node->next;
    return node == end ? nullptr : node;
  }

  Node* find(int key) {
    return search(key, head_of(key).load(acquire(Order::find_loads_head)), nullptr);
  }

  Node* node_for(int key) {
    std::atomic<Node*>& head = head_of(key);
    Node* first = head.load(acquire(Order::push_loads_head));
    if (Node* found = search(key, first, nullptr)) return found;
    std::unique_ptr<Node> fresh(new Node{key, first});
    const std::memory_order order = has(Fault::push_is_relaxed)
                                        ? std::memory_order_acquire
                                        : acq_rel(Order::push_acquires, Order::push_releases);
    for (int tries = 1;; ++tries) {
      if (has(Fault::push_is_a_store) || (has(Fault::third_push_is_a_store) && tries == 3)) {
        head = fresh.get();
        return fresh.release();
      }
      if (head.compare_exchange_strong(first, fresh.get(), order, acquire(Order::push_fails)))
        return fresh.release();
      // Other threads have pushed nodes, and one may have this key.
      const Node* searched = std::exchange(fresh->next, first);
      if (has(Fault::retry_skips_search)) searched = first;
      if (has(Fault::retry_searches_one_node)) searched = first->next;
      if (Node* found = search(key, first, searched)) return found;
    }
  }

  std::array<std::atomic<Node*>, 8> heads_{};
};

}  // namespace planted
