// Makes the calls of a cost rule's workload on fresh tables, and counts what they cost. There is no
// model, so the answers are not checked.
#pragma once

#include "tablefuzz/check/checked_table.h"

namespace tablefuzz::check {

// Thrown by any call of a Workbench once the run is over.
struct RunIsOver {};

// A workload names its keys by index. They are scattered_key(index), or else index + 1.
class Workbench {
 public:
  Workbench(RunContext& run_context, TracedCall::Keys keys) : context(run_context), keys_(keys) {}

  // Making table 0 begins a workload. A trace holds only the last workload.
  std::unique_ptr<Table> new_table(int index = 0);

  // `loop_calls` tells the trace how many calls each round of the caller's loop makes.
  void set(Table& table, std::size_t index, int loop_calls = 1);
  void erase(Table& table, std::size_t index, int loop_calls = 1);
  void clear(Table& table);
  void fill(Table& table, std::size_t size);
  // Erases the oldest key of a table of this size, and sets a new one.
  void churn(Table& table, std::size_t size, std::size_t round);
  std::vector<Datum> keys_in_order(Table& table, std::size_t size);
  // Sets a key that keys_in_order gave. The trace has one call for them all.
  void set_walked(Table& table, Datum walked);

  // The hashes, comparisons and copies so far, plus one unit for each bytes_per_work allocated.
  double work() const;
  // The same, and a reproducer starts to count here.
  double work_from_here();
  double live_bytes() const;

  // Two sizes at which a table is about to grow, about `ratio` apart and at most `most`. A table is
  // fullest there, and so at its slowest.
  std::pair<std::size_t, std::size_t> fullest_sizes(std::size_t most, std::size_t ratio);

  // Adds to the words which keys were used.
  std::string symptom(std::string words) const;

  RunContext& context;

 private:
  Datum one() const;
  void call_on_key(Table& table, Verb verb, std::size_t index, int loop_calls);
  template <class Function>
  void traced(TracedCall call, const Function& function);

  TracedCall::Keys keys_;
  int table_ = 0;
};

}  // namespace tablefuzz::check
