#include "tablefuzz/check/run.h"

#include <fmt/core.h>

#include "checked_table.h"
#include "tablefuzz/check/projection.h"

namespace tablefuzz {
namespace check {
namespace {

// Up to this size a table is compared with its model after every operation.
constexpr std::size_t small_table = 32;

// One script on one subject.
class Run {
 public:
  Run(const Script& script, Subject& subject, RunContext& context)
      : script_(script), subject_(subject), context_(context), position_(context.position) {}

  Result play() {
    table_at(0);
    for (std::size_t step = 0; step < script_.operations.size() && going(); ++step) {
      position_.step = step;
      perform(script_.operations[step]);
    }
    conclude();
    result_.operations = context_.operations;
    result_.cut_short = context_.cut_short && !result_.failure;
    return std::move(result_);
  }

 private:
  bool at_stop() const {
    return context_.options.stop_tick && position_.tick >= *context_.options.stop_tick;
  }

  bool going() {
    std::optional<Complaint>& complaint = context_.meters.complaint;
    if (complaint && !context_.plan.checks(find_rule(complaint->rule).value_or(Rule::result)))
      complaint.reset();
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
    if (!slot) {
      context_.call(
          {}, [&] { slot.emplace(context_, subject_.make_table(context_.environment, index)); });
    }
    return slot ? &*slot : nullptr;
  }

  void perform(const Operation& operation) {
    const Contract& contract = context_.contract;
    const VerbInfo& verb = info(operation.verb);
    if (!contract.verbs.has(operation.verb) ||
        (context_.environment.settings().elements == Elements::move_only &&
         contract.copying_verbs.has(operation.verb))) {
      return result_.skipped.add(operation.verb);
    }
    if (verb.family == Family::fault) {
      const int fault = static_cast<int>(operation.verb) - static_cast<int>(Verb::fail_alloc);
      context_.meters.countdown[fault] = operation.numbers[0];
      context_.failure_pending = true;
      return;
    }
    const Call call{operation.verb,
                    static_cast<Style>(operation.style & contract.styles),
                    project_key(operation.key.view(), contract),
                    project_value(operation.value.view(), contract),
                    {operation.numbers[0], operation.numbers[1]}};
    CheckedTable* target = table_at(operation.table);
    // Only a Lua-style table has a rule for the nil key.
    const bool keyed =
        contract.lua_rules() || !verb.takes_key || !call.key.is_nil() || call.verb == Verb::next;
    if (target != nullptr && keyed && !context_.plan.skips_key(call.verb, call.key)) {
      dispatch(*target, operation, call);
      observe(*target, operation, call);
    }
    if (context_.failure_pending) context_.meters.countdown = {};
    context_.failure_pending = false;
  }

  void dispatch(CheckedTable& target, const Operation& operation, const Call& call) {
    const Family family = info(call.verb).family;
    if (target.moved_from && family != Family::combine) revive(target);
    if (context_.over()) return;
    read_only_ = family == Family::lookup || family == Family::query || family == Family::cost ||
                 call.verb == Verb::walk || call.verb == Verb::step || call.verb == Verb::equal;
    if (family != Family::bulk) ++context_.operations;
    // A process that dies in a read leaves no change to blame. If one had spoilt the contents,
    // `pinpoint` finds it.
    const Change last_change = position_.change;
    if (read_only_) position_.change = Change::none;
    check(target, operation, call);
    if (position_.change == Change::none) position_.change = last_change;
  }

  void check(CheckedTable& target, const Operation& operation, const Call& call) {
    switch (info(call.verb).family) {
      case Family::lookup: return check_lookup(target, call);
      case Family::store: return check_store(target, call);
      case Family::remove: return check_remove(target, call);
      case Family::query: return check_query(target, call);
      case Family::traverse: return check_traverse(target, call);
      case Family::bulk: return spell_out(target, operation);
      case Family::adjust: return check_adjust(target, call);
      case Family::combine:
        if (CheckedTable* other = table_at(1 - operation.table))
          check_combine(target, *other, call);
        return;
      case Family::cost: return check_cost(context_, subject_, call);
      case Family::fault:
      case Family::schedule:
      case Family::lua: return;
    }
  }

