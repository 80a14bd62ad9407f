// The scripts that a campaign runs before it searches: the failing ones that earlier runs left in
// its folder, and the seeds that the user named.
#include <fmt/format.h>

#include <algorithm>

#include "tablefuzz/campaign/collector.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz {

// The subfolder's scripts that may be this subject's, the shortest first.
std::vector<SavedScript> Collector::saved_in(Subfolder subfolder) {
  std::vector<SavedScript> scripts;
  for (const std::filesystem::path& file : folder_.files(subfolder)) {
    try {
      SavedScript saved = load_finding(file);
      if (replayer_.may_own(saved)) scripts.push_back(std::move(saved));
    } catch (const ScriptError& error) {
      listener_.note(fmt::format("passing over {}", error.what()));
    }
  }
  std::stable_sort(scripts.begin(), scripts.end(), [](const auto& left, const auto& right) {
    return left.script.operations.size() < right.script.operations.size();
  });
  return scripts;
}

void Collector::resume() {
  // Pending scripts come first, since version 0.1.0 may have put a half-minimised copy of one
  // among the findings.
  for (const Subfolder subfolder :
       {Subfolder::pending, Subfolder::findings, Subfolder::duplicates}) {
    for (const SavedScript& saved : saved_in(subfolder)) resume(saved, subfolder);
  }
}

void Collector::resume(const SavedScript& saved, Subfolder subfolder) {
  // Only this run's checks apply, so a run without --cost does not report what --cost once found.
  const Verdict verdict =
      replayer_.replay(saved, {.adds_checks = false, .time_for_flaky = Seconds(15)});
  const std::optional<Failure>& failure = verdict.result.failure;
  if (!failure) {
    // A difference passes once its habit is accepted or the table has lost it, which is no news.
    if (subfolder != Subfolder::findings || !saved.origin.habit.empty()) return;
    const std::string name = saved.file.string();
    if (verdict.status == Verdict::Status::passed)
      return listener_.note(name + " does not fail in this run");
    return result_.warnings.push_back(name + " was not rechecked. " + verdict.reason);
  }
  if (!verdict.habit.empty()) {
    judge(saved.script);
  } else if (subfolder == Subfolder::pending) {
    collect({saved.script, *failure});
  } else if (triage_.causes.find(saved.script, *failure) == nullptr) {
    Finding finding = finding_of(saved, verdict);
    finding.earlier = true;
    const auto [bug, is_new] = triage_.causes.add(std::move(finding));
    // The finding that this was a duplicate of no longer fails, so this is a bug of its own.
    if (is_new && subfolder == Subfolder::duplicates && !interrupted())
      bug.file = folder_.move(saved.file, Subfolder::findings);
    if (is_new) listener_.found(bug);
  }
  if (subfolder == Subfolder::pending && !interrupted() && std::filesystem::exists(saved.file))
    folder_.move(saved.file, Subfolder::originals);
}

void Collector::judge_seeds() {
  for (const std::filesystem::path& file : options_.seeds) {
    if (!wants_more()) return;
    const SavedScript saved = load_finding(file);
    const Verdict verdict = replayer_.replay(saved, {.tries_again = !options_.preview});
    seeds_tally_.operations += verdict.result.operations;
    ++seeds_tally_.scripts;
    if (verdict.result.failure) {
      collect_seed(saved, verdict);
      continue;
    }
    if (verdict.status == Verdict::Status::unchecked && file.has_extension()) {
      result_.unchecked.push_back(file.string());
      result_.warnings.push_back(
          fmt::format("{} was not checked. {}", file.string(), verdict.reason));
    }
    if (options_.guided && !options_.preview) folder_.add_to_corpus(saved.script);
  }
}

void Collector::collect_seed(const SavedScript& saved, const Verdict& verdict) {
  const Input input = input_of(saved.file, options_.known);
  const std::optional<Failure> in_search =
      verdict.backend == &triage_.backend()
          ? verdict.result.failure
          : triage_.backend().judge(saved.script, TimeLimit::full).failure;
  if (in_search) {
    collect({.script = saved.script, .failure = *in_search, .inputs = {saved.file}}, true, input);
    if (saved.checks().empty() || triage_.causes.has_new()) return;
  }

  // The seed needs checks that the search and its minimiser lack, so it is reported as it is.
  Finding finding = finding_of(saved, verdict);
  finding.inputs = {saved.file};
  if (!finding.habit.empty()) {
    if (!replayer_.accepts(finding.habit)) seeds_differences_.push_back(std::move(finding));
    return;
  }
  triage_.causes.use(*verdict.backend);
  const auto [bug, is_new] = triage_.causes.add(std::move(finding), input);
  triage_.causes.use(triage_.backend());
  if (is_new) listener_.found(bug);
}

}  // namespace tablefuzz
