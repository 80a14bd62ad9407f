// A cache: a map of at most max_size() entries, which drops one entry to make room for a new key.
//
// Under `--evicts lru` or `fifo` the model keeps its entries in the order in which the table must
// drop them. Under `any`, or while that order is unknown, the model only counts an eviction. The
// dropped entry's record then stays, outside size(), until verbs/eviction.cpp finds out which it
// is.
#pragma once

#include <list>

#include "tablefuzz/check/model.h"

namespace tablefuzz::check {

class CacheModel final : public Model {
 public:
  CacheModel(const Plan& plan, Table& table, NodePool& pool);

  std::pair<Record&, bool> insert(Datum key, Datum value) override;
  void erase(Record& record) override;
  void clear() override;
  void swap(Model& other) override;

  bool drops_entries() const override { return true; }
  void forget_order_of_use() override { knows_order_ = false; }
  void copy_order_of_use(const Model& source) override;
  std::string note_on_dropping() const override;

  // These make calls on the table, and are in verbs/eviction.cpp.
  void prepare_for(CheckedTable& checked, const Call& call) override;
  void note_use(CheckedTable& checked, const Call& call) override;
  void drop_overflow(CheckedTable& checked) override;
  bool identify_dropped(CheckedTable& checked) override;

 private:
  bool is_use(const Call& call) const;
  void move_to_end(const Record& record);
  // Moves the key's entry to the end of the queue, if the call counts as a use of it.
  void note_call(const Call& call);

  // For a model that holds more than its capacity: the entry that the table must have dropped,
  // which the caller erases. If it may have dropped any, this counts an unidentified eviction and
  // returns null.
  Record* evict();
  std::size_t unidentified_evictions() const { return records_.size() - size_; }
  // No cache may drop an entry to make room for that same entry.
  bool may_have_dropped(const Record& record) const { return &record != newest_; }
  // Takes back one unidentified eviction, and erases the entry that it dropped.
  void forget_evicted(CheckedTable& checked, Record& record);

  std::size_t capacity_;
  // From the entry that is to be dropped first. It includes those of unidentified evictions.
  std::list<Record*> queue_;
  std::unordered_map<const Record*, std::list<Record*>::iterator> places_;
  bool knows_order_ = true;
  const Record* newest_ = nullptr;
  Datum last_evicted_;  // the key that the policy last made it drop, or nil
};

}  // namespace tablefuzz::check
