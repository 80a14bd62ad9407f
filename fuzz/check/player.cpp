#include "tablefuzz/check/player.h"

#include <fmt/format.h>

#include "tablefuzz/check/lua/lua_checks.h"
#include "tablefuzz/check/projection.h"
#include "tablefuzz/check/verbs/own.h"
#include "tablefuzz/check/verbs/shared.h"

namespace tablefuzz::check {
namespace {

// Up to this size a table is compared with its model after every operation.
constexpr std::size_t small_table = 32;

class Player {
 public:
  Player(const Script& script, RunContext& context, std::unique_ptr<Table>* kept)
      : script_(script), context_(context), position_(context.position), kept_(kept) {}

  Result play() {
    if (CheckedTable* first = table_at(0)) {
      check_members_compile(*first);
      if (script_.operations.empty()) result_.max_size = first->table->max_size();
    }
    for (std::size_t step = 0; step < script_.operations.size() && going(); ++step) {
      position_.step = step;
      const Operation& operation = script_.operations[step];
      if (operation.thread == 0 || !context_.options.run_threads) {
        perform(operation);
      } else if (!std::exchange(threads_ran_, true)) {
        run_threads();
      }
    }
    conclude();
    if (context_.recorder) context_.recorder->finish();
    result_.operations = context_.operations;
    if (own_.passed_over_any()) context_.stop_for(Stop::too_many_calls);
    if (!result_.failure) result_.stop = context_.stop();
    result_.refused = context_.refusals.count != 0;
    return std::move(result_);
  }

 private:
  bool at_stop() const {
    return context_.options.stop_tick && position_.tick >= *context_.options.stop_tick;
  }

  // Whether the run goes on. If both tables have been compared, it also notes that they were right.
  bool going() {
    if (context_.over()) return false;
    const auto is_checked = [](const std::optional<CheckedTable>& each) {
      return !each || !each->unchecked;
    };
    if (is_checked(tables_[0]) && is_checked(tables_[1])) position_.compared_tick = position_.tick;
    return !at_stop();
  }

  // Makes the table on its first use. Returns null if that fails.
  CheckedTable* table_at(int index) {
    std::optional<CheckedTable>& slot = tables_[index];
    if (slot) return &*slot;
    context_.has_two_tables = index == 1;
    if (context_.recorder) {
      context_.recorder->begin_call({.kind = TracedCall::Kind::make_table,
                                     .table = index,
                                     .step = position_.step,
                                     .loop_calls = 0});
    }
    std::unique_ptr<Table> table;
    const auto make = [&] { table = context_.subject.make_table(context_.environment, index); };
    if (context_.guard(false, make) == Ending::returned)
      return &slot.emplace(context_, index, std::move(table));
    if (!context_.thrown.is_no_answer)
      context_.violation(Rule::error, "exception", "a new table", context_.thrown.text);
    context_.stop_for(context_.thrown.is_no_answer ? Stop::no_answer : Stop::skipped_rule);
    return nullptr;
  }

  bool is_planned(const Operation& operation) {
    const Contract& contract = context_.contract;
    const Settings& settings = context_.environment.settings();
    const bool planned =
        contract.verbs.has(operation.verb) &&
        !(settings.elements == Elements::move_only && contract.copying_verbs.has(operation.verb)) &&
        (operation.verb != Verb::call || own_call_for(operation, contract, settings));
    if (!planned && !context_.plan.habits.left_out.has(operation.verb))
      result_.skipped.add(operation.verb);
    return planned;
  }

  // The operation in the subject's domain, or nothing if the table must not be given its key.
  std::optional<Call> call_for(const Operation& operation, const Model& model) const {
    const Contract& contract = context_.contract;
    const Call call{operation.verb, static_cast<Style>(operation.style & contract.styles),
                    project_key(operation.key.view(), contract),
                    project_value(operation.value.view(), contract), operation.numbers};
    const bool lacks_key =
        info(call.verb).takes_key && call.key.is_nil() && call.verb != Verb::next;
    if ((lacks_key && !model.takes_nil_keys()) || context_.plan.skips_key(call.verb, call.key))
      return {};
    if (call.verb != Verb::call) return call;
    const std::optional<Call> own =
        own_call_for(operation, contract, context_.environment.settings());
    // The value may be taken for a second key.
    return own && !context_.plan.skips_key(Verb::call, own->value) ? own : std::nullopt;
  }

  void perform(const Operation& operation) {
    if (!is_planned(operation)) return;
    if (info(operation.verb).family == Family::fault)
      return context_.injector.schedule(operation.verb, operation.numbers[0]);
    CheckedTable* target = table_at(operation.table);
    if (target == nullptr) return;
    if (const std::optional<Call> call = call_for(operation, target->model)) {
      dispatch(*target, operation, *call);
      observe(*target, operation, *call);
    }
    context_.cancel_failures();
  }

