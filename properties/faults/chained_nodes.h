// The nodes, buckets and iterator of ChainedMap.
#pragma once

#include <cstddef>
#include <cstdint>

#include "fault.h"

namespace faults {

template <class Item>
struct ChainNode {
  ChainNode* next;
  std::size_t hash;
  Item item;
};

template <class Item>
struct Chain {
  void push(ChainNode<Item>* node) noexcept {
    node->next = head;
    head = node;
    if (!planted(Fault::saturated_length_counts_down) || length < UINT8_MAX) ++length;
  }

  void remove(ChainNode<Item>* node) noexcept {
    if (planted(Fault::erasing_head_drops_chain) && head == node) {
      *this = {};
      return;
    }
    ChainNode<Item>** link = &head;
    while (*link != node) link = &(*link)->next;
    *link = node->next;
    if (length > 0) --length;
  }

  // How many nodes a search may read. A length that saturates tells only whether there are any.
  std::size_t search_limit() const {
    if (planted(Fault::saturated_length_counts_down) && length > 0) return SIZE_MAX;
    return narrowed<std::uint8_t>(Fault::chain_length_in_8_bits, length);
  }

  ChainNode<Item>* head;
  std::size_t length;
};

template <class Item>
struct ChainIterator {
  static ChainIterator first_in(Chain<Item>* from, Chain<Item>* to) {
    while (from != to && from->head == nullptr) ++from;
    return from == to ? ChainIterator() : ChainIterator{from->head, from, to};
  }

  Item& operator*() const { return node->item; }
  Item* operator->() const { return &node->item; }
  bool operator==(const ChainIterator& other) const { return node == other.node; }

  ChainIterator& operator++() {
    node = node->next;
    if (node != nullptr) return *this;
    if (planted(Fault::walk_stops_before_last_bucket) && bucket + 2 == buckets_end) return *this;
    return *this = first_in(bucket + 1, buckets_end);
  }
  ChainIterator operator++(int) {
    const ChainIterator before = *this;
    ++*this;
    return planted(Fault::postfix_returns_next) && node != nullptr ? *this : before;
  }

  ChainNode<Item>* node = nullptr;
  Chain<Item>* bucket = nullptr;
  Chain<Item>* buckets_end = nullptr;
};

}  // namespace faults
