// What a correct table would hold, and what it may do in a call.
//
// Model itself describes a map with unique keys, such as std::unordered_map (models/map.cpp). Each
// other kind of table is one file in models/ that overrides what differs, and one line in
// make_model. The checker, and the check of a history of threads, ask a Model and need not know
// its kind. An order is no kind, since a table of any kind may promise one: see verbs/order.cpp.
//
// A model shares no code with any subject, not even the rule for when two keys are equal. Its
// containers hold types of our own, because the linker keeps one copy of each template instance,
// and an instance shared with a subject would carry that subject's instrumentation.
#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "tablefuzz/check/plan.h"
#include "tablefuzz/subject/subject.h"

namespace tablefuzz::check {

class CheckedTable;

// Five traversals of a table may be in progress at once, and each marks entries in its own lane.
// Lanes 0 and 1 are the cursors, 2 is a whole walk, and 3 and 4 are the scans.
inline constexpr int walk_lane = 2;
inline constexpr int first_scan_lane = 3;

// An entry. In a multimap, one record stands for all the entries with the same key and value.
struct Record {
  Datum key;  // as it was first stored
  Datum value;
  const void* address = nullptr;     // where the table last showed it
  std::uint32_t address_layout = 0;  // the table's layout number at that time
  std::uint32_t stored = 0;          // its serial number, in the order of insertion
  // By lane, the number of the last traversal that met it, and how many copies that one has met.
  std::array<std::uint32_t, 5> met_by{};
  std::array<std::uint32_t, 3> met_copies{};
  std::uint32_t copies = 1;
  std::uint32_t place_in_group = 0;  // in a multimap, its index among the records of its key
};

// Hands out blocks of one size and reuses them, since a sanitizer's malloc costs more than the
// operation that is being checked. Its memory is not on the heap, and goes on to the next pool.
class NodePool {
 public:
  NodePool() = default;
  ~NodePool();
  NodePool(const NodePool&) = delete;
  NodePool& operator=(const NodePool&) = delete;

  void* take(std::size_t bytes);
  void give_back(void* node);

 private:
  // Each list is linked through the first bytes of its items.
  void* slabs_ = nullptr;
  void* free_nodes_ = nullptr;
  std::byte* unused_ = nullptr;
  std::size_t unused_bytes_ = 0;
};

template <class T>
struct NodeAllocator {
  using value_type = T;
  // A map also allocates its buckets, which are pointers.
  static constexpr bool is_node = !std::is_pointer_v<T>;

  explicit NodeAllocator(NodePool* nodes) : pool(nodes) {}
  template <class U>
  NodeAllocator(const NodeAllocator<U>& other) : pool(other.pool) {}

  T* allocate(std::size_t count) {
    if constexpr (is_node) return static_cast<T*>(pool->take(sizeof(T)));
    return std::allocator<T>().allocate(count);
  }
  void deallocate(T* block, std::size_t count) {
    if constexpr (is_node) return pool->give_back(block);
    std::allocator<T>().deallocate(block, count);
  }
  friend bool operator==(const NodeAllocator&, const NodeAllocator&) = default;

  NodePool* pool;
};

class Model {
 public:
  // `table` is asked only about its key and value types, never about its contents.
  Model(const Plan& plan, Table& table, NodePool& pool);
  virtual ~Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  // The contents. Iteration gives pairs whose `second` is a Record.

  std::size_t size() const { return size_; }
  auto begin() { return records_.begin(); }
  auto end() { return records_.end(); }
  // In the order of insertion, if the table promises that order.
  std::vector<Entry> entries() const;
  // The `stored` of the entry that was inserted last.
  std::uint32_t last_stored() const { return last_stored_; }

  // The key's entry. In a multimap, any of its entries.
  virtual Record* find(Datum key);
  // The key's entry. In a multimap, only the one with this value.
  virtual Record* find(Datum key, Datum /*value*/) { return find(key); }
  // The entry that has the record's key and this value, or else the record itself.
  virtual Record& prefer_value(Record& record, Datum /*value*/) { return record; }
  // How many entries have the record's key.
  virtual std::size_t count(const Record& /*record*/) const { return 1; }
  std::size_t count(Datum key);

  // Gives the entry's record, and whether an entry was added. If none was, the old value stays.
  virtual std::pair<Record&, bool> insert(Datum key, Datum value);
  // Returns false, and does nothing, if an entry with another value needs another record.
  virtual bool overwrite_in_place(Record& record, Datum value);
  // Erases one copy of the entry.
  virtual void erase(Record& record);
  virtual void clear();
  // Both models must be of the same kind.
  virtual void swap(Model& other);

  virtual void note_address(Record& record, const void* address, std::uint32_t layout);
  void forget_addresses();
  // Notes that a traversal has moved on to the record's key. True if it had been there before.
  virtual bool returns_to_key(const Record& /*record*/, int /*lane*/, std::uint32_t /*traversal*/) {
    return false;
  }

  // Keys and values.

