// A map of separately allocated nodes, chained from an odd number of buckets. Without a fault it
// has stable references, the strong guarantee, and no rehash after `reserve`.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <tuple>
#include <utility>

#include "chained_nodes.h"
#include "fault.h"

namespace faults {

template <class Key, class Value, class Hash = std::hash<Key>, class Equal = std::equal_to<Key>,
          class Allocator = std::allocator<std::pair<const Key, Value>>>
class ChainedMap {
  using Traits = std::allocator_traits<Allocator>;

 public:
  using key_type = Key;
  using mapped_type = Value;
  using value_type = std::pair<const Key, Value>;
  using iterator = ChainIterator<value_type>;

  ChainedMap() = default;
  explicit ChainedMap(std::size_t buckets)
      : buckets_(BucketAllocator(Allocator()).allocate(buckets | 1)), bucket_count_(buckets | 1) {
    if (!planted(Fault::sized_constructor_leaves_garbage))
      std::uninitialized_value_construct_n(buckets_, bucket_count_);
  }
  ChainedMap(std::size_t buckets, const Hash& hash, const Equal& equal = Equal(),
             const Allocator& allocator = Allocator())
      : hash_(hash), equal_(equal), allocator_(allocator) {
    if (buckets != 0) rehash(buckets);
  }
  ChainedMap(std::initializer_list<value_type> items) : ChainedMap() {
    reserve(items.size());
    for (const auto& [key, value] : items) {
      if (planted(Fault::list_constructor_skips_search)) {
        link(make_node(hash_(key), key, value).release());
      } else {
        add(key, value);
      }
    }
  }
  ChainedMap(const ChainedMap& other) : ChainedMap(other, other.allocator_) {}
  ChainedMap(const ChainedMap& other, const Allocator& allocator)
      : ChainedMap(other.bucket_count_, other.hash_,
                   planted(Fault::copy_forgets_equality) ? Equal() : other.equal_, allocator) {
    max_load_ = other.max_load_;
    iterator at = other.first();
    for (auto left = narrowed<std::uint16_t>(Fault::copy_counts_in_16_bits, other.size_); left > 0;
         --left, ++at) {
      link(make_node(at.node->hash, at->first, at->second).release());
    }
  }
  ChainedMap(ChainedMap&& other) noexcept
      : hash_(other.hash_), equal_(other.equal_), allocator_(other.allocator_) {
    swap_contents(other);
    if (planted(Fault::move_leaves_size)) other.size_ = size_;
  }
  ~ChainedMap() {
    clear();
    free_buckets();
  }

  ChainedMap& operator=(const ChainedMap& other) {
    if (planted(Fault::assignment_clears_first)) clear();
    if (this == &other) return *this;
    constexpr bool propagates = Traits::propagate_on_container_copy_assignment::value;
    ChainedMap copy(other, propagates ? other.allocator_ : allocator_);
    swap_contents(copy);
    std::swap(allocator_, copy.allocator_);
    return *this;
  }
  // NOLINTNEXTLINE(performance-noexcept-move-constructor): unequal allocators force a copy.
  ChainedMap& operator=(ChainedMap&& other) {
    const bool steals = Traits::propagate_on_container_move_assignment::value ||
                        allocator_ == other.allocator_ || planted(Fault::move_ignores_allocator);
    ChainedMap taken = steals ? ChainedMap(std::move(other)) : ChainedMap(other, allocator_);
    swap_contents(taken);
    if (Traits::propagate_on_container_move_assignment::value)
      std::swap(allocator_, taken.allocator_);
    return *this;
  }
  void swap(ChainedMap& other) noexcept {
    swap_contents(other);
    if (planted(Fault::swap_keeps_recent)) std::swap(recent_, other.recent_);
    if (Traits::propagate_on_container_swap::value) std::swap(allocator_, other.allocator_);
  }

  iterator begin() { return first(); }
  iterator end() { return {}; }
  std::size_t size() const { return size_; }
  std::size_t bucket_count() const { return bucket_count_; }
  Hash hash_function() const { return hash_; }
  Equal key_eq() const { return equal_; }
  Allocator get_allocator() const { return allocator_; }
  float max_load_factor() const { return max_load_; }
  void max_load_factor(float load) { max_load_ = load; }
  float load_factor() const {
    if (bucket_count_ == 0) return 0;
    const std::size_t whole = size_ / bucket_count_;
    if (planted(Fault::load_factor_in_integers)) return static_cast<float>(whole);
    return static_cast<float>(size_) / static_cast<float>(bucket_count_);
  }

