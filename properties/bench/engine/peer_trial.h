// The timed loops, written once for every contender.
//
// A Peer makes keys ahead of time (`number_key`, `string_key`), owns tables (`add_table`, `table`,
// `drop_tables`, `table_bytes`), and has `set`, `erase`, `get`, `walk_by_key` and `iterate`. Those
// that read return the sum of the bits of the numbers they met. Those for one key must be inlined,
// so that only the table under test decides what is a call. A Peer that `reads_by_integer` has a
// `get` for plain integers, as Lua does, and the array reads use it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "workload.h"

namespace bench {

template <class Peer>
class PeerTrial final : public Trial {
 public:
  explicit PeerTrial(const Workload& workload) : work_(workload) {
    if (work_.row == Row::string_hit) {
      const auto text = [](std::int32_t key) { return "key" + std::to_string(key); };
      std::vector<typename Peer::StringKey> keys;
      keys.reserve(work_.keys.size());
      for (const auto key : work_.keys) keys.push_back(peer_.string_key(text(key)));
      for (const auto key : work_.probes) string_probes_.push_back(peer_.string_key(text(key)));
      build(keys);
      return;
    }
    for (const auto key : work_.keys) keys_.push_back(Peer::number_key(key));
    for (const auto key : work_.probes) probes_.push_back(Peer::number_key(key));
    build(keys_);
  }

  void reset() override {
    if (work_.row == Row::append || work_.row == Row::insert) peer_.drop_tables();
  }

  void run() override {
    switch (work_.row) {
      case Row::append:
      case Row::insert: return build(keys_);
      case Row::array_read:
        if constexpr (Peer::reads_by_integer) return look_up(work_.probes);
        [[fallthrough]];
      case Row::hit:
      case Row::miss: return look_up(probes_);
      case Row::string_hit: return look_up(string_probes_);
      case Row::churn: return churn();
      case Row::next: return walk_by_key();
      case Row::iteration: return iterate();
    }
  }

  std::uint64_t checksum() override {
    if (work_.row != Row::string_hit) iterate();
    return sum_;
  }
  std::size_t table_bytes() override { return peer_.table_bytes(); }

 private:
  // Each loop is a function of its own, so that none shares the compiler's inlining budget.
  template <class Key>
  [[gnu::noinline]] void build(const std::vector<Key>& keys) {
    const auto size = static_cast<int>(work_.size);
    for (std::size_t index = 0; index < work_.tables; ++index) {
      auto&& table = peer_.add_table();
      const Key* first = &keys[index * work_.size];
      for (int i = 0; i < size; ++i) peer_.set(table, first[i], i + 1);
    }
  }

  template <class Key>
  [[gnu::noinline]] void look_up(const std::vector<Key>& probes) {
    auto&& table = peer_.table(0);
    std::uint64_t sum = 0;
    for (const Key& key : probes) sum += peer_.get(table, key);
    sum_ += sum;
  }

  // One operation erases the oldest key and adds a fresh one.
  [[gnu::noinline]] void churn() {
    auto&& table = peer_.table(0);
    const std::size_t ring = keys_.size();
    std::size_t oldest = oldest_;
    std::size_t fresh = (oldest + work_.size) % ring;
    for (std::size_t left = work_.operations; left > 0; --left) {
      peer_.erase(table, keys_[oldest]);
      peer_.set(table, keys_[fresh], 1);
      if (++oldest == ring) oldest = 0;
      if (++fresh == ring) fresh = 0;
    }
    oldest_ = oldest;
  }

  [[gnu::noinline]] void walk_by_key() {
    for (std::size_t i = 0; i < work_.tables; ++i) sum_ += peer_.walk_by_key(peer_.table(i));
  }
  [[gnu::noinline]] void iterate() {
    for (std::size_t i = 0; i < work_.tables; ++i) sum_ += peer_.iterate(peer_.table(i));
  }

  const Workload& work_;
  Peer peer_;
  std::vector<typename Peer::NumberKey> keys_;
  std::vector<typename Peer::NumberKey> probes_;
  std::vector<typename Peer::StringKey> string_probes_;
  std::size_t oldest_ = 0;
  std::uint64_t sum_ = 0;
};

}  // namespace bench
