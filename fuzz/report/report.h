// This folder draws a campaign as one HTML page. A Report holds all that the page says, and is
// filled in steps: read_report reads the campaign's folder, recheck_findings runs its findings
// again, capture_layouts draws the table's slots, and measure_sources (sources.h) adds line
// coverage. Only the first step works without the subject, and render_page can write the page after
// any of them. Each section of the page has a file of its own.
#pragma once

#include <map>

#include "tablefuzz/campaign/folder.h"
#include "tablefuzz/findings/replayer.h"
#include "tablefuzz/mutate/slip.h"
#include "tablefuzz/report/html.h"
#include "tablefuzz/report/sources.h"

namespace tablefuzz::report {

// A script, with the picture of its table after some of its steps.
struct Pictured {
  Script script;
  std::map<std::size_t, Html> pictures;
};

// The steps of a script that the page shows: `first` and on, up to but not including `end`.
struct StepRange {
  std::size_t first = 0;
  std::size_t end = 0;
};
// All of a short script. Of a long one, those that lead up to the failure, or else to its end.
StepRange shown_steps(const Script& script, const std::optional<Failure>& failure);

// What became of a saved finding. The page lists findings in this order.
enum class Status : std::uint8_t { bug, difference, unchecked, unreadable, known, accepted, fixed };

struct SavedFinding {
  std::filesystem::path file;
  bool minimised = true;
  Origin origin;
  Pictured pictured;
  Status status = Status::unchecked;
  std::string reason;  // why it is unreadable, or could not be checked with these options
  std::optional<Failure> failure;
  Reproduction reproduction;
  std::vector<std::string> also;
  std::string calls;
  std::string habit;  // these two are as in Finding
  std::string difference;
  std::filesystem::path known_as;  // the script under --known that has its cause
  const Plan* plan = nullptr;      // that it fails under
  std::string replay;              // a shell command
  std::string accept;              // for a difference: a shell command, or the option to add
};

struct Report {
  std::string subject;         // a label; empty if it is not known
  std::string latest_subject;  // that of the folder's latest campaign, if it has had one
  Tally tally;
  std::vector<std::filesystem::path> duplicates;
  std::vector<SavedFinding> findings;
  std::size_t findings_left_out = 0;
  std::vector<std::filesystem::path> corpus;

  std::optional<Contract> contract;  // once the subject has been run
  std::optional<Pictured> sample;    // from the corpus, where no finding has pictures
  SourceCoverage sources;
  std::optional<mutate::Slips> slips;     // of the latest `mutate`, if it was on this subject
  std::vector<std::string> never_called;  // of the table's public members

  std::size_t count(Status status) const;
};

// The subject of the folder's latest campaign, or an empty label if it holds only saved failures.
// Throws std::runtime_error, with the cause, if there is nothing to report on.
std::string campaign_subject(const std::filesystem::path& folder);

// Reads what the folder holds on the subject. It takes no lock, so a campaign may be running there.
Report read_report(const std::filesystem::path& folder, const std::string& subject);

// Runs each finding again, to see whether it still fails. A `known` script that still fails is
// added to the page too, unless a finding already shows the same bug.
void recheck_findings(Report& report, Replayer& replayer,
                      const std::vector<std::filesystem::path>& known = {});

// Adds the pictures, if the subject shows its layout. It is run only in children.
void capture_layouts(Report& report, Subject& subject, const Plan& plan);

// One HTML document, with no script and no reference to another file.
std::string render_page(const Report& report);

}  // namespace tablefuzz::report