  std::size_t bucket(const Key& key) const {
    return planted(Fault::bucket_masks_the_hash) ? hash_(key) & (bucket_count_ - 1)
                                                 : hash_(key) % bucket_count_;
  }
  std::size_t bucket_size(std::size_t index) const { return buckets_[index].length; }
  iterator begin(std::size_t index) {
    return iterator::first_in(buckets_ + index, buckets_ + index + 1);
  }
  iterator end(std::size_t /*index*/) { return {}; }

  iterator find(const Key& key) { return iterator_to(find_node(key, hash_(key))); }

  std::pair<iterator, bool> insert(const value_type& item) { return add(item.first, item.second); }
  std::pair<iterator, bool> insert(const Key& key, const Value& value) {
    if (planted(Fault::insert_two_searches_head_only) && size_ != 0) {
      const std::size_t hash = hash_(key);
      const Node* head = bucket_of(hash).head;
      if (head != nullptr && !equal_(head->item.first, key))
        return {iterator_to(link(make_node(hash, key, value).release())), true};
    }
    return add(key, value);
  }
  std::pair<iterator, bool> try_emplace(const Key& key, const Value& value) {
    return add(key, value);
  }
  std::pair<iterator, bool> try_emplace(Key&& key, Value&& value) {
    if (planted(Fault::try_emplace_moves_early)) return add(key, Value(std::move(value)));
    return add(std::move(key), std::move(value));
  }
  std::pair<iterator, bool> insert_or_assign(const Key& key, Value value) {
    auto [at, inserted] = add(key, value);
    if (inserted) return {at, true};
    if (planted(Fault::assign_replaces_node)) {
      NodeOwner fresh = make_node(at.node->hash, at->first, std::move(value));
      erase(at);
      return {iterator_to(link(fresh.release())), false};
    }
    at->second = std::move(value);
    return {at, planted(Fault::assign_reports_insertion)};
  }
  Value& operator[](const Key& key) { return add(key, Value()).first->second; }

  iterator erase(iterator at) {
    Node* node = at.node;
    ++at;
    destroy(unlink(node));
    return at;
  }
  std::size_t erase(const Key& key) {
    Node* node = find_node(key, hash_(key));
    if (node == nullptr) return 0;
    Node* rest = node->next;
    destroy(unlink(node));
    // As a multimap would, which reads `key` after its entry has gone.
    if (planted(Fault::erase_reads_dead_key) && rest != nullptr && equal_(rest->item.first, key))
      destroy(unlink(rest));
    return 1;
  }
  template <class Predicate>
  friend std::size_t erase_if(ChainedMap& map, Predicate chosen) {
    const std::size_t before = map.size_;
    for (iterator at = map.begin(); at != map.end();) {
      if (chosen(*at)) {
        at = map.erase(at);
      } else {
        ++at;
      }
    }
    return planted(Fault::erase_if_counts_survivors) ? map.size_ : before - map.size_;
  }
  void clear() noexcept {
    if (bucket_count_ == 0) return;
    for (Bucket* bucket = buckets_; bucket != buckets_ + bucket_count_; ++bucket) {
      while (bucket->head != nullptr) destroy(std::exchange(bucket->head, bucket->head->next));
      bucket->length = 0;
    }
    size_ = 0;
    recent_ = nullptr;
  }

  void merge(ChainedMap& other) {
    for (iterator at = other.begin(); at != other.end();) {
      Node* node = at.node;
      ++at;
      const std::size_t hash = hash_(node->item.first);
      if (find_node(node->item.first, hash) != nullptr) continue;
      make_room();
      other.unlink(node);
      if (!planted(Fault::merge_keeps_cached_hash)) node->hash = hash;
      link(node);
    }
  }

  void reserve(std::size_t count) {
    const std::size_t wanted = planted(Fault::reserve_ignores_load) ? count : buckets_for(count);
    if (wanted > bucket_count_) rehash(wanted);
  }
  void rehash(std::size_t count) {
    count = std::max(count, buckets_for(size_));
    if (count == 0) {
      free_buckets();
      buckets_ = nullptr;
      if (!planted(Fault::rehash_zero_keeps_count)) bucket_count_ = 0;
      return;
    }
    count |= 1;
    Bucket* fresh = BucketAllocator(allocator_).allocate(count);
    std::uninitialized_value_construct_n(fresh, count);
    for (Bucket* bucket = buckets_; bucket != buckets_ + bucket_count_; ++bucket) {
      while (Node* node = bucket->head) {
        // The hasher may throw, and the nodes already moved are then in no table.
        if (planted(Fault::rehash_hashes_while_moving)) node->hash = hash_(node->item.first);
        bucket->head = node->next;
        fresh[node->hash % count].push(node);
      }
    }
    free_buckets();
    buckets_ = fresh;
    bucket_count_ = count;
  }

