#include "tablefuzz/findings/replayer.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tablefuzz/sandbox/text.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz {
namespace {

// Enough tries to make a miss rarer than 1 in 1,000, even if the script fails half as often as it
// was seen to. The failure that found it is not counted, since that run was not a fair sample.
int tries_for_flaky(Reproduction seen) {
  constexpr double tries_per_rarity = 14;
  constexpr double least_tries = 20;
  return static_cast<int>(
      std::clamp(tries_per_rarity * seen.tries / std::max(seen.failures - 1, 1), least_tries, 1e6));
}

// Runs a script again that has just passed. If time ran out before a flaky one had all its tries,
// this returns a sentence that says so.
std::string try_again(const SavedScript& saved, const ReplayOptions& options, Verdict& verdict) {
  constexpr int steady_tries = 3;
  constexpr int forked_tries = 80;
  const Reproduction seen = saved.origin.reproduction;
  const int wanted = seen.steady() ? steady_tries : tries_for_flaky(seen);
  const auto deadline =
      std::chrono::steady_clock::now() + (seen.steady() ? Seconds(0.5) : options.time_for_flaky);
  std::optional<Failure>& failure = verdict.result.failure;
  int tries = 0;
  for (; !failure && tries < wanted && std::chrono::steady_clock::now() < deadline; ++tries)
    failure = verdict.backend->judge_anew(saved.script, TimeLimit::full).failure;
  // A hand-written script has no known flake rate, so try it 80 times.
  if (!failure && !saved.origin.is_finding)
    failure = recheck(*verdict.backend, saved.script, forked_tries);
  if (seen.steady() || tries == wanted) return "";
  return fmt::format(
      "It failed in {} of {} runs when it was found, and {} more are too few to tell.",
      seen.failures, seen.tries, tries);
}

std::string why_skipped(const VerbInfo& verb, const Plan& plan) {
  const char* reason = "is left out by this subject or these options";
  if (plan.uninjected.has(verb.verb)) reason = "is turned off by --exceptions none";
  if (verb.family == Family::cost) reason = "needs --cost";
  if (verb.family == Family::own && plan.contract.verbs.has(verb.verb))
    reason = plan.threads > 1 ? "cannot be made under these settings, or by a thread"
                              : "needs plain elements and no modulus";
  return fmt::format("Its operation {} {}.", verb.name, reason);
}

bool has_family(const Script& script, Family family) {
  return std::any_of(script.operations.begin(), script.operations.end(),
                     [&](const Operation& each) { return info(each.verb).family == family; });
}

// A table can fail as it is made or destroyed, so a finding may rightly have no operations.
bool was_emptied(const SavedScript& saved) {
  const std::string& identity = saved.origin.identity;
  return saved.script.operations.empty() &&
         (saved.origin.is_blank || identity.empty() || has(identity, ", after "));
}

// Why one of the script's operations did not run, or nothing. One that a habit leaves out counts as
// having run, since the user has accepted that habit.
std::string why_incomplete(const SavedScript& saved, const Result& result, const Plan& plan,
                           const Choices& choices) {
  if (was_emptied(saved)) return "It holds no operations.";
  const Plan skipping = make_plan({}, {.skip = choices.skip});
  for (const Operation& operation : saved.script.operations) {
    if (operation.verb == Verb::call && !find_name(plan.contract.own_operations, operation.name)) {
      return fmt::format("It calls {}, which tablefuzz_operations does not add.",
                         name_text(operation.name));
    }
  }
  for (const Operation& operation : saved.script.operations) {
    const VerbInfo& verb = info(operation.verb);
    if (result.skipped.has(verb.verb)) {
      const std::string barred = why_barred(plan, saved.script, verb.verb);
      return barred.empty() ? why_skipped(verb, plan) : barred;
    }
    const Datum key = operation.key.view();
    if (key.kind() == Kind::integer && skipping.skips_key(verb.verb, key))
      return fmt::format("Its key {} is left out by --skip.", key.as_integer());
  }
  return "";
}

}  // namespace

Replayer::Replayer(std::vector<std::string> names, Choices choices, MakeBackend make, Checks checks)
    : names_(std::move(names)),
      choices_(std::move(choices)),
      checks_(std::move(checks)),
      make_(std::move(make)) {
  make_plan({}, choices_);  // refuses a wrong name
  if (choices_.strict) choices_.habits.clear();
}