  // The calls and switches of all the script's threads, without those that the table must not get.
  std::vector<ThreadCall> thread_calls(CheckedTable& target) {
    const Habits& habits = context_.plan.habits;
    std::vector<ThreadCall> calls;
    Writers writers(context_.plan);
    for (std::size_t step = position_.step; step < script_.operations.size(); ++step) {
      const Operation& operation = script_.operations[step];
      if (operation.thread == 0 || !is_planned(operation)) continue;
      const VerbInfo& verb = info(operation.verb);
      const Standing standing = standing_of(context_.plan, operation);
      if (standing == Standing::excused) continue;
      if (standing == Standing::alone || !writers.admit(operation)) {
        result_.skipped.add(verb.verb);
        continue;
      }
      std::optional<Call> call = call_for(operation, target.model);
      if (!call || (verb.takes_value && call->value.is_nil()) ||
          !habits.takes_argument(verb.verb, call->numbers[0]))
        continue;
      if (verb.verb == Verb::at && habits.at_absent_key == Habits::AtAbsentKey::undefined &&
          target.model.find(call->key) == nullptr)
        continue;
      if (verb.verb == Verb::set) call = target.model.call_for_set(*call);
      call->value = target.model.held_as(call->value);
      calls.push_back({step, operation.thread, *call});
    }
    return calls;
  }

  void run_threads() {
    CheckedTable& target = *tables_[0];
    if (target.moved_from) clear_moved_from(target);
    // A comparison would fill any cache that const calls race on, so `compare rarely` omits it.
    if (!script_.settings.compare_rarely) target.compare_if_changed();
    if (context_.over()) return;
    const std::vector<ThreadCall> calls = thread_calls(target);
    std::size_t room = 0;
    for (const ThreadCall& line : calls) {
      const VerbInfo& verb = info(line.call.verb);
      if (verb.is(trait::makes_room)) room = std::max<std::size_t>(room, line.call.numbers[0]);
      if (verb.family != Family::schedule) ++context_.operations;
      if (counts_states())
        count_states(target.take_states(), verb.verb, options().grid, options().counters);
    }
    context_.allow_for(target.model.size() + calls.size() + room);
    position_.change = Change::none;
    position_.compared_tick = position_.tick++;

    const ThreadsOutcome outcome = options().run_threads(*target.table, calls, target.model);
    if (outcome.violation) context_.violation(*outcome.violation);
    context_.stop_for(outcome.violation ? Stop::skipped_rule : outcome.stop);
    if (context_.over()) return;
    for (const auto& [key, value] : outcome.last_values) {
      if (!value.is_nil()) {
        target.model.insert(key, value).first.value = value;
      } else if (Record* record = target.model.find(key)) {
        target.forget(*record);
      }
    }
    target.forget_positions();
    target.changed();
    target.compare_if_changed();
  }

  bool counts_states() const { return options().grid != nullptr || options().counters != nullptr; }
  const RunOptions& options() const { return context_.options; }

  void dispatch(CheckedTable& target, const Operation& operation, const Call& call) {
    const VerbInfo& verb = info(call.verb);
    if (target.moved_from && verb.family != Family::combine) clear_moved_from(target);
    target.model.prepare_for(target, call);
    if (context_.over()) return;
    read_only_ = verb.change == Change::none;
    if (verb.family != Family::bulk) ++context_.operations;
    // If the process dies in a read, do not blame the last change. If that change did damage the
    // contents, `pinpoint` will show it.
    const Change last_change = position_.change;
    if (read_only_) position_.change = Change::none;
    if ((call.style & style::huge) != 0) {
      check_huge_count(target, call);
    } else if ((call.style & style::reentrant) == 0) {
      check(target, operation, call);
    } else if (const Call prepared = prepare_reentry(target, call); !context_.over()) {
      check(target, operation, prepared);
    }
    context_.loop_calls = 0;
    if (position_.change == Change::none) position_.change = last_change;
  }

  void check(CheckedTable& target, const Operation& operation, const Call& call) {
    const auto other_table = [&] { return table_at(1 - operation.table); };
    if (context_.plan.kind.holds_any_datum &&
        lua_.check(target, operation.table, call, other_table))
      return;
    switch (info(call.verb).family) {
      case Family::lookup: return check_lookup(target, call);
      case Family::store: return check_store(target, call);
      case Family::remove: return check_remove(target, call);
      case Family::query: return check_query(target, call);
      case Family::traverse: return check_traverse(target, call);
      case Family::bulk: return check_bulk(target, operation);
      case Family::adjust: return check_adjust(target, call);
      case Family::combine:
        if (CheckedTable* other = other_table()) check_combine(target, *other, call);
        return;
      case Family::cost: return check_cost(target, call);
      case Family::own: return own_.check(target, call, &operation == &script_.operations.back());
      case Family::fault:
      case Family::schedule:
      case Family::lua: return;
    }
  }

