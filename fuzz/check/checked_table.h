// One table of the subject, with its model.
//
// The check of a verb (in verbs/) makes the call through `call` or `ask`, holds the answer to the
// model, brings the model up to date, and then calls `changed`. That compares the whole table with
// the model as often as a run can afford.
#pragma once

#include <utility>
#include <vector>

#include "tablefuzz/check/run_context.h"

namespace tablefuzz::check {

// The ways in which a call into the subject may end, other than by returning.
struct CallPermissions {
  Rule rule = Rule::error;      // the rule that any other exception breaks
  bool injectable = false;      // the script's pending failure may strike in it
  bool may_refuse_key = false;  // it may throw KeyRefused
  bool may_throw = false;       // it may throw anything, which the caller judges
  // If the call may need more room, the entries that the table will hold after it. The table may
  // then refuse the call: see refusals.h.
  std::optional<std::size_t> needs_room = {};
};

// A walk, or a cursor's traversal, in progress.
struct Traversal {
  std::uint32_t number = 0;  // 0 if there is none
  std::size_t unmet = 0;     // the entries that it has still to meet
  bool backward = false;
  Datum last_key;                 // of the entry that it met last
  std::uint32_t last_stored = 0;  // that entry's Record::stored
};

struct Scan {
  std::uint32_t number = 0;  // 0 if there is none
  std::uint64_t cursor = 0;
  std::uint32_t began = 0;  // it must meet the entries whose Record::stored is no later
};

class CheckedTable {
 public:
  CheckedTable(RunContext& run_context, int table_index, std::unique_ptr<Table> subject_table);

  // Runs `function`, which makes the call on the table, and judges any exception. The call is
  // recorded if the run is traced.
  template <class Function>
  Ending call(const Call& call, const CallPermissions& permissions, const Function& function,
              TracedCall::Kind kind = TracedCall::Kind::call) {
    if (permissions.needs_room > most_entries_) return Ending::refused;
    if (context.recorder) [[unlikely]] {
      trace(call, kind);
    }
    context.limits.growing = permissions.needs_room ? this : nullptr;
    const Ending ending = context.guard(permissions.injectable, function);
    context.limits.growing = nullptr;
    if (ending != Ending::returned && !context.plan.has_walk) remember_offered(call);
    return ending == Ending::threw ? judge_exception(call, permissions) : ending;
  }
  // The same for one of the script's calls on a key.
  Ending ask(const Call& asked, const CallPermissions& permissions, Answer& answer) {
    model.note_use(*this, asked);
    return call(asked, permissions, [&] { answer = call_table(*table, asked); });
  }
  // A `get` that is not in the script. Gives nothing if the call did not return.
  std::optional<Answer> look_up(Datum key);

  // As RunContext::violation, and names the table if the script has two.
  void violation(Rule rule, std::string_view symptom, std::string expected, std::string got,
                 const Expectation& expectation = {}, std::string habit = {});
  std::string key_text(Datum key) const { return model.key_text(key); }
  std::string value_text(Datum value) const { return model.value_text(value); }
  // Reports that a `get` gave `got`, where the model has `record`.
  void wrong_lookup(Datum key, const Record* record, Datum got);
  // Checks that the entry has not moved, unless it was free to.
  void check_address(Record& record, const void* address);

  // These erase from the model, and keep the traversals in step. `forget` erases one copy.
  void forget(Record& record);
  void forget_all();
  // Forgets all that was known of the table but its entries: cursors, scans and addresses.
  void forget_positions();
  // Both cursors must start again.
  void end_traversals() { cursors[0].number = cursors[1].number = 0; }
  // From now on the table must take this many entries without a rehash. 0 ends that promise.
  void expect_room_for(std::size_t entries) { reserved_ = entries; }
  // In a traced run, records the table's shape, for a reproducer to compare with a later one.
  void trace_shape();

  // Notes a change that costs any table `work` steps. Then compares the whole table, if the changes
  // since the last comparison have cost about as much as a comparison does.
  void changed(std::size_t work = 1);
  // Takes the place of `changed` after a call that was refused, or that an injected failure struck
  // in. If `unchanged`, the contents must be as they were. Otherwise size, walk and lookup need
  // only agree with each other, and with `keeps_keys` no key may be lost.
  void recover(Ending ending, bool unchanged, bool keeps_keys = false);
  // Whether such a call must have changed nothing.
  bool must_be_unchanged(Ending ending, Verb verb) const;

  // Compares size, traversal and lookup with the model, and runs the table's own audit. Returns
  // whether all of them were right. A cache's entries are looked up only if it `is_last` in the
  // run.
  bool compare(bool is_last = false);
  void compare_if_changed() {
    if (unchecked && !context.options.compares_after) compare();
  }
  // About how many entries and slots a comparison must visit.
  std::size_t comparison_cost() const;

  // The states that the table is in, or went through since this was last called, as bits.
  std::uint32_t take_states();

  RunContext& context;
  const int index;  // 0 for table a, 1 for table b
  std::unique_ptr<Table> table;
  const std::unique_ptr<Model> owned_model;
  Model& model;

  std::array<Traversal, 2> cursors;
  std::array<Scan, 2> scans;
  StateTracker states;
  RefusalEvidence evidence;
  bool unchecked = true;  // it has changed since the last comparison
  bool moved_from = false;
  Datum newest_key;              // the last that the table was asked to store
  Style lookup_style = 0;        // of the calls that `look_up` makes
  std::size_t bound_credit = 0;  // see check_bound

 private:
  void trace(const Call& call, TracedCall::Kind kind);
  Ending judge_exception(const Call& call, const CallPermissions& permissions);
  bool notice_resize();
  bool holds_key_between(std::size_t after, std::size_t last);
  void adopt_contents(bool keeps_keys);
  void compare_lookups();
  void compare_misses();
  void expect_absent(Datum key);
  void adopt_by_walk();

  // without_walk.cpp. These are used only for a table that cannot walk.
  void remember_erased(Datum key);
  void look_for_phantoms();
  void remember_offered(const Call& failed);
  void adopt_by_lookups(const std::vector<Record>& former);
  std::vector<Datum> once_held_;     // the keys that were erased last
  std::size_t newly_erased_ = 0;     // since the last comparison
  std::vector<Datum> offered_keys_;  // those that the last failed call may have stored

  std::optional<Shape> shape_;
  std::size_t most_entries_ = SIZE_MAX;  // no call that needs room for more is made
  std::size_t reserved_ = 0;
  std::size_t work_since_comparison_ = 0;
  std::array<Datum, 4> erased_keys_;  // the most recent, which a comparison expects to be absent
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

// A Visitor that passes each entry to a function.
template <class Function>
class FunctionVisitor final : public Visitor {
 public:
  explicit FunctionVisitor(Function function) : function_(function) {}
  Action visit(Datum key, Datum value) override { return function_(key, value); }
  void count_erased(std::int64_t count) override { erased = count; }

  std::optional<std::int64_t> erased;

 private:
  Function function_;
};

// The check of each Family of verbs. Each makes the call and judges it.
void check_lookup(CheckedTable& checked, const Call& call);
void check_store(CheckedTable& checked, const Call& call);
void check_remove(CheckedTable& checked, const Call& call);
void check_query(CheckedTable& checked, const Call& call);
void check_traverse(CheckedTable& checked, const Call& call);
void check_adjust(CheckedTable& checked, const Call& call);
void check_combine(CheckedTable& checked, CheckedTable& other, const Call& call);
void check_cost(CheckedTable& checked, const Call& call);

}  // namespace tablefuzz::check
