// A map with linear probing and one bug, for docs/getting-started.md.
#pragma once

#include <functional>
#include <list>
#include <optional>
#include <utility>
#include <vector>

namespace my {

template <class Key, class Value, class Hash = std::hash<Key>>
class probe_map {
 public:
  using value_type = std::pair<const Key, Value>;
  using iterator = typename std::list<value_type>::iterator;

  probe_map() = default;
  probe_map(const probe_map&) = delete;
  probe_map& operator=(const probe_map&) = delete;

  iterator begin() { return entries_.begin(); }
  iterator end() { return entries_.end(); }
  std::size_t size() const { return entries_.size(); }

  iterator find(const Key& key) {
    const std::optional<Slot>& slot = slots_[index_for(key, hash_(key))];
    return slot ? slot->entry : end();
  }

  std::pair<iterator, bool> insert(const value_type& entry) {
    if (2 * entries_.size() >= slots_.size()) grow();
    const std::size_t hash = hash_(entry.first);
    std::optional<Slot>& slot = slots_[index_for(entry.first, hash)];
    if (slot) return {slot->entry, false};
    slot = Slot{entries_.insert(end(), entry), hash};
    return {slot->entry, true};
  }

  std::size_t erase(const Key& key) {
    std::size_t index = index_for(key, hash_(key));
    if (!slots_[index]) return 0;
    entries_.erase(std::exchange(slots_[index], std::nullopt)->entry);
    // The rest of the run may have been placed past the slot that is now free.
    std::size_t free = index;
    for (++index; index < slots_.size() && slots_[index]; ++index) {
      if (steps(slots_[index]->hash, index) < steps(free, index)) continue;
      slots_[free].swap(slots_[index]);
      free = index;
    }
    return 1;
  }

 private:
  // A slot keeps its hash, so that moving it calls nothing that could throw.
  struct Slot {
    iterator entry;
    std::size_t hash;
  };

  std::size_t after(std::size_t index) const { return (index + 1) % slots_.size(); }

  // The count of slots is a power of two, so the subtraction may wrap.
  std::size_t steps(std::size_t from, std::size_t to) const { return (to - from) % slots_.size(); }

  std::size_t index_for(const Key& key, std::size_t hash) const {
    std::size_t index = hash % slots_.size();
    while (slots_[index] && !(slots_[index]->entry->first == key)) index = after(index);
    return index;
  }

  void grow() {
    std::vector<std::optional<Slot>> old(2 * slots_.size());
    old.swap(slots_);
    for (const std::optional<Slot>& slot : old) {
      if (!slot) continue;
      std::size_t index = slot->hash % slots_.size();
      while (slots_[index]) index = after(index);
      slots_[index] = slot;
    }
  }

  std::list<value_type> entries_;
  std::vector<std::optional<Slot>> slots_{8};
  Hash hash_;
};

}  // namespace my
