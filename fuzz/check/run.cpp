#include "tablefuzz/check/run.h"

#include <fmt/core.h>

#include "tablefuzz/check/checked_table.h"
#include "tablefuzz/check/leaks.h"
#include "tablefuzz/check/lua/lua_checks.h"
#include "tablefuzz/check/null_offsets.h"
#include "tablefuzz/check/projection.h"

namespace tablefuzz {
namespace check {
namespace {

// Up to this size a table is compared with its model after every operation.
constexpr std::size_t small_table = 32;

// One script on one subject.
class Run {
 public:
  Run(const Script& script, RunContext& context)
      : script_(script), context_(context), position_(context.position) {}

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
    if (!result_.failure) result_.stop = context_.stop;
    result_.refused = context_.refusals != 0;
    return std::move(result_);
  }

 private:
  bool at_stop() const {
    return context_.options.stop_tick && position_.tick >= *context_.options.stop_tick;
  }

  bool going() {
    if (context_.over()) return false;
    const auto is_checked = [](const std::optional<CheckedTable>& each) {
      return !each || !each->unchecked;
    };
    if (is_checked(tables_[0]) && is_checked(tables_[1])) position_.compared_tick = position_.tick;
    return !at_stop();
  }

  // Tables are made on first use. Null if that failed.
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
    const bool planned = contract.verbs.has(operation.verb) &&
                         !(context_.environment.settings().elements == Elements::move_only &&
                           contract.copying_verbs.has(operation.verb));
    if (!planned && !context_.plan.habits.left_out.has(operation.verb))
      result_.skipped.add(operation.verb);
    return planned;
  }

  // Nothing if the table is not to be given its key.
  std::optional<Call> call_for(const Operation& operation) const {
    const Contract& contract = context_.contract;
    const Call call{operation.verb, static_cast<Style>(operation.style & contract.styles),
                    project_key(operation.key.view(), contract),
                    project_value(operation.value.view(), contract), operation.numbers};
    const bool lacks_key =
        info(call.verb).takes_key && call.key.is_nil() && call.verb != Verb::next;
    if ((lacks_key && !context_.kind.holds_any_datum) ||
        context_.plan.skips_key(call.verb, call.key))
      return {};
    return call;
  }

  void perform(const Operation& operation) {
    if (!is_planned(operation)) return;
    if (info(operation.verb).family == Family::fault)
      return context_.schedule_failure(operation.verb, operation.numbers[0]);
    CheckedTable* target = table_at(operation.table);
    const std::optional<Call> call = call_for(operation);
    if (target != nullptr && call) {
      dispatch(*target, operation, *call);
      observe(*target, operation, *call);
    }
    context_.cancel_failures();
  }

  void run_threads() {
    CheckedTable& target = *tables_[0];
    if (target.moved_from) clear_moved_from(target);
    // A comparison would fill any cache that const calls race on.
    if (!script_.settings.compare_rarely) target.compare_if_changed();
    if (context_.over()) return;
    std::vector<ThreadCall> calls;
    std::size_t room = 0;
    for (std::size_t step = position_.step; step < script_.operations.size(); ++step) {
      const Operation& operation = script_.operations[step];
      if (operation.thread == 0 || !is_planned(operation)) continue;
      const VerbInfo& verb = info(operation.verb);
      const std::optional<Call> call = call_for(operation);
      if (verb.family != Family::schedule && !context_.contract.concurrent_verbs.has(verb.verb)) {
        result_.skipped.add(verb.verb);
      } else if (call && verb.verb == Verb::at && target.model.find(call->key) == nullptr &&
                 context_.plan.habits.at_absent_key == Habits::AtAbsentKey::undefined) {
        continue;
      } else if (call && !(verb.takes_value && call->value.is_nil()) &&
                 context_.plan.habits.takes_argument(verb.verb, call->numbers[0])) {
        calls.push_back({step, operation.thread, *call});
        calls.back().call.value = target.held_as(call->value);
        if (verb.is(trait::makes_room)) room = std::max<std::size_t>(room, call->numbers[0]);
        if (verb.family != Family::schedule) ++context_.operations;
        if (options().grid != nullptr || options().counters != nullptr) {
          count_states(target.take_states(), verb.verb, options().grid, options().counters);
        }
      }
    }
    context_.allow_for(target.model.size() + calls.size() + room);
    position_.change = Change::none;
    position_.compared_tick = position_.tick++;

    std::vector<Entry> contents = entries_of(target);
    const ThreadsOutcome outcome = options().run_threads(*target.table, calls, contents);
    if (const std::optional<Violation>& broken = outcome.violation) {
      context_.violation(broken->rule, broken->symptom, broken->expected, broken->got);
    }
    context_.stop_for(outcome.violation ? Stop::skipped_rule : outcome.stop);
    if (context_.over()) return;
    target.forget_all();
    for (const Entry& entry : contents) target.model.insert(entry.key, entry.value);
    target.changed();
    target.compare_if_changed();
  }

  const RunOptions& options() const { return context_.options; }