HabitTrials& Replayer::trials_with(Checks checks) {
  checks.insert(checks_.begin(), checks_.end());
  const Choices choices = with_checks(choices_, checks);
  Checks all = checks_of(choices);
  if (checks.contains(stress_jit_check)) all.insert(stress_jit_check);
  const auto backend_under = [this, choices, all](const HabitNames& habits) -> Backend& {
    const std::pair key(all, habits);
    Choices assuming = choices;
    assuming.habits = habits;
    if (!backends_.contains(key)) backends_.emplace(key, make_(assuming, all));
    return *backends_.at(key);
  };
  return trials_.try_emplace(all, backend_under).first->second;
}

const HabitNames& Replayer::standing_habits() {
  if (standing_) return *standing_;
  const auto is_lost = [this](const std::string& habit) {
    if (!is_binding(habit) || !trials().probed().failing.empty()) return false;
    const std::vector<Difference>& shown = trials().probed().differences;
    return std::none_of(shown.begin(), shown.end(),
                        [&](const Difference& each) { return covers({habit}, each.habit); });
  };
  HabitNames standing = accepted_habits();
  std::erase_if(standing, is_lost);
  return standing_.emplace(std::move(standing));
}

// The script's bug if it has one once its differences are assumed, or else its first difference.
Verdict Replayer::judge_past_differences(const Script& script, const Checks& checks) {
  HabitTrials& trials = trials_with(checks);
  HabitNames assumed = checks.contains("strict") ? HabitNames() : standing_habits();
  std::optional<Verdict> first_difference;
  while (true) {
    Verdict verdict{.backend = &trials.backend_under(assumed)};
    verdict.result = verdict.backend->judge(script, TimeLimit::full);
    if (!verdict.result.failure) return first_difference.value_or(verdict);
    const std::optional<std::string> habit =
        trials.habit_of(script, *verdict.result.failure, assumed, {});
    if (!habit) return verdict;
    assumed.push_back(verdict.habit = *habit);
    verdict.difference = describe_habit(*habit);
    if (!first_difference) first_difference = std::move(verdict);
  }
}

const Checks& Replayer::checks_in(const Backend& runner) const {
  return std::find_if(backends_.begin(), backends_.end(),
                      [&](const auto& each) { return each.second.get() == &runner; })
      ->first.first;
}

bool Replayer::may_own(const SavedScript& saved) const {
  const std::vector<std::string>& subjects = saved.origin.subjects;
  return subjects.empty() || std::find_first_of(subjects.begin(), subjects.end(), names_.begin(),
                                                names_.end()) != subjects.end();
}

Origin Replayer::origin_of(const Finding& finding, const Backend& finder) const {
  return {finding.failure.identity(), {subject()}, checks_in(finder),
          finding.reproduction,       false,       finding.habit};
}

std::string Replayer::why_unchecked(const SavedScript& saved, const Result& result,
                                    const Backend& runner) const {
  const Plan& plan = runner.plan();
  const Origin& origin = saved.origin;
  const bool is_own_finding = origin.is_finding && may_own(saved);
  // A corpus, whose files have no extension, rightly holds scripts for other options.
  if (!is_own_finding && !saved.file.has_extension()) return "";
  if (std::string reason = why_incomplete(saved, result, plan, choices_); !reason.empty())
    return reason;
  if (result.stop == Stop::too_many_calls) return std::string(reason_for(result.stop));
  if (!may_own(saved)) return "";

  const std::string rule = origin.identity.substr(0, origin.identity.find(':'));
  if (find_rule(rule) && !plan.checks(*find_rule(rule)))
    return "Its rule, " + rule + ", is turned off.";
  for (const std::string& check : saved.checks()) {
    const bool is_promised =
        check.starts_with("exceptions") && (plan.contract.exceptions == Exceptions::strong ||
                                            !has_family(saved.script, Family::fault));
    if (!is_promised && !checks_in(runner).contains(check))
      return "It was found with --" + check + '.';
  }
  if (!is_own_finding) return "";
  if (plan.threads > 1 && saved.threads() == 1) return "It was found without --threads.";
  if (!origin.checks && !choices_.exceptions && plan.contract.exceptions == Exceptions::basic &&
      has_family(saved.script, Family::fault)) {
    return "It does not say which --exceptions found it, so give that option.";
  }
  const std::vector<Elements>& kinds = plan.contract.elements;
  if (const Elements kind = saved.script.settings.elements;
      kind != Elements::plain && kinds.size() + choices_.skip.size() > 1 &&
      std::count(kinds.begin(), kinds.end(), kind) == 0) {
    return fmt::format("Its elements, {}, are left out.",
                       elements_names[static_cast<std::size_t>(kind)]);
  }
  if (result.stopped_early()) return std::string(reason_for(result.stop));
  if (origin.subjects.size() > 1) {
    return fmt::format("It does not say which of {} it was found on.",
                       fmt::join(origin.subjects, ", "));
  }
  return "";
}

