// One table of the subject, beside all that the checker knows of it.
#pragma once

#include "run_context.h"

namespace tablefuzz::check {

// A traversal in progress.
struct Traversal {
  std::uint32_t number = 0;  // 0 if there is none
  std::size_t unmet = 0;
  Datum last_key;
};

class CheckedTable {
 public:
  static constexpr int walk_lane = 2;  // in Record::met_by, after the two cursors

  CheckedTable(RunContext& run_context, std::unique_ptr<Table> subject_table);

  // These bring the model in line with what the table was told.
  void forget(const Record& record);
  void forget_all();
  void end_traversals() { cursors[0].number = cursors[1].number = 0; }

  // Starts a traversal in a lane, checks an entry that it met, and checks that it missed none.
  Traversal begin_traversal();
  Record* meet(Traversal& traversal, int lane, Datum key, Datum value);
  void end_traversal(Traversal& traversal, int lane);
  // Checks a whole walk, walk-erase or walk-set.
  void walk(const Call& call);
  void check_address(Record& record, const void* address);

  // What a comparison costs, in entries.
  std::size_t weight() const;
  // Notes a change that took `work` steps of any table, then compares everything if enough has
  // been done since the last time to pay for that.
  void changed(std::size_t work = 1);
  // The same after a call threw an injected failure: the contents must be as they were if
  // `unchanged`, and otherwise only agree with themselves.
  void survived_failure(bool unchanged);
  // Checks size, traversal and lookup, each apart from the others, and the audit. Returns
  // whether all of them were right.
  bool compare();
  void compare_if_changed() {
    if (unchecked) compare();
  }

  // The states that the table is in, or went through since the last call, as bits.
  std::uint32_t take_states();

  RunContext& context;
  std::unique_ptr<Table> table;
  Model model;
  std::array<Traversal, 2> cursors;
  bool unchecked = true;
  bool moved_from = false;
  std::size_t reserved = 0;  // entries that the table must take without a rehash
  std::size_t longest_probe = 0;
  Datum newest_key;  // the last that the table was asked to store

 private:
  bool notice_resize();
  bool holds_any_of(std::size_t after, std::size_t last);
  void adopt_contents();
  void compare_lookups();
  void expect_absent(Datum key);

  std::optional<Shape> shape_;
  std::size_t credit_ = 0;
  std::size_t deletions_ = 0;  // since the last resize
  std::uint32_t events_ = 0;
  std::array<Datum, 4> erased_keys_;  // the most recent
};

// The checks of each family of verbs.
void check_lookup(CheckedTable& checked, const Call& call);
void check_store(CheckedTable& checked, const Call& call);
void check_remove(CheckedTable& checked, const Call& call);
void check_query(CheckedTable& checked, const Call& call);
void check_traverse(CheckedTable& checked, const Call& call);
void check_adjust(CheckedTable& checked, const Call& call);
void check_combine(CheckedTable& checked, CheckedTable& other, const Call& call);
void check_cost(RunContext& context, Subject& subject, const Call& call);

void check_size(CheckedTable& checked);
// Makes a moved-from table fit for use.
void revive(CheckedTable& checked);

}  // namespace tablefuzz::check
