#include "tablefuzz/findings/beside_writers.h"

#include <algorithm>

#include "tablefuzz/threads/schedules.h"

namespace tablefuzz {
namespace {

// The script with the calls that `moves` chooses at the end of its set-up.
template <class Predicate>
Script with_calls_in_set_up(Script script, const Predicate& moves) {
  for (Operation& operation : script.operations) {
    if (!threads::is_switch(operation) && moves(operation)) operation.thread = 0;
  }
  std::stable_partition(script.operations.begin(), script.operations.end(),
                        [](const Operation& each) { return each.thread == 0; });
  return script;
}

}  // namespace

std::optional<std::string> unsafe_member_habit(HabitTrials& trials, const Script& script,
                                               const Failure& failure, const HabitNames& assumed) {
  const Plan& plan = trials.backend_under(assumed).plan();
  const std::vector<std::string> members = tried_members(plan, script);
  if (members.empty()) return std::nullopt;
  const auto failure_without = [&](std::span<const std::string> left_out) {
    HabitNames habits = assumed;
    for (const std::string& member : left_out) habits.push_back(habit::unsafe_member(member));
    return trials.judge(script, habits).failure;
  };
  const auto is_alike = [&failure](const std::optional<Failure>& other) {
    return other && other->violations.front().symptom == failure.violations.front().symptom;
  };
  // If the promised calls fail by themselves, or the same calls do on one thread, it is a bug.
  const Script one_thread = with_calls_in_set_up(threads::without_switches(script),
                                                 [](const Operation&) { return true; });
  if (failure_without(members) || trials.judge(one_thread, assumed).failure) return std::nullopt;

  for (const std::string& name : members) {
    if (members.size() > 1 && is_alike(failure_without({&name, 1}))) continue;
    // A call such as `reserve` may only bring the table to the state in which other calls fail.
    const Script earlier = with_calls_in_set_up(script, [&](const Operation& each) {
      const Roles::Member* member = member_of(plan, each);
      return member != nullptr && member->name == name;
    });
    if (!is_alike(trials.judge(earlier, assumed).failure)) return habit::unsafe_member(name);
  }
  return std::nullopt;
}

}  // namespace tablefuzz