  bool operator==(const ChainedMap& other) const {
    if (size_ != other.size_ && !planted(Fault::equality_is_one_sided)) return false;
    // Equal tables with as many buckets may still order a chain differently.
    const bool in_step =
        planted(Fault::equality_walks_in_step) && bucket_count_ == other.bucket_count_;
    iterator beside = in_step ? other.first() : iterator();
    for (iterator at = first(); at != iterator(); ++at) {
      const Node* twin = in_step ? beside.node : other.search(at->first, other.hash_(at->first));
      if (twin == nullptr || !(twin->item == *at)) return false;
      if (in_step) ++beside;
    }
    return true;
  }

 private:
  using Node = ChainNode<value_type>;
  using Bucket = Chain<value_type>;
  using NodeAllocator = typename Traits::template rebind_alloc<Node>;
  using BucketAllocator = typename Traits::template rebind_alloc<Bucket>;

  struct Destroyer {
    void operator()(Node* node) const noexcept { map->destroy(node); }
    ChainedMap* map;
  };
  using NodeOwner = std::unique_ptr<Node, Destroyer>;

  std::size_t buckets_for(std::size_t count) const {
    return static_cast<std::size_t>(std::ceil(static_cast<double>(count) / max_load_));
  }
  Bucket& bucket_of(std::size_t hash) const { return buckets_[hash % bucket_count_]; }
  iterator first() const { return iterator::first_in(buckets_, buckets_ + bucket_count_); }
  iterator iterator_to(Node* node) const {
    if (node == nullptr) return {};
    return {node, &bucket_of(node->hash), buckets_ + bucket_count_};
  }

  Node* search(const Key& key, std::size_t hash) const {
    if (bucket_count_ == 0) return nullptr;
    const Bucket& bucket = bucket_of(hash);
    Node* node = bucket.head;
    for (auto left = bucket.search_limit(); left > 0 && node != nullptr;
         --left, node = node->next) {
      if (node->hash == hash && equal_(node->item.first, key)) return node;
    }
    return nullptr;
  }
  Node* find_node(const Key& key, std::size_t hash) {
    if (recent_ != nullptr && recent_->hash == hash && equal_(recent_->item.first, key))
      return recent_;
    Node* node = search(key, hash);
    if (node != nullptr) recent_ = node;
    return node;
  }

  template <class K, class V>
  std::pair<iterator, bool> add(K&& key, V&& value) {
    const std::size_t hash = hash_(key);
    if (Node* node = find_node(key, hash)) return {iterator_to(node), false};
    const std::size_t early = planted(Fault::size_counted_before_node) ? 1 : 0;
    size_ += early;
    NodeOwner owner = make_node(hash, std::forward<K>(key), std::forward<V>(value));
    size_ -= early;
    Node* node = planted(Fault::failed_growth_leaks_node) ? owner.release() : owner.get();
    make_room();
    std::ignore = owner.release();
    return {iterator_to(link(node)), true};
  }
  void make_room() {
    if (buckets_for(size_ + 1) > bucket_count_)
      rehash(std::max(2 * bucket_count_, buckets_for(size_ + 1)));
  }

  template <class K, class V>
  NodeOwner make_node(std::size_t hash, K&& key, V&& value) {
    Node* node = NodeAllocator(allocator_).allocate(1);
    try {
      new (node) Node{nullptr, hash, {std::forward<K>(key), std::forward<V>(value)}};
    } catch (...) {
      NodeAllocator(allocator_).deallocate(node, 1);
      throw;
    }
    return NodeOwner(node, {this});
  }
  void destroy(Node* node) noexcept {
    node->~Node();
    NodeAllocator(allocator_).deallocate(node, 1);
  }
  Node* link(Node* node) noexcept {
    bucket_of(node->hash).push(node);
    ++size_;
    return node;
  }
  Node* unlink(Node* node) noexcept {
    bucket_of(node->hash).remove(node);
    if (recent_ == node) recent_ = nullptr;
    --size_;
    return node;
  }

  void free_buckets() noexcept {
    if (buckets_ != nullptr) BucketAllocator(allocator_).deallocate(buckets_, bucket_count_);
  }
  void swap_contents(ChainedMap& other) noexcept {
    std::swap(buckets_, other.buckets_);
    std::swap(bucket_count_, other.bucket_count_);
    std::swap(size_, other.size_);
    std::swap(recent_, other.recent_);
    std::swap(max_load_, other.max_load_);
    std::swap(hash_, other.hash_);
    std::swap(equal_, other.equal_);
  }

  Bucket* buckets_ = nullptr;
  std::size_t bucket_count_ = 0;
  std::size_t size_ = 0;
  Node* recent_ = nullptr;  // The last node found, which a search tries first.
  float max_load_ = 1;
  Hash hash_;
  Equal equal_;
  Allocator allocator_;
};

}  // namespace faults
