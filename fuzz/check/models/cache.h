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

  std::size_t capacity() const { return capacity_; }
  // From the entry that is to be dropped first. It includes those of unidentified evictions.
  const std::list<Record*>& queue() const { return queue_; }

  // Moves the key's entry to the end of the queue, if the call counts as a use of it.
  void note_call(const Call& call);
  // Until the table is empty again, it may drop any entry.
  void forget_order() { knows_order_ = false; }
  // The entries have been copied from `source`, so they must be dropped in its order.
  void copy_order(const CacheModel& source);

  // For a model that holds more than its capacity: the entry that the table must have dropped,
  // which the caller erases. If it may have dropped any, this counts an unidentified eviction and
  // returns null.
  Record* evict();
  std::size_t unidentified_evictions() const { return records_.size() - size_; }
  // No cache may drop an entry to make room for that same entry.
  bool may_have_dropped(const Record& record) const { return &record != newest_; }
  // Takes back one unidentified eviction, so that the caller can erase the entry that was dropped.
  void identify_eviction() { ++size_; }

  // The key that the policy last made it drop, or nil.
  Datum last_evicted() const { return last_evicted_; }

 private:
  bool is_use(const Call& call) const;
  void move_to_end(const Record& record);

  std::size_t capacity_;
  std::list<Record*> queue_;
  std::unordered_map<const Record*, std::list<Record*>::iterator> places_;
  bool knows_order_ = true;
  const Record* newest_ = nullptr;
  Datum last_evicted_;
};

}  // namespace tablefuzz::check
