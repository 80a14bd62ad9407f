// Reads a campaign's folder, and runs its findings again.
#include <algorithm>
#include <fstream>
#include <tuple>

#include "tablefuzz/report/report.h"
#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz::report {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_findings = 100;

// A campaign saves each failure under a comment that names it.
std::string opening_comment(const fs::path& file) {
  std::array<char, 300> start{};
  std::ifstream(file, std::ios::binary).get(start.data(), start.size());
  const std::string_view line = start.data();
  return std::string(line.starts_with("# ") ? line.substr(2, line.find('\r') - 2) : "");
}

SavedFinding read_finding(const fs::path& file, bool minimised) {
  SavedFinding finding{.file = file, .minimised = minimised, .saved_as = opening_comment(file)};
  try {
    finding.story.script = load_script(file);
  } catch (const ScriptError& error) {
    finding.status = Status::unreadable;
    finding.reason = error.what();
  }
  return finding;
}

// Why passing under this plan says nothing of the finding, if that is so.
std::string blind_spot(const SavedFinding& finding, const Result& result, const Plan& plan) {
  for (const VerbInfo& verb : all_verbs()) {
    if (!result.skipped.has(verb.verb)) continue;
    const std::string operation = "Its operation " + std::string(verb.name);
    if (plan.uninjected.has(verb.verb)) return operation + " needs --exceptions basic or strong.";
    if (verb.family == Family::cost) return operation + " needs --cost.";
    return operation + " is left out by this subject or these options.";
  }
  const std::string rule = finding.saved_as.substr(0, finding.saved_as.find(':'));
  if (rule == "reference" && !plan.contract.stable_references)
    return "Its rule needs --stable-references.";
  if (rule == "reserve" && !plan.contract.stable_reserve) return "Its rule needs --stable-reserve.";
  if (!plan.checks(find_rule(rule).value_or(Rule::error)))
    return "Its rule, " + rule + ", is turned off.";
  if (result.cut_short) return "The subject turned down one of its operations, which is legal.";
  return "";
}

void recheck_finding(SavedFinding& finding, Backend& backend) {
  const Script& script = finding.story.script;
  const Result result = backend.judge(script, Patience::full);
  finding.failure = result.failure ? result.failure : recheck(backend, script);
  if (finding.failure) {
    finding.status = Status::failing;
    finding.reproduction = reproduce(backend, script, *finding.failure);
    return;
  }
  finding.reason = blind_spot(finding, result, backend.plan());
  if (finding.reason.empty()) finding.status = Status::fixed;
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
  if (saved.findings().empty() && saved.pending().empty())
    throw std::runtime_error(folder.string() + " holds no campaign" + advice);
  return "";
}

Report read_report(const fs::path& folder, const std::string& subject) {
  const Folder saved(folder);
  Report report{.subject = subject,
                .latest_subject = campaign_subject(folder),
                .tally = saved.tally(subject)};
  for (const bool minimised : {true, false}) {
    for (const fs::path& file : minimised ? saved.findings() : saved.pending()) {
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
  return report;
}

void recheck_findings(Report& report, Backend& backend) {
  report.contract = backend.plan().contract;
  for (SavedFinding& finding : report.findings) {
    if (finding.status != Status::unreadable && !interrupted()) recheck_finding(finding, backend);
  }
  const auto place = [](const SavedFinding& finding) {
    return std::tuple(finding.status, finding.story.script.operations.size(), finding.file);
  };
  std::sort(report.findings.begin(), report.findings.end(),
            [&](const SavedFinding& left, const SavedFinding& right) {
              return place(left) < place(right);
            });
}

}  // namespace tablefuzz::report
