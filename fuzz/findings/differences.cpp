#include "tablefuzz/findings/differences.h"

#include <fmt/format.h>

#include "tablefuzz/findings/huge_counts.h"
#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz {

Differences::Differences(Replayer& replayer, bool probes)
    : replayer_(replayer), trials_(replayer.trials()), probes_(probes) {
  // Such a call may end the process or hang, and no probe makes it, so the search never does.
  for (const std::string& habit : replayer.accepted_habits()) {
    if (habit::names_unsafe_member(habit)) assumed_.push_back(habit);
  }
  try {
    if (probes) {
      for (const Difference& difference : trials_.probed().differences) assume(difference);
      if (trials_.probed().failing.empty()) return;
    }
    // A bug that breaks a probe may hide a habit from it.
    for (const std::string& habit : replayer.standing_habits()) {
      if (!covers(assumed_, habit)) assumed_.push_back(habit);
    }
  } catch (const Interrupted&) {
    // The search sees the interrupt too, and ends at once.
  }
}

void Differences::assume(Difference difference) {
  difference.seconds = seconds_searched;
  assumed_.push_back(difference.habit);
  shown_.push_back(std::move(difference));
}

std::optional<Failure> Differences::get_past(const Script& script, Failure failure) {
  while (const std::optional<std::string> habit =
             trials_.habit_of(script, failure, assumed_, replayer_.standing_habits())) {
    // A long script may pass under a habit by chance. Any other habit is therefore left to
    // `explains`, which sees the minimised script.
    if (!replayer_.accepts(*habit) && *habit != named_habit(failure)) break;
    assume({*habit, script, failure, assumed_});
    std::optional<Failure> later = backend().judge(script, TimeLimit::full).failure;
    if (!later) return std::nullopt;
    failure = *std::move(later);
  }
  return failure;
}

bool Differences::explains(const Finding& finding) {
  const std::optional<std::string> habit =
      trials_.habit_of(finding.script, finding.failure, assumed_, replayer_.standing_habits());
  if (!habit) return false;
  minimised_.emplace(*habit, finding);
  assume({*habit, finding.script, finding.failure, assumed_});
  return true;
}

std::vector<Script> Differences::closing_scripts() {
  if (!probes_) return {};
  std::vector<Script> scripts = trials_.probed().failing;
  if (backend().plan().contract.verbs.has(Verb::cost_memory))
    scripts.push_back(parse_text("cost-memory 256"));
  for (Script& script : failing_huge_counts(backend())) scripts.push_back(std::move(script));
  return scripts;
}

std::vector<Finding> Differences::findings() {
  constexpr Seconds budget(2);
  std::vector<Finding> findings;
  for (const auto& [habit, script, failure, assumed, seconds] : shown_) {
    if (replayer_.accepts(habit)) continue;
    if (!minimised_.contains(habit)) {
      minimised_.emplace(habit, minimise(trials_.backend_under(assumed), script, failure, budget));
    }
    Finding& finding = findings.emplace_back(minimised_.at(habit));
    finding.seconds = seconds;
    finding.habit = habit;
    finding.difference = describe_habit(habit);
  }
  return findings;
}

std::vector<std::string> Differences::unused_habits() {
  // Scripts with threads use too few operations to show every habit.
  if (!probes_ || backend().plan().threads > 1) return {};
  std::vector<std::string> warnings;
  for (const std::string& habit : replayer_.accepted_habits()) {
    if (covers(assumed_, habit)) continue;
    warnings.push_back(fmt::format(
        "the accepted habit {} no longer shows; if the table has lost it, remove it", habit));
  }
  return warnings;
}

}  // namespace tablefuzz
