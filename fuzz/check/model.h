// What a table should hold. It shares nothing with any subject, not even the rule for when two keys
// are one. Its types are private to the harness: the linker keeps one copy of a template, and one
// shared with a subject would carry that subject's instrumentation.
#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "tablefuzz/check/plan.h"
#include "tablefuzz/subject/subject.h"

namespace tablefuzz::check {

// The traversals that may be in progress at once: two cursors, a walk, and two scans.
inline constexpr int walk_lane = 2;
inline constexpr int first_scan_lane = 3;

// An entry. Where keys repeat, it stands for all those with the same key and value.
struct Record {
  Datum key;  // as it was first stored
  Datum value;
  const void* address = nullptr;
  std::uint32_t address_layout = 0;  // the layout of the table in which it was seen there
  std::uint32_t stored = 0;          // goes up with each entry that is inserted
  // By lane, the number of the last traversal to meet it, and how many copies that has met.
  std::array<std::uint32_t, 5> met_by{};
  std::array<std::uint32_t, 3> met_copies{};
  std::uint32_t copies = 1;
  std::uint32_t place_in_group = 0;
};

// Where keys repeat, the entries of one key.
struct Group {
  std::vector<Record*> records;
  std::size_t size = 0;
  std::array<std::uint32_t, 3> entered_by{};  // by lane, the last traversal to come to it
};

// Hands out blocks of one size and reuses them, since a sanitizer's malloc costs more than the
// operation that is being checked.
class NodePool {
 public:
  void* take(std::size_t bytes);
  void give_back(void* node);

 private:
  std::vector<std::unique_ptr<std::byte[]>> slabs_;
  std::byte* unused_ = nullptr;
  std::size_t unused_nodes_ = 0;
  void* free_list_ = nullptr;
};

class Model {
  struct Key {
    Datum datum;
    std::int64_t value = 0;  // only where keys repeat
    friend bool operator==(const Key&, const Key&) = default;
  };
  struct Hash {
    std::size_t operator()(const Key& key) const noexcept;
  };
  template <class T>
  struct Allocator {
    using value_type = T;
    // The map also allocates its buckets, which are pointers.
    static constexpr bool is_node = !std::is_pointer_v<T>;

    explicit Allocator(NodePool* nodes) : pool(nodes) {}
    template <class U>
    Allocator(const Allocator<U>& other) : pool(other.pool) {}

    T* allocate(std::size_t count) {
      if constexpr (is_node) return static_cast<T*>(pool->take(sizeof(T)));
      return std::allocator<T>().allocate(count);
    }
    void deallocate(T* block, std::size_t count) {
      if constexpr (is_node) return pool->give_back(block);
      std::allocator<T>().deallocate(block, count);
    }
    friend bool operator==(const Allocator&, const Allocator&) = default;

    NodePool* pool;
  };
  using Map = std::unordered_map<Key, Record, Hash, std::equal_to<>,
                                 Allocator<std::pair<const Key, Record>>>;

 public:
  // `own_types` is the table, if it says which integers stand for equal keys.
  Model(const TableKind& kind, Table* own_types, NodePool& pool)
      : kind_(&kind), own_types_(own_types), map_(Map::allocator_type(&pool)) {}

  std::size_t size() const { return size_; }
  // The key's entry; where keys repeat, any of them.
  Record* find(Datum key);
  // The key's entry; where keys repeat, the one with this value.
  Record* find(Datum key, Datum value);
  std::size_t count(Datum key);
  // Null unless keys repeat and the table holds this one.
  Group* group(Datum key);

  // The entry's record, and whether it was added. An existing one keeps its value.
  std::pair<Record&, bool> insert(Datum key, Datum value);
  // One copy of it.
  void erase(Record& record);
  void clear();
  void forget_addresses();
  void swap(Model& other);
  // The `stored` of the latest entry.
  std::uint32_t last_stored() const { return last_stored_; }

  bool same_key(Datum left, Datum right) const { return key_for(left) == key_for(right); }
  // Whether a table that holds the record may hand its key back as `key`.
  bool spells(const Record& record, Datum key) const;

  std::uint32_t modulus() const { return modulus_; }
  void set_modulus(std::uint32_t modulus);

  // Each element's `second` is a Record.
  auto begin() { return map_.begin(); }
  auto end() { return map_.end(); }

 private:
  Key key_for(Datum key) const;

  const TableKind* kind_;
  Table* own_types_;
  std::uint32_t modulus_ = 0;
  std::uint32_t last_stored_ = 0;
  std::size_t size_ = 0;
  Map map_;
  std::unordered_map<Key, Group, Hash> groups_;
};

}  // namespace tablefuzz::check