  void dispatch(CheckedTable& target, const Operation& operation, const Call& call) {
    const VerbInfo& verb = info(call.verb);
    if (target.moved_from && verb.family != Family::combine) clear_moved_from(target);
    if (context_.over()) return;
    read_only_ = verb.change == Change::none;
    if (verb.family != Family::bulk) ++context_.operations;
    // A process that dies in a read leaves no change to blame. If one had spoilt the contents,
    // `pinpoint` finds it.
    const Change last_change = position_.change;
    if (read_only_) position_.change = Change::none;
    check(target, operation, call);
    context_.loop_calls = 0;
    if (position_.change == Change::none) position_.change = last_change;
  }

  void check(CheckedTable& target, const Operation& operation, const Call& call) {
    const auto other_table = [&] { return table_at(1 - operation.table); };
    if (context_.kind.holds_any_datum && lua_.check(target, operation.table, call, other_table))
      return;
    switch (info(call.verb).family) {
      case Family::lookup: return check_lookup(target, call);
      case Family::store: return check_store(target, call);
      case Family::remove: return check_remove(target, call);
      case Family::query: return check_query(target, call);
      case Family::traverse: return check_traverse(target, call);
      case Family::bulk: return spell_out(target, operation);
      case Family::adjust: return check_adjust(target, call);
      case Family::combine:
        if (CheckedTable* other = other_table()) check_combine(target, *other, call);
        return;
      case Family::cost: return check_cost(context_, call);
      case Family::fault:
      case Family::schedule:
      case Family::lua: return;
    }
  }

  void spell_out(CheckedTable& target, const Operation& operation) {
    const Contract& contract = context_.contract;
    const std::vector<LoopCall> loop = loop_of(operation);
    context_.loop_calls = static_cast<int>(loop.size());
    // After one refusal, the rest would only be refused too.
    const std::size_t refusals = context_.refusals;
    for (std::int64_t round = 0; round < loop.front().keys.count; ++round) {
      for (const auto& [verb, keys] : loop) {
        if (!going() || context_.refusals != refusals) return;
        const Datum number = Datum::integer(keys[round]);
        const Datum key = project_key(number, contract);
        if (context_.plan.skips_key(Verb::set, key)) continue;
        ++context_.operations;
        if (verb == Verb::set) {
          check_store(target, {verb, 0, key, project_value(number, contract)});
        } else {
          check_remove(target, {verb, 0, key});
        }
      }
    }
  }

  void observe(CheckedTable& target, const Operation& operation, const Call& call) {
    const RunOptions& options = context_.options;
    if (!context_.over()) read_only_ = false;
    for (std::optional<CheckedTable>& each : tables_) {
      if (!each || !each->unchecked || context_.over()) continue;
      const bool due = options.compares_after ? options.compares_after(position_.step)
                                              : !context_.environment.settings().compare_rarely &&
                                                    each->weight() <= small_table;
      if (due) each->compare();
    }
    if (target.moved_from) return;
    if (options.after_step) options.after_step(position_.step, *target.table);
    if ((options.grid == nullptr && options.counters == nullptr) || context_.over()) return;
    if (context_.kind.holds_any_datum && !is_nil_or_nan(call.key)) {
      target.longest_probe = target.table->probe_length(call.key);
    }
    count_states(target.take_states(), operation.verb, options.grid, options.counters);
  }

  // A last comparison names every rule that is broken, and sees what amortising has left unseen.
  void conclude() {
    const bool failed_in_a_call = context_.failed();
    bool contents_right = true;
    for (std::optional<CheckedTable>& each : tables_) {
      if (!each || (context_.stopped_early() && !failed_in_a_call)) continue;
      if (failed_in_a_call && options().compares_after) continue;
      if (each->unchecked || (failed_in_a_call && read_only_)) contents_right &= each->compare();
    }
    // A wrong answer about the right contents is no fault of whatever changed them last.
    if (failed_in_a_call && read_only_ && contents_right) position_.change = Change::none;
    result_.failure = context_.take_failure();
    if (result_.failure || context_.stopped_early() || at_stop()) return abandon();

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
    if (environment.ledger().blocks() != 0) {
      context_.violation(Rule::leak, "memory", "every block to be freed",
                         fmt::format("{} bytes still held, in {} of them",
                                     environment.ledger().bytes(), environment.ledger().blocks()));
    }
  }

  const Script& script_;
  RunContext& context_;
  Position& position_;
  std::array<std::optional<CheckedTable>, 2> tables_;
  bool read_only_ = false;  // the operation in progress changes nothing
  LuaChecks lua_;
  bool threads_ran_ = false;
  Result result_;
};

// One script, run as often as it takes to tell whether it leaks.
class Runs {
 public:
  Runs(const Script& script, Subject& subject, const Plan& plan, const RunOptions& options)
      : script_(script),
        subject_(subject),
        plan_(plan),
        options_(options),
        progress_(options.progress != nullptr ? *options.progress : own_progress_) {}

