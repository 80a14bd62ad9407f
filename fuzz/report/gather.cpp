// Reads a campaign's folder, and runs its findings again.
#include <algorithm>
#include <tuple>

#include "tablefuzz/report/report.h"
#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz::report {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_findings = 100;

SavedFinding read_finding(const fs::path& file, bool minimised) {
  SavedFinding finding{.file = file, .minimised = minimised};
  try {
    SavedScript saved = load_finding(file);
    finding.origin = std::move(saved.origin);
    finding.pictured.script = std::move(saved.script);
  } catch (const ScriptError& error) {
    finding.status = Status::unreadable;
    finding.reason = error.what();
  }
  return finding;
}

// True if it fails.
bool recheck_finding(SavedFinding& finding, Replayer& replayer) {
  const SavedScript saved{finding.file, finding.pictured.script, finding.origin};
  const Verdict verdict = replayer.replay(saved);
  finding.reason = verdict.reason;
  if (verdict.status == Verdict::Status::passed) {
    const std::string& habit = finding.origin.habit;
    const HabitNames& assumed = verdict.backend->plan().habits.names;
    const bool is_accepted = std::count(assumed.begin(), assumed.end(), habit) != 0;
    finding.status = is_accepted ? Status::accepted : Status::fixed;
  }
  if (verdict.status != Verdict::Status::failed) return false;
  Finding failing = finding_of(saved, verdict);
  finding.status = failing.habit.empty() ? Status::bug : Status::difference;
  finding.habit = std::move(failing.habit);
  finding.difference = std::move(failing.difference);
  finding.failure = std::move(failing.failure);
  finding.reproduction = failing.reproduction;
  finding.calls = std::move(failing.calls);
  finding.plan = &verdict.backend->plan();
  return true;
}

// Adds a bug to the causes, and marks it if it is known. Returns as Causes::add does.
std::pair<Finding&, bool> add_cause(Causes& causes, SavedFinding& saved) {
  const std::pair<Finding&, bool> added = causes.add(
      {.script = saved.pictured.script, .failure = saved.failure.value(), .file = saved.file});
  if (added.first.known) {
    saved.status = Status::known;
    saved.known_as = added.first.file;
  }
  return added;
}

// Lists each script of duplicates/ that still fails under its cause, or else as a finding.
void add_duplicates(Report& report, Replayer& replayer, Causes& causes) {
  for (const fs::path& file : report.duplicates) {
    SavedFinding duplicate = read_finding(file, true);
    if (duplicate.status == Status::unreadable || !recheck_finding(duplicate, replayer)) continue;
    if (duplicate.status == Status::difference) {
      const auto has_habit = [&](const SavedFinding& each) {
        return each.habit == duplicate.habit;
      };
      if (std::none_of(report.findings.begin(), report.findings.end(), has_habit))
        report.findings.push_back(std::move(duplicate));
      continue;
    }
    const auto [cause, is_new] = add_cause(causes, duplicate);
    for (SavedFinding& each : report.findings) {
      if (each.file == cause.file) each.also = cause.also;
    }
    if (is_new) report.findings.push_back(std::move(duplicate));
  }
}

// Adds the known bugs that no finding in the folder stands for.
void add_known_scripts(Report& report, Replayer& replayer, const Causes& causes) {
  for (const Finding& cause : causes.findings(true)) {
    const auto has_cause = [&](const SavedFinding& each) { return each.known_as == cause.file; };
    if (std::any_of(report.findings.begin(), report.findings.end(), has_cause)) continue;
    SavedFinding known = read_finding(cause.file, true);
    if (known.status == Status::unreadable || !recheck_finding(known, replayer)) continue;
    known.status = Status::known;
    known.known_as = cause.file;
    report.findings.push_back(std::move(known));
  }
}

}  // namespace

StepRange shown_steps(const Script& script, const std::optional<Failure>& failure) {
  constexpr std::size_t most_steps = 40;
  const std::size_t size = script.operations.size();
  const std::size_t end =
      failure && size > most_steps ? std::min(failure->position.step + 1, size) : size;
  return {end - std::min(end, most_steps), end};
}

std::size_t Report::count(Status status) const {
  return std::count_if(findings.begin(), findings.end(),
                       [status](const SavedFinding& each) { return each.status == status; });
}

std::string campaign_subject(const fs::path& folder) {
  const std::string advice = "; give --out the folder that `fuzz` or `check` wrote";
  if (!fs::exists(folder)) throw std::runtime_error(folder.string() + ": no such folder" + advice);
  if (!fs::is_directory(folder))
    throw std::runtime_error(folder.string() + ": not a folder" + advice);
  const Folder saved(folder);
  if (fs::exists(folder / "campaign.json")) return saved.latest_subject();
  if (saved.files(Subfolder::findings).empty() && saved.files(Subfolder::pending).empty())
    throw std::runtime_error(folder.string() + " holds no campaign" + advice);
  return "";
}

Report read_report(const fs::path& folder, const std::string& subject) {
  const Folder saved(folder);
  Report report{.subject = subject,
                .latest_subject = campaign_subject(folder),
                .tally = saved.tally(subject),
                .duplicates = saved.files(Subfolder::duplicates)};
  for (const bool minimised : {true, false}) {
    for (const fs::path& file : saved.files(minimised ? Subfolder::findings : Subfolder::pending)) {
      if (report.findings.size() < most_findings) {
        report.findings.push_back(read_finding(file, minimised));
      } else {
        ++report.findings_left_out;
      }
    }
  }
  for (const fs::path& inputs : {saved.corpus(), saved.incoming()}) {
    if (!fs::exists(inputs)) continue;
    for (fs::path& file : list_inputs(inputs)) report.corpus.push_back(std::move(file));
  }
  report.slips = mutate::load_slips(mutate::results_file(folder));
  if (report.slips && report.slips->subject != subject) report.slips.reset();
  return report;
}

void recheck_findings(Report& report, Replayer& replayer, const std::vector<fs::path>& known) {
  report.contract = replayer.backend().plan().contract;
  Causes causes(replayer.backend());
  add_known(known, replayer, causes, false);
  for (SavedFinding& finding : report.findings) {
    if (finding.status != Status::unreadable) recheck_finding(finding, replayer);
    if (finding.status == Status::bug) add_cause(causes, finding);
  }
  add_duplicates(report, replayer, causes);
  add_known_scripts(report, replayer, causes);
  const auto place = [](const SavedFinding& finding) {
    return std::tuple(finding.status, finding.pictured.script.operations.size(), finding.file);
  };
  std::sort(report.findings.begin(), report.findings.end(),
            [&](const SavedFinding& left, const SavedFinding& right) {
              return place(left) < place(right);
            });
}

}  // namespace tablefuzz::report
