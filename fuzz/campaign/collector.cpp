#include "tablefuzz/campaign/collector.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tablefuzz/findings/hangs.h"

namespace tablefuzz {

bool Collector::wants_more() const {
  return !interrupted() && (options_.keep_going || !triage_.causes.has_new());
}

// Minimise for --time (5 to 60 s). When that is spent, give each finding a tenth of it, or 2 s if
// that is more.
Seconds Collector::minimising_budget() const {
  const Seconds whole = std::clamp(Seconds(options_.seconds), Seconds(5), Seconds(60));
  return minimised_ < whole ? whole : std::max(whole / 10, Seconds(2));
}

void Collector::collect(const Finding& found, bool minimises, Input input) {
  std::filesystem::path pending;
  const auto minimise = [&](const Failure& failure) {
    jobs_.stop();
    Finding finding = found;
    finding.failure = failure;
    // Saved first, so that the script is not lost if this process is killed while it minimises.
    pending = folder_.save(Subfolder::pending, replayer_.origin_of(finding, triage_.backend()),
                           found.script);
    const std::size_t size = finding.original_operations = found.script.operations.size();
    listener_.note(fmt::format("found {}; minimising {} operation{}", failure.identity(), size,
                               size == 1 ? "" : "s"));
    const auto start = std::chrono::steady_clock::now();
    if (minimises) finding = triage_.causes.minimise(found.script, failure, minimising_budget());
    minimised_ += std::chrono::steady_clock::now() - start;
    finding.inputs = found.inputs;
    finding.seconds = jobs_.searched.count();
    return finding;
  };
  const auto on_difference = [&](const Failure& failure) {
    listener_.note(fmt::format("{} is a difference; searching on", failure.identity()));
    folder_.move(pending, Subfolder::originals);
  };
  triage_.differences.seconds_searched = jobs_.searched.count();
  const Classified classified =
      triage_.classify(found.script, found.failure,
                       {.input = input, .minimise = minimise, .on_difference = on_difference});
  jobs_.use(triage_.backend());
  save_bug(classified, pending);
}

void Collector::save_bug(const Classified& classified, const std::filesystem::path& pending) {
  if (!classified.minimised) return;
  const Finding& finding = *classified.minimised;
  Finding& bug = *classified.bug;
  // An interrupt leaves the script half minimised, so it stays pending for the next run.
  const Subfolder subfolder = interrupted()       ? Subfolder::pending
                              : classified.is_new ? Subfolder::findings
                                                  : Subfolder::duplicates;
  const std::filesystem::path file =
      folder_.save(subfolder, replayer_.origin_of(finding, triage_.backend()), finding.script);
  if (file != pending) folder_.move(pending, Subfolder::originals);
  if (classified.is_new) {
    bug.file = file;
    listener_.found(bug);
  } else {
    listener_.note(fmt::format("{} has the same cause as {}{}", finding.failure.identity(),
                               bug.known ? "the known " : "", bug.file.string()));
  }
}

void Collector::judge(const Script& script) {
  if (const auto failure = triage_.backend().judge(script, TimeLimit::full).failure)
    collect({script, *failure});
}

std::optional<Failure> Collector::judge_hang(Script& script) {
  const Seconds allowance = std::max(Seconds(options_.seconds), Seconds(10));
  if (!std::isfinite(allowance.count())) return recheck(triage_.backend(), script, 1);
  SuspectedHang judged = judge_suspected_hang(triage_.backend(), script, allowance);
  script = std::move(judged.script);
  if (judged.is_undecided && triage_.backend().plan().checks(Rule::hang)) {
    const Origin origin{.identity = "hang: undecided", .subjects = {replayer_.subject()}};
    const std::string file = folder_.save(Subfolder::originals, origin, script);
    result_.unchecked.push_back(file);
    result_.warnings.push_back(
        fmt::format("{} was not checked. A call had not returned after {:.0f} s, which is too soon "
                    "to call it a hang in so large a table; `replay` waits for it.",
                    file, allowance.count()));
  }
  return judged.failure;
}

void Collector::judge_suspect(const Suspect& suspect) {
  Causes& causes = triage_.causes;
  // What seems a hang may be a slow call or a blow-up of memory. So it is always run again, even
  // if hangs are known or skipped.
  const bool seems_hung = suspect.failure.rule() == Rule::hang;
  if (seems_hung && options_.preview) return;
  const bool is_repeat = causes.failures.find(suspect.failure) != nullptr;
  std::optional<Failure> failure = suspect.failure;
  if (seems_hung || suspect.is_sample ||
      !causes.passes_over(suspect.script, suspect.failure, jobs_.scripts())) {
    const auto start = std::chrono::steady_clock::now();
    Script script = suspect.script;
    failure = seems_hung ? judge_hang(script) : recheck(triage_.backend(), script);
    const Seconds taken = std::chrono::steady_clock::now() - start;
    // A new failure that does not come back is a flaky finding.
    if (!failure && !seems_hung && !is_repeat) failure = suspect.failure;
    if (failure && causes.find(script, *failure) == nullptr) {
      collect({script, *failure});
    } else {
      jobs_.searched += taken;
    }
  }
  if (suspect.is_sample) return;
  KnownFailures::Entry* known = failure ? causes.failures.find(*failure) : nullptr;
  if (known == nullptr) return;
  ++known->repeats;
  // The job may have seen it under another identity. Later processes need not stop for that one.
  if (!seems_hung && causes.failures.find(suspect.failure) == nullptr)
    known->identities.push_back(suspect.failure.identity());
}

void Collector::report_differences() {
  std::vector<Finding> findings = triage_.differences.findings();
  for (Finding& finding : findings) {
    finding.file = folder_.save(Subfolder::findings,
                                replayer_.origin_of(finding, triage_.backend()), finding.script);
  }
  findings.insert(findings.end(), seeds_differences_.begin(), seeds_differences_.end());
  std::vector<std::string>& habits = result_.total.differences;
  habits.clear();
  for (Finding& finding : findings) {
    if (std::count(habits.begin(), habits.end(), finding.habit) != 0) continue;
    habits.push_back(finding.habit);
    listener_.found(result_.findings.emplace_back(std::move(finding)));
  }
  if (interrupted() || triage_.causes.has_new()) return;
  for (const std::string& warning : triage_.differences.unused_habits())
    result_.warnings.push_back(warning);
}

}  // namespace tablefuzz
