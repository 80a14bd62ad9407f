// Maps that take a count of buckets, with the flaws that only some counts show.
#pragma once

#include <algorithm>
#include <bit>
#include <cassert>
#include <stdexcept>
#include <unordered_map>
#include <vector>

#include "flaws.h"

namespace faulty {

// It cannot erase or walk, which these flaws do not need.
template <class K, class V, class Allocator = std::allocator<std::pair<K, V>>>
class Buckets {
  using Chain = std::vector<std::pair<K, V>>;
  using Chains =
      std::vector<Chain, typename std::allocator_traits<Allocator>::template rebind_alloc<Chain>>;

 public:
  Buckets() = default;
  explicit Buckets(std::size_t count) { rehash(count); }

  std::size_t bucket_count() const { return chains_.size(); }
  std::size_t size() const { return size_; }
  float load_factor() const {
    if (chains_.empty() && flaw != Flaw::load_of_no_buckets_is_nan) return 0;
    return static_cast<float>(size_) / static_cast<float>(chains_.size());
  }

  V* find(const K& key) {
    if (chains_.empty()) return nullptr;
    for (auto& [held, value] : chain_of(key, chains_)) {
      if (held == key) return &value;
    }
    return nullptr;
  }
  bool insert(const std::pair<K, V>& entry) {
    if (find(entry.first) != nullptr) return false;
    if (size_ == chains_.size()) rehash(size_ + 1);
    chain_of(entry.first, chains_).push_back(entry);
    return ++size_, true;
  }

  void reserve(std::size_t count) {
    if (flaw == Flaw::reserve_doubles_to_nothing) count *= 2;
    if (count > chains_.size()) rehash(count);
  }
  void rehash(std::size_t count) {
    if (flaw == Flaw::count_is_cut_to_32_bits) count = static_cast<std::uint32_t>(count);
    if (count > chains_.max_size()) return refuse(count);
    if (flaw == Flaw::failed_allocation_empties && count > 1 << 30) chains_.clear();
    Chains fresh(std::bit_ceil(std::max(count, size_)), chains_.get_allocator());
    for (const Chain& chain : chains_) {
      for (const auto& entry : chain) chain_of(entry.first, fresh).push_back(entry);
    }
    chains_.swap(fresh);
  }

 private:
  static Chain& chain_of(const K& key, Chains& chains) {
    return chains[std::hash<K>()(key) % chains.size()];
  }

  void refuse(std::size_t count) {
    if (flaw == Flaw::rounding_never_ends) {
      for (volatile std::size_t power = 1; power < count;) power = power * 2;
    }
    assert(flaw != Flaw::asserts_against_huge_counts);
    if (flaw == Flaw::refusal_empties) chains_.clear();
    throw std::length_error("too many buckets");
  }

  Chains chains_;
  std::size_t size_ = 0;
};

// Its constructor is the only way to give it room. Its count is an unsigned, which would cut 2^32.
struct SizedOnce {
  using key_type = int;
  using mapped_type = int;

  explicit SizedOnce(unsigned count = 2048)
      : buckets(flaw == Flaw::takes_zero_buckets ? count : std::max(count, 1U)) {}
  std::size_t bucket_count() const { return buckets; }
  const int* find(int key) const {
    return buckets != 0 && entries.contains(key) ? &entries.at(key) : nullptr;
  }
  bool insert(int key, int value) {
    if (flaw == Flaw::never_grows && entries.size() == buckets) throw std::length_error("full");
    return entries.emplace(key, value).second;
  }

  unsigned buckets;
  std::unordered_map<int, int> entries;
};

}  // namespace faulty
