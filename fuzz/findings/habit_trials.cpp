#include "tablefuzz/findings/habit_trials.h"

#include <algorithm>

#include "tablefuzz/findings/beside_writers.h"
#include "tablefuzz/sandbox/text.h"

namespace tablefuzz {
namespace {

bool computes_offsetof(const Failure& failure) {
  return has(failure.violations.front().got, "member access within null pointer");
}

// The script without its fail- operations and the operations that they strike in. An allocation
// for a huge count fails too.
Script without_struck_operations(Script script) {
  bool is_struck = false;
  std::erase_if(script.operations, [&is_struck](const Operation& operation) {
    const bool injects = info(operation.verb).family == Family::fault;
    return std::exchange(is_struck, injects) || injects || (operation.style & style::huge) != 0;
  });
  return script;
}

// The script with the same call on a value of its own, in place of one that refers into the table.
Script without_alias(Script script, std::size_t step, const VerbSet& verbs) {
  script.operations.resize(step + 1);
  Operation& operation = script.operations[step];
  const Verb emplacing = verbs.has(Verb::try_emplace) ? Verb::try_emplace
                         : verbs.has(Verb::emplace)   ? Verb::emplace
                                                      : Verb::insert;
  const Verb assigning = verbs.has(Verb::insert_or_assign) ? Verb::insert_or_assign : Verb::set;
  operation = {operation.verb == Verb::assign_from ? assigning : emplacing, operation.table, 0,
               operation.key, Datum::integer(operation.numbers[0])};
  return script;
}

}  // namespace

std::string named_habit(const Failure& failure) {
  for (const Violation& violation : failure.violations) {
    // Where the contents are wrong too, an entry at another address may be another entry.
    if (violation.habit == habit::moves_entries && failure.violations.size() > 1) continue;
    if (!violation.habit.empty()) return violation.habit;
  }
  return "";
}

const Probed& HabitTrials::probed() {
  if (!probed_) probed_ = run_probes(*this);
  return *probed_;
}

Result HabitTrials::judge(const Script& script, const HabitNames& assumed) {
  Backend& backend = backend_under(assumed);
  // A table that has hung in one trial is likely to hang in many, so the brief limit then decides.
  if (has_hung_) return backend.judge(script, TimeLimit::brief);
  Result result = judge_confirming_hang(backend, script);
  has_hung_ = hangs(result);
  return result;
}

bool HabitTrials::gets_further(const Script& script, const Failure& failure, HabitNames assumed,
                               const std::string& habit) {
  if (covers(assumed, habit)) return false;
  assumed.push_back(habit);
  const std::optional<Failure> later = judge(script, assumed).failure;
  if (!later || later->position.step > failure.position.step) return true;
  // One call may compute offsetof through a null pointer and then meet a bug, at the same step.
  return covers({habit::offsetof_through_null}, habit) && computes_offsetof(failure) &&
         !computes_offsetof(*later);
}

std::optional<std::string> HabitTrials::evident_habit_of(const Script& script,
                                                         const Failure& failure,
                                                         const HabitNames& assumed) {
  const auto explains = [&](const char* habit) {
    return gets_further(script, failure, assumed, habit);
  };
  // A script may also pass under a habit by chance. So each trial has a control: a script that does
  // the same to the table, without the thing that the habit is about. The control must not fail in
  // the same way.
  const auto fails_alike = [&](const Script& control) {
    const std::optional<Failure> other = judge(control, assumed).failure;
    return other && other->identity() == failure.identity();
  };
  const std::string named = named_habit(failure);
  if (named == habit::gives_up_on_collisions ||
      (failure.rule() == Rule::memory && explains(habit::gives_up_on_collisions))) {
    Script spread = script;
    spread.settings.hash = {};
    const bool can_spread = backend_under(assumed).plan().contract.follows_hash && spread != script;
    if (!can_spread || !fails_alike(spread)) return habit::gives_up_on_collisions;
  } else if (!named.empty() && !covers(assumed, named)) {
    return named;
  }
  if (computes_offsetof(failure) && explains(habit::offsetof_through_null))
    return habit::offsetof_through_null;

  const Plan& plan = backend_under(assumed).plan();
  const std::size_t step = failure.position.step;
  if (step < script.operations.size() && info(script.operations[step].verb).is(trait::aliases) &&
      explains(habit::no_aliased_arguments) &&
      !fails_alike(without_alias(script, step, plan.contract.verbs)))
    return habit::no_aliased_arguments;
  // This habit only leaves out the calls on a move's source, so it needs no control.
  if (step < script.operations.size() &&
      info(script.operations[step].verb).change == Change::move &&
      explains(habit::invalid_after_move))
    return habit::invalid_after_move;
  const Script unstruck = without_struck_operations(script);
  if (unstruck != script && !plan.exceptions_declared && explains(habit::not_exception_safe) &&
      !fails_alike(unstruck))
    return habit::not_exception_safe;
  return unsafe_member_habit(*this, script, failure, assumed);
}

std::optional<std::string> HabitTrials::habit_of(const Script& script, const Failure& failure,
                                                 const HabitNames& assumed,
                                                 const HabitNames& accepted) {
  if (failure.rule() == Rule::hang) has_hung_ = true;
  HabitNames candidates;
  for (const Difference& difference : probed().differences) candidates.push_back(difference.habit);
  candidates.insert(candidates.end(), accepted.begin(), accepted.end());
  for (const std::string& habit : candidates) {
    const bool needs_control = covers(
        {habit::not_exception_safe, habit::no_aliased_arguments, habit::gives_up_on_collisions},
        habit);
    if (habit::names_unsafe_member(habit)) continue;
    if (!needs_control && gets_further(script, failure, assumed, habit)) return habit;
  }
  return evident_habit_of(script, failure, assumed);
}

}  // namespace tablefuzz
