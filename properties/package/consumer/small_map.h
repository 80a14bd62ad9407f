// A user's map, with linear probing. SMALL_MAP_FAULT in the environment plants a fault in it.
#pragma once

#include <cstdlib>
#include <functional>
#include <list>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace small {

inline bool has_fault(std::string_view fault) {
  static const char* const planted = std::getenv("SMALL_MAP_FAULT");
  return planted != nullptr && planted == fault;
}

template <class Key, class Value, class Hash = std::hash<Key>>
class Map {
 public:
  using value_type = std::pair<const Key, Value>;
  using iterator = typename std::list<value_type>::iterator;

  Map() = default;
  Map(const Map&) = delete;
  Map& operator=(const Map&) = delete;

  iterator begin() { return entries_.begin(); }
  iterator end() { return entries_.end(); }
  std::size_t size() const { return has_fault("size") ? 0 : entries_.size(); }

  iterator find(const Key& key) { return slots_[slot_for(key)].value_or(end()); }

  // This compiles only where keys are numbers.
  Value& at(const Key& key) {
    if (find(key) == end()) throw std::out_of_range(std::to_string(key));
    return find(key)->second;
  }

#ifdef SMALL_MAP_TYPO
  bool contains(const Key& key) { return entries_.fnd(key) != end(); }
#endif

  std::pair<iterator, bool> insert(const value_type& entry) {
    if (2 * entries_.size() >= slots_.size()) grow();
    std::optional<iterator>& slot = slots_[slot_for(entry.first)];
    if (slot) return {*slot, false};
    slot = entries_.insert(end(), entry);
    return {*slot, true};
  }

  std::size_t erase(const Key& key) {
    std::size_t index = slot_for(key);
    if (!slots_[index]) return 0;
    entries_.erase(*std::exchange(slots_[index], std::nullopt));
    // The rest of the run may have been placed past the slot that is now free.
    while (slots_[index = after(index)]) {
      if (index == 0 && has_fault("wrong")) break;
      if (index == 0 && has_fault("crash")) return *static_cast<volatile std::size_t*>(nullptr);
      const auto entry = *std::exchange(slots_[index], std::nullopt);
      slots_[slot_for(entry->first)] = entry;
    }
    return 1;
  }

 private:
  std::size_t after(std::size_t index) const { return (index + 1) % slots_.size(); }

  std::size_t slot_for(const Key& key) const {
    std::size_t index = hash_(key) % slots_.size();
    while (slots_[index] && !((*slots_[index])->first == key)) index = after(index);
    return index;
  }

  void grow() {
    slots_.assign(2 * slots_.size(), std::nullopt);
    for (auto entry = begin(); entry != end(); ++entry) slots_[slot_for(entry->first)] = entry;
  }

  std::list<value_type> entries_;
  std::vector<std::optional<iterator>> slots_{8};
  Hash hash_;
};

}  // namespace small