  void spell_out(CheckedTable& target, const Operation& operation) {
    const Contract& contract = context_.contract;
    const std::int64_t steps = step_count(operation);
    const bool churns = operation.verb == Verb::churn;
    const KeyRange keys = churns ? KeyRange{} : key_range(operation);
    for (std::int64_t step = 0; step < steps && going(); ++step) {
      const bool sets = churns ? step % 2 == 1 : operation.verb == Verb::fill;
      const std::int64_t window_end = sets ? operation.numbers[1] + 1 : operation.numbers[0];
      const Datum number = Datum::integer(churns ? window_end + step / 2 : keys[step]);
      const Datum key = project_key(number, contract);
      if (context_.plan.skips_key(Verb::set, key)) continue;
      ++context_.operations;
      if (sets) {
        check_store(target, {Verb::set, 0, key, project_value(number, contract)});
      } else {
        check_remove(target, {Verb::erase, 0, key});
      }
    }
  }

  void observe(CheckedTable& target, const Operation& operation, const Call& call) {
    const RunOptions& options = context_.options;
    if (!context_.over()) read_only_ = false;
    if (!context_.environment.settings().compare_rarely) {
      for (std::optional<CheckedTable>& each : tables_) {
        if (each && each->weight() <= small_table && !context_.over()) each->compare_if_changed();
      }
    }
    if (target.moved_from) return;
    if (options.after_step) options.after_step(position_.step, *target.table);
    if ((options.grid == nullptr && options.counters == nullptr) || context_.over()) return;
    if (context_.contract.lua_rules() && !call.key.is_nil() && !call.key.is_nan()) {
      target.longest_probe = target.table->probe_length(call.key);
    }
    count_states(target.take_states(), operation.verb, options.grid, options.counters);
  }

  // A last comparison names every rule that is broken, and sees what amortising has left unseen.
  void conclude() {
    const bool failed_in_a_call = context_.failed();
    bool contents_right = true;
    for (std::optional<CheckedTable>& each : tables_) {
      if (!each || (context_.cut_short && !failed_in_a_call)) continue;
      if (each->unchecked || (failed_in_a_call && read_only_)) contents_right &= each->compare();
    }
    // A wrong answer about the right contents is no fault of whatever changed them last.
    if (failed_in_a_call && read_only_ && contents_right) position_.change = Change::none;
    result_.failure = context_.take_failure();
    if (result_.failure || context_.cut_short || at_stop()) return abandon();

    position_ = {script_.operations.size(), position_.tick + 1, position_.tick, Change::none,
                 position_.injected};
    for (std::optional<CheckedTable>& each : tables_) {
      if (each) context_.call({}, [&each] { each->table.reset(); });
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
  Subject& subject_;
  RunContext& context_;
  Position& position_;
  std::array<std::optional<CheckedTable>, 2> tables_;
  bool read_only_ = false;  // the operation in progress changes nothing
  Result result_;
};

// Also says how many more heap blocks there are after the run than before it.
std::pair<Result, std::int64_t> run_once(const Script& script, Subject& subject, const Plan& plan,
                                         const RunOptions& options, Progress& progress) {
  HeapMeter heap(progress, options.on_blow_up);
  Result result;
  {
    RunContext context(script, plan, options, progress, heap);
    progress.running.store(true, std::memory_order_release);
    result = Run(script, subject, context).play();
  }
  progress.running.store(false, std::memory_order_release);
  return {std::move(result), heap.blocks_gained()};
}

}  // namespace
}  // namespace check

Result run(const Script& script, Subject& subject, const Plan& plan, const RunOptions& options) {
  // A cache or a pool stops growing when the same script runs again. A leak does not.
  constexpr int leaking_runs = 4;
  Progress own_progress;
  Progress& progress = options.progress != nullptr ? *options.progress : own_progress;
  for (int runs = 1;; ++runs) {
    auto [result, blocks_gained] = check::run_once(script, subject, plan, options, progress);
    if (blocks_gained <= 0 || result.failure || result.cut_short || options.stop_tick ||
        options.after_step || !plan.checks(Rule::leak)) {
      return std::move(result);
    }
    if (runs == leaking_runs) {
      const Violation leak{Rule::leak, "memory", "every block to be freed",
                           fmt::format("{} more on the heap after each run", blocks_gained)};
      result.failure = Failure{{leak}, progress.position, ""};
      return std::move(result);
    }
  }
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