  // Checks each call of the loop that a fill, a drain or a churn stands for.
  void check_bulk(CheckedTable& target, const Operation& operation) {
    const Contract& contract = context_.contract;
    const std::vector<LoopCall> loop = loop_of(operation);
    context_.loop_calls = static_cast<int>(loop.size());
    // After one refusal, the rest would only be refused too.
    const std::size_t refusals = context_.refusals.count;
    for (std::int64_t round = 0; round < loop.front().keys.count; ++round) {
      for (const auto& [verb, keys] : loop) {
        if (!going() || context_.refusals.count != refusals) return;
        const Datum number = Datum::integer(keys[round]);
        const Datum key = project_key(number, contract);
        if (context_.plan.skips_key(Verb::set, key)) continue;
        ++context_.operations;
        target.model.prepare_for(target, {verb, 0, key});
        if (info(verb).family == Family::store) {
          check_store(target, {verb, 0, key, project_value(number, contract)});
        } else {
          check_remove(target, {verb, 0, key});
        }
      }
    }
  }

  // After an operation: compares the tables that are due, and counts the states for coverage.
  void observe(CheckedTable& target, const Operation& operation, const Call& call) {
    const RunOptions& options = context_.options;
    if (!context_.over()) read_only_ = false;
    for (std::optional<CheckedTable>& each : tables_) {
      if (!each || !each->unchecked || context_.over()) continue;
      const bool due = options.compares_after ? options.compares_after(position_.step)
                                              : !context_.environment.settings().compare_rarely &&
                                                    each->comparison_cost() <= small_table;
      if (due) each->compare();
    }
    if (target.moved_from) return;
    if (options.after_step) options.after_step(position_.step, *target.table);
    if (!counts_states() || context_.over()) return;
    target.states.longest_probe = target.model.probe_length(call.key, target.states.longest_probe);
    count_states(target.take_states(), operation.verb, options.grid, options.counters);
  }

  // Compares the tables a last time, destroys them, and looks for leaks. After a failure the
  // comparison is still made, so that the report names every rule that is broken.
  void conclude() {
    if (kept_ != nullptr && !context_.over() && tables_[0]->moved_from)
      clear_moved_from(*tables_[0]);
    const bool failed_in_a_call = context_.failed();
    bool contents_right = true;
    for (std::optional<CheckedTable>& each : tables_) {
      if (!each || (context_.stopped_early() && !failed_in_a_call)) continue;
      if (failed_in_a_call && options().compares_after) continue;
      if (each->unchecked || each->model.drops_entries() || (failed_in_a_call && read_only_))
        contents_right &= each->compare(true);
    }
    // If a read failed but the contents are right, do not blame the last change.
    if (failed_in_a_call && read_only_ && contents_right) position_.change = Change::none;
    result_.failure = context_.take_failure();
    if (result_.failure || context_.stopped_early() || at_stop()) return abandon();
    if (kept_ != nullptr) {
      *kept_ = std::move(tables_[0]->table);
      return;
    }

    if (context_.recorder) context_.recorder->finish();
    position_ = {script_.operations.size(), position_.tick + 1, position_.tick, Change::none,
                 position_.injected};
    for (std::optional<CheckedTable>& each : tables_) {
      if (each) context_.guard(false, [&each] { each->table.reset(); });
    }
    check_leaks();
    result_.failure = context_.take_failure();
  }

  void abandon() {
    for (std::optional<CheckedTable>& each : tables_) {
      if (each) each->table->abandon();
    }
  }

  void check_leaks() {
    const Environment& environment = context_.environment;
    if (environment.live_elements > 0) {
      context_.violation(Rule::leak, "elements", "every key and value to be destroyed",
                         fmt::format("{} still alive", environment.live_elements));
    }
    if (environment.held_blocks() != 0) {
      context_.violation(Rule::leak, "memory", "every block to be freed",
                         fmt::format("{} bytes still held, in {} of them", environment.held_bytes(),
                                     environment.held_blocks()));
    }
  }

  const Script& script_;
  RunContext& context_;
  Position& position_;
  std::unique_ptr<Table>* kept_;
  std::array<std::optional<CheckedTable>, 2> tables_;
  bool read_only_ = false;  // the operation in progress changes nothing
  LuaChecks lua_;
  OwnCalls own_;
  bool threads_ran_ = false;
  Result result_;
};

}  // namespace

Result play(const Script& script, RunContext& context, std::unique_ptr<Table>* kept) {
  return Player(script, context, kept).play();
}

}  // namespace tablefuzz::check
