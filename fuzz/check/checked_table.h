// One table of the subject, beside all that the checker knows of it.
#pragma once

#include <utility>

#include "tablefuzz/check/run_context.h"

namespace tablefuzz::check {

// What a call into the subject is allowed.
struct CallPermissions {
  Rule rule = Rule::error;  // the rule that an unexpected exception breaks
  bool injectable = false;  // the script's pending failure may strike in it
  bool may_refuse_key = false;
  bool may_throw = false;  // anything at all: the caller judges it
  // The entries that the table will hold after it, if it may need more room. It may then be
  // refused: see refusals.h.
  std::optional<std::size_t> needs_room = {};
};

// A traversal in progress.
struct Traversal {
  std::uint32_t number = 0;  // 0 if there is none
  std::size_t unmet = 0;
  bool backward = false;
  Datum last_key;
  std::uint32_t last_stored = 0;  // its Record::stored
};

struct Scan {
  std::uint32_t number = 0;  // 0 if there is none
  std::uint64_t cursor = 0;
  std::uint32_t began = 0;  // it must meet the entries whose Record::stored is no later
};

class CheckedTable {
 public:
  CheckedTable(RunContext& run_context, int table_index, std::unique_ptr<Table> subject_table);

  // Makes a call on the table, through `function`, and records it if the run is traced.
  template <class Function>
  Ending call(const Call& call, const CallPermissions& permissions, const Function& function,
              TracedCall::Kind kind = TracedCall::Kind::call) {
    if (permissions.needs_room > most_entries_) return Ending::refused;
    if (context.recorder) [[unlikely]] {
      trace(call, kind);
    }
    context.growing = permissions.needs_room ? this : nullptr;
    const Ending ending = context.guard(permissions.injectable, function);
    context.growing = nullptr;
    return ending == Ending::threw ? judge_exception(call, permissions) : ending;
  }
  // A lookup of the checker's own. Nothing if it did not return.
  std::optional<Answer> look_up(Datum key);

  void violation(Rule rule, std::string_view symptom, std::string expected, std::string got,
                 const Expectation& expectation = {}, std::string habit = {});
  // As a message shows them.
  std::string key_text(Datum key);
  std::string value_text(Datum value);
  // What `get` of the key should have given, and did.
  void wrong_lookup(Datum key, const Record* record, Datum got);

  // The value that the table hands back after it was given this one.
  Datum held_as(Datum value) {
    const bool is_own = context.contract.own_types && !value.is_nil();
    return is_own ? Datum::integer(table->value_class(value.as_integer())) : value;
  }

  // These bring the model in line with what the table was told.
  void forget(Record& record);  // one copy of it, where keys repeat
  void forget_all();
  void end_traversals() { cursors[0].number = cursors[1].number = 0; }
  void follow_modulus();

  // Checks a whole walk, walk-erase, walk-set, or the equal-range of a repeated key.
  void walk(const Call& call);
  void check_address(Record& record, const void* address);

  // What a comparison costs, in entries.
  std::size_t weight() const;
  // Notes a change that took `work` steps of any table, then compares everything if enough has
  // been done since the last time to pay for that.
  void changed(std::size_t work = 1);
  // The same after a call that threw or was refused: the contents must be as they were if
  // `unchanged`, and otherwise only agree with themselves. With `keeps_keys`, no key may be lost.
  void survived(Ending ending, bool unchanged, bool keeps_keys = false);
  // Checks size, traversal and lookup, each apart from the others, and the audit. Returns
  // whether all of them were right.
  bool compare();
  void compare_if_changed() {
    if (unchecked && !context.options.compares_after) compare();
  }
  // From now on the table must take this many entries without a rehash.
  void expect_room_for(std::size_t entries);

  // The states that the table is in, or went through since the last call, as bits.
  std::uint32_t take_states();

  RunContext& context;
  int index;
  std::unique_ptr<Table> table;
  Model model;
  std::array<Traversal, 2> cursors;
  std::array<Scan, 2> scans;
  CheckedTable* source = nullptr;  // the table that the call in progress takes entries from
  bool unchecked = true;
  bool moved_from = false;
  // After a reserve or the like: the entries that a table which never grows must still take.
  std::optional<std::size_t> given_room;
  std::size_t reserved = 0;  // entries that the table must take without a rehash
  std::size_t longest_probe = 0;
  std::size_t most_comparisons = 0;  // of keys, in any one call
  std::size_t bound_credit = 0;      // pays for checking lower-bound against every entry
  std::uint32_t events = 0;          // states gone through, as bits
  Style lookup_style = 0;            // of the checker's own lookups
  Datum newest_key;                  // the last that the table was asked to store

 private:
  void trace(const Call& call, TracedCall::Kind kind);
  void trace_shape();
  Ending judge_exception(const Call& call, const CallPermissions& permissions);
  bool notice_resize();
  bool holds_any_of(std::size_t after, std::size_t last);
  void adopt_contents(bool keeps_keys);
  void compare_lookups();
  void expect_absent(Datum key);

  std::optional<Shape> shape_;
  std::size_t most_entries_ = SIZE_MAX;  // that any call may need room for
  std::size_t credit_ = 0;
  std::size_t deletions_ = 0;         // since the last resize
  std::array<Datum, 4> erased_keys_;  // the most recent
  std::uint32_t layout_;              // changes whenever the table is free to move its entries
};

// While one lives, calls are the checker's own and not the script's.
class Comparing {
 public:
  explicit Comparing(RunContext& context)
      : context_(context), outer_(std::exchange(context.comparing, true)) {}
  ~Comparing() { context_.comparing = outer_; }
  Comparing(const Comparing&) = delete;
  Comparing& operator=(const Comparing&) = delete;

 private:
  RunContext& context_;
  bool outer_;
};

// The checks of each family of verbs.
void check_lookup(CheckedTable& checked, const Call& call);
void check_store(CheckedTable& checked, const Call& call);
void check_remove(CheckedTable& checked, const Call& call);
void check_query(CheckedTable& checked, const Call& call);
void check_traverse(CheckedTable& checked, const Call& call);
void check_adjust(CheckedTable& checked, const Call& call);
void check_combine(CheckedTable& checked, CheckedTable& other, const Call& call);
void check_cost(RunContext& context, const Call& call);

// Fails unless every member that the table declares compiles, or is accepted not to.
void check_members_compile(CheckedTable& checked);
void check_size(CheckedTable& checked);
void check_bound(CheckedTable& checked, const Call& call, const Answer& answer);
void check_scan(CheckedTable& checked, const Call& call);
// Checks that a traversal may meet this entry after the last one that it met.
void check_order(CheckedTable& checked, const Traversal& traversal, int lane, const Record& record);
// Where a habit lets the table keep an entry's value or take the offered one, follows its choice.
void follow_overwrite(CheckedTable& checked, Record& record, Datum offered);
// Stores in the model the entries of the list that insert-list and list-new stand for.
void store_list(CheckedTable& checked, const Call& call);
// What the model holds; in the order of insertion, where the table keeps that.
std::vector<Entry> entries_of(CheckedTable& checked);
// Makes a moved-from table fit for use.
void clear_moved_from(CheckedTable& checked);

// Whether a call that was refused, or that an injected failure struck in, must have changed
// nothing.
bool must_be_unchanged(const RunContext& context, Ending ending, Verb verb);

inline bool is_nil_or_nan(Datum key) { return key.is_nil() || key.is_nan(); }

}  // namespace tablefuzz::check