  Result judge() {
    Result result = run_once();
    const bool judges_leaks = !result.failure && !result.stopped_early() && !options_.stop_tick &&
                              !options_.after_step && !options_.run_threads &&
                              options_.trace == nullptr && plan_.checks(Rule::leak);
    if (!gained() || !judges_leaks || !leaks()) return result;
    const Violation leak =
        mapped_bytes_gained_ > 0
            ? Violation{Rule::leak, "pages", "every mapped page to be unmapped",
                        fmt::format("{} more bytes mapped after each run", mapped_bytes_gained_)}
            : Violation{Rule::leak, "memory", "every block to be freed",
                        fmt::format("{} more on the heap after each run", blocks_gained_)};
    result.failure = Failure{{leak}, progress_.position, ""};
    return result;
  }

 private:
  Result run_once(std::vector<std::uintptr_t>* new_blocks = nullptr) {
    const NullOffsets null_offsets(plan_.habits.offsetof_through_null);
    HeapMeter heap(options_.on_blow_up, script_.settings.fresh_memory);
    heap.new_blocks = new_blocks;
    Result result;
    {
      RunContext context(script_, subject_, plan_, options_, progress_, heap);
      progress_.running.store(true, std::memory_order_release);
      result = Run(script_, context).play();
    }
    progress_.running.store(false, std::memory_order_release);
    blocks_gained_ = heap.blocks_gained();
    mapped_bytes_gained_ = heap.mapped_bytes_gained();
    return result;
  }

  bool gained() const { return blocks_gained_ > 0 || mapped_bytes_gained_ > 0; }

  bool gains_again(std::vector<std::uintptr_t>* new_blocks = nullptr) {
    const Result result = run_once(new_blocks);
    return gained() && !result.failure && !result.stopped_early();
  }

  // A pool or a cache stops growing when the same script runs again and again. A leak does not.
  bool leaks() {
    constexpr std::size_t most_watched_blocks = 1 << 20;
    constexpr std::int64_t most_cached_blocks = 1 << 16;
    constexpr std::size_t most_cached_bytes = std::size_t{64} << 20;
    if (!gains_again() || !gains_again()) return false;
    std::vector<std::uintptr_t> blocks;
    blocks.reserve(most_watched_blocks);
    const std::vector<detail::Extent> old_pages = detail::mappings();
    // One run more, since a variable may hold the latest block of each.
    if (!gains_again(&blocks)) return false;
    const std::vector<detail::Extent> pages = new_mappings(old_pages);
    if (!gains_again()) return false;
    // A block that nothing points at will never be used again, so there is no need to wait.
    if (any_unreachable(blocks, pages)) return true;

    // Once this process has seen such growth go past the limit, it does not wait for that again.
    static bool grows_without_limit = false;
    const std::size_t most_bytes = HeapMeter::live_bytes() + most_cached_bytes;
    for (std::int64_t cached = 0; !grows_without_limit; cached += blocks_gained_) {
      if (!gains_again()) return false;
      grows_without_limit = cached > most_cached_blocks || HeapMeter::live_bytes() > most_bytes;
    }
    return true;
  }

  const Script& script_;
  Subject& subject_;
  const Plan& plan_;
  const RunOptions& options_;
  Progress own_progress_;
  Progress& progress_;
  std::int64_t blocks_gained_ = 0;  // on the heap, by the last run
  std::int64_t mapped_bytes_gained_ = 0;
};

}  // namespace
}  // namespace check

Result run(const Script& script, Subject& subject, const Plan& plan, const RunOptions& options) {
  return check::Runs(script, subject, plan, options).judge();
}

Failure pinpoint(Failure failure,
                 const std::function<std::optional<Failure>(std::uint64_t)>& run_to) {
  std::uint64_t right = failure.position.compared_tick;
  std::uint64_t wrong = failure.position.tick;
  // Most failures are seen at once or soon, so the first looks are only a little way back.
  constexpr std::uint64_t most_reach = 64;
  for (std::uint64_t reach = 1; right + 1 < wrong;
       reach = reach < most_reach ? reach * 8 : UINT64_MAX) {
    const std::uint64_t probe = wrong - std::min(reach, (wrong - right) / 2);
    std::optional<Failure> earlier = run_to(probe);
    if (!earlier) {
      right = probe;
      continue;
    }
    // A run stops only between calls, and one call may take several ticks.
    wrong = std::min(probe, earlier->position.tick);
    if (earlier->position.tick < failure.position.tick) failure = *std::move(earlier);
  }
  return failure;
}

Result run_and_pinpoint(const Script& script, Subject& subject, const Plan& plan,
                        RunOptions options) {
  Result result = run(script, subject, plan, options);
  if (!result.failure) return result;
  options.grid = nullptr;
  options.after_step = nullptr;
  result.failure = pinpoint(*std::move(result.failure), [&](std::uint64_t tick) {
    options.stop_tick = tick;
    return run(script, subject, plan, options).failure;
  });
  return result;
}

}  // namespace tablefuzz
