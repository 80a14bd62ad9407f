// Where Lua 5.1.5 keeps each key of a table, worked out by the rules of its ltable.c.
// It holds no values, is slow and plain, and shares no code with the engine.
#pragma once

#include <cstdint>
#include <vector>

#include "tablefuzz/script/settings.h"
#include "tablefuzz/subject/subject.h"

namespace tablefuzz {

class Lua51Layout {
 public:
  explicit Lua51Layout(HashBehaviour hash) : hash_(hash) {}

  // As `t[key] = value` in Lua, where a nil value adds an absent key too. Numbers are reals.
  void set(Datum key, bool has_value);
  // These four are the engine's own, and follow its manual.
  void erase(Datum key);
  void clear();
  void reserve(std::size_t array_slots, std::size_t hash_keys);
  void shrink_to_fit() { rehash(nullptr); }

  Shape shape() const { return {.hash_slots = nodes_.size(), .array_slots = array_.size()}; }
  // Whether a slot of the hash part has this key, value or lack of one, link and home.
  bool has_slot(std::size_t index, const Slot& slot) const;
  // Whether `next` takes the key.
  bool remembers(Datum key) const;
  std::int64_t length() const;

 private:
  static constexpr std::int64_t none = -1;

  struct Key {
    std::uint64_t identity = 0;
    std::uint64_t hash = 0;
    bool is_reduced_by_remainder = false;  // otherwise by a mask
    std::uint64_t index = 0;               // its value if that is a whole number above 0
  };
  struct Node {
    Key key;
    std::int64_t next = none;
    bool has_key = false;
    bool has_value = false;
  };

  Key key_for(Datum datum) const;
  bool is_in_array(const Key& key) const { return key.index != 0 && key.index <= array_.size(); }
  std::int64_t main_position(const Key& key) const;
  std::int64_t find(const Key& key) const;
  bool has_index(std::uint64_t index) const;
  void put(const Key& key, bool has_value);
  bool add(const Key& key, bool has_value);
  void rehash(const Key* pending);
  void resize(std::size_t array_slots, std::size_t hash_keys);

  HashBehaviour hash_;
  std::vector<bool> array_;  // which slots have a value
  std::vector<Node> nodes_;
  std::int64_t last_free_ = 0;  // every node from here up has been used
};

}  // namespace tablefuzz