  // One key that stands for all those which the table takes for equal to this one.
  Datum canonical_key(Datum key) const;
  bool same_key(Datum left, Datum right) const {
    return canonical_key(left) == canonical_key(right);
  }
  // Whether a table that holds the record may hand its key back as `key`.
  virtual bool spells(const Record& record, Datum key) const;
  // The value that the table hands back after it was given this one.
  Datum held_as(Datum value) const {
    return own_types_ && !value.is_nil() ? Datum::integer(table_.value_class(value.as_integer()))
                                         : value;
  }
  // A script may make keys equal modulo some number, and a copy or a swap may change that number.
  // This asks the table for it again.
  void follow_modulus();
  std::uint32_t modulus() const { return modulus_; }
  // As a message shows them. Nil stands for no entry.
  virtual std::string key_text(Datum key) const;
  virtual std::string value_text(Datum value) const;

  // What a call on one key may answer, and what it leaves.

  // The key's value after the call, given its value before. Nil is no entry.
  Datum value_after(Verb verb, Datum held, Datum given) const;
  // The count that the call must give if `held` entries had its key, or nothing if any is legal.
  virtual std::optional<std::int64_t> legal_matches(Verb verb, std::size_t held) const;

  // Which calls the table is given, and what they are free to do.

  // The call that carries out a `set`, whose value may be nil.
  virtual Call call_for_set(const Call& set) const;
  virtual bool takes_nil_keys() const { return false; }
  // Whether the table answers this lookup through Table::walk.
  virtual bool answers_by_walk(Verb /*lookup*/) const { return false; }
  // The largest size that a range may be inserted up to, after a script's first `operations`.
  virtual std::size_t most_after_range(std::uint64_t /*operations*/) const { return SIZE_MAX; }
  // What erasing a key that is absent may do to the table's slots.
  virtual Change effect_of_erasing_absent_key() const { return Change::erase; }
  virtual bool invalidates_traversals(Change effect) const { return effect != Change::none; }
  // Whether an injected failure may strike in a call on one key that has this effect.
  virtual bool may_fail(Verb verb, Change /*effect*/) const {
    return info(verb).is(trait::may_throw);
  }
  // Whether the strong guarantee covers a call that failed through this fault.
  virtual bool is_strong(Verb verb, Fault fault) const;

  // For a table that drops entries by itself. `checked` is the table that this is the model of.

  // Such a table is never full, and any lookup may change which entry it drops next.
  virtual bool drops_entries() const { return false; }
  // Finds out as much of what was dropped as the check of this call needs to know.
  virtual void prepare_for(CheckedTable& /*checked*/, const Call& /*call*/) {}
  // Notes the uses of entries that a call on one key is about to make.
  virtual void note_use(CheckedTable& /*checked*/, const Call& /*call*/) {}
  // After a change, drops what the table must have dropped.
  virtual void drop_overflow(CheckedTable& /*checked*/) {}
  // Finds out which entries the table dropped where it had the choice. False if it dropped too few.
  virtual bool identify_dropped(CheckedTable& /*checked*/) { return true; }
  // Until the table is empty again, it may drop any entry.
  virtual void forget_order_of_use() {}
  // The entries have been copied from `source`, so they must be dropped in its order.
  virtual void copy_order_of_use(const Model& /*source*/) {}
  // What to add to a report of wrong contents: the last eviction, or that the table may be a cache.
  virtual std::string note_on_dropping() const;

  // How the table is measured.

  // Whether the keys 1, 2, 3 and so on may be stored without hashing.
  virtual bool has_array_part() const { return false; }
  // How many keys collide with this one, given the most comparisons that a call on it has made.
  virtual std::size_t probe_length(Datum /*key*/, std::size_t comparisons) const {
    return comparisons;
  }

 protected:
  struct Key {
    Datum datum;
    std::int64_t value = 0;  // only in a multimap
    friend bool operator==(const Key&, const Key&) = default;
  };
  struct Hash {
    std::size_t operator()(const Key& key) const noexcept;
  };
  using Records = std::unordered_map<Key, Record, Hash, std::equal_to<>,
                                     NodeAllocator<std::pair<const Key, Record>>>;

  virtual Datum canonical_real(Datum key) const { return key; }
  // Finds the record under `place`, or makes one for the entry. It does not change `size_`.
  std::pair<Record&, bool> find_or_add(Key place, Entry entry);

  const Plan& plan_;
  Table& table_;
  Records records_;
  std::size_t size_ = 0;

 private:
  bool own_types_;
  std::uint32_t modulus_ = 0;
  std::uint32_t last_stored_ = 0;
};

// An empty model of the kind that the plan calls for.
std::unique_ptr<Model> make_model(const Plan& plan, Table& table, NodePool& pool);

// Whether the verb's key and value stand for the entries of detail::ListItems.
constexpr bool takes_list(Verb verb) { return (info(verb).styles & style::repeated) != 0; }
// Whether the verb is one call that reads or changes a single entry.
constexpr bool is_on_one_entry(Verb verb) {
  return info(verb).work == Work::one_call && !takes_list(verb);
}

// No table can hold such a key.
inline bool is_nil_or_nan(Datum key) { return key.is_nil() || key.is_nan(); }

}  // namespace tablefuzz::check