Verdict Replayer::replay(const SavedScript& saved, const ReplayOptions& options) {
  using Status = Verdict::Status;
  if (saved.threads() > 1 && choices_.threads == 1) {
    return {.status = Status::unchecked,
            .reason = fmt::format("It needs --threads {}.", saved.threads()),
            .backend = &backend()};
  }
  Verdict verdict =
      judge_past_differences(saved.script, options.adds_checks ? saved.checks() : Checks());
  // A difference whose habit has been accepted since has nothing more to show.
  const HabitNames& assumed = verdict.backend->plan().habits.names;
  if (!verdict.result.failure &&
      std::count(assumed.begin(), assumed.end(), saved.origin.habit) != 0)
    return verdict;
  if (!verdict.result.failure)
    verdict.reason = why_unchecked(saved, verdict.result, *verdict.backend);
  const bool expected = saved.origin.is_finding ? may_own(saved) : options.expects_failure;
  if (!verdict.result.failure && verdict.reason.empty() && expected && options.tries_again)
    verdict.reason = try_again(saved, options, verdict);

  if (verdict.result.failure) {
    verdict.status = Status::failed;
    verdict.reason.clear();
  } else if (!verdict.reason.empty()) {
    verdict.status = Status::unchecked;
  } else if (verdict.result.stopped_early()) {
    verdict.status = Status::ended_early;
    verdict.reason = reason_for(verdict.result.stop);
  } else if (!may_own(saved)) {
    verdict.status = Status::passed_elsewhere;
    verdict.reason = fmt::format("It passes on {}, but was found on {}.", subject(),
                                 fmt::join(saved.origin.subjects, " or "));
  }
  return verdict;
}

std::vector<std::string> add_known(const std::vector<std::filesystem::path>& files,
                                   Replayer& replayer, Causes& causes, bool searches) {
  std::vector<std::string> warnings;
  for (const std::filesystem::path& file : files) {
    const SavedScript saved = load_saved(file);
    const Verdict verdict = replayer.replay(saved, {.expects_failure = true});
    if (const std::optional<Failure>& failure = verdict.result.failure) {
      // If it needs checks that the search lacks, a failure there with its identity is another bug.
      if (searches && !saved.checks().empty() &&
          !replayer.replay(saved, {.adds_checks = false}).result.failure)
        continue;
      const Finding known{.script = saved.script, .failure = *failure, .file = file, .known = true};
      if (verdict.habit.empty()) {
        causes.add(known);
      } else {
        replayer.known_habits.push_back(verdict.habit);
        warnings.push_back(
            fmt::format("the known {} shows a difference; if that is by design, "
                        "accept {} instead",
                        file.string(), verdict.habit));
      }
    } else if (verdict.status == Verdict::Status::passed) {
      warnings.push_back(fmt::format(
          "the known {} no longer fails; keep it as a regression test instead", file.string()));
    } else if (replayer.may_own(saved)) {
      warnings.push_back(
          fmt::format("the known {} was not rechecked. {}", file.string(), verdict.reason));
    }
  }
  return warnings;
}

Input input_of(const std::filesystem::path& file, const std::vector<std::filesystem::path>& known) {
  const bool is_known = std::any_of(known.begin(), known.end(), [&](const auto& each) {
    std::error_code unreadable;
    return std::filesystem::equivalent(file, each, unreadable);
  });
  return !known.empty() && file.has_extension() && !is_known ? Input::regression : Input::searched;
}

Finding finding_of(const SavedScript& saved, const Verdict& verdict) {
  Finding finding{saved.script, verdict.result.failure.value(), saved.origin.reproduction,
                  saved.script.operations.size(), saved.file};
  finding.habit = verdict.habit;
  finding.difference = verdict.difference;
  try {
    if (finding.reproduction.steady())
      finding.reproduction = count_reproductions(*verdict.backend, finding.script, finding.failure);
    finding.calls = verdict.backend->calls(finding.script, finding.failure);
  } catch (const Interrupted&) {
    // It has failed all the same.
  }
  return finding;
}

}  // namespace tablefuzz
