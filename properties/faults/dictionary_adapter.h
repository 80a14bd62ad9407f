// The adapter of Dictionary, as its user would write it for --adapter.
#pragma once

#include "dictionary.h"

struct Adapter {
  void set(std::int64_t key, std::int64_t value) { table.put(key, value); }
  void set_2(std::int64_t key, std::int64_t value) { table.find_or_add(key).value = value; }
  const std::int64_t* get(std::int64_t key) {
    const faults::Dictionary::Slot* slot = table.find(key);
    return slot != nullptr ? &slot->value : nullptr;
  }
  bool erase(std::int64_t key) { return table.remove(key); }
  void for_each(auto visit) {
    for (const faults::Dictionary::Slot& slot : table.entries()) visit(slot.key, slot.value);
  }
  std::size_t size() const { return table.size(); }
  std::size_t capacity() const { return table.capacity(); }

  std::uint64_t scan(std::uint64_t cursor, auto visit) { return table.scan(cursor, visit); }
  void maintain(std::size_t /*steps*/) { table.shrink(); }
  std::string save() const { return table.save(); }
  void load(const std::string& bytes) { table.load(bytes); }

  faults::Dictionary table;
};
