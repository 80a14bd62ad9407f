#include "tablefuzz/cli/record.h"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>

#include "tablefuzz/campaign/files.h"
#include "tablefuzz/cli/commands.h"
#include "tablefuzz/cli/json_output.h"

namespace tablefuzz::cli {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TestCase, name, seconds, failure, skipped, details, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourcePlace, file, line, basis)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Annotation, rule, habit, identity, text, script, places)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, subject, json, error, cases, annotations)

namespace {

std::string details_of(const Finding& finding, const Options& options) {
  return fmt::format("{}\nreplay: {}\n", explain(finding),
                     command_line_for(options, "replay", finding.file));
}

std::string why_incomplete(const Summary& summary) {
  if (summary.interrupted) return "the run was interrupted";
  if (!summary.unchecked.empty()) return summary.unchecked.front() + " was not checked";
  if (!summary.searched_too_little || !summary.findings.empty()) return "";
  return fmt::format("the search ran too little: {}", counted(summary.scripts, "script"));
}

// One for each finding and each known bug, and one for the search itself unless it found something.
std::vector<TestCase> cases_of_search(const Summary& summary, const Options& options) {
  std::vector<TestCase> cases;
  if (summary.findings.empty()) {
    cases.push_back(
        {.name = "search", .seconds = summary.search_seconds, .error = why_incomplete(summary)});
  }
  for (const Finding& finding : summary.findings) {
    cases.push_back({.name = finding.file.string(),
                     .seconds = finding.seconds,
                     .failure = finding.habit.empty() ? finding.failure.identity()
                                                      : "difference: " + finding.habit,
                     .details = details_of(finding, options)});
  }
  for (const Finding& known : summary.known)
    cases.push_back({.name = known.file.string(), .skipped = "known: " + known.failure.identity()});
  return cases;
}

Annotation annotation_of(const Finding& finding, const Options& options, Replayer& replayer) {
  const std::string identity = finding.failure.identity();
  return {std::string(name_of(finding.failure.rule())),
          finding.habit,
          identity,
          fmt::format("{}\n\n{}", finding.habit.empty() ? identity : finding.difference,
                      details_of(finding, options)),
          finding.file.string(),
          places_in_source(finding, replayer, options)};
}

}  // namespace

void save_record(const Summary& summary, const Options& options, Replayer& replayer,
                 const std::vector<TestCase>& cases) {
  if (std::getenv(record_variable) == nullptr) return;
  Record record{summary.subject, json_text(summary, options), why_incomplete(summary),
                searches(options) ? cases_of_search(summary, options) : cases};
  for (const Finding& finding : summary.findings) {
    if (!options.sarif.empty())
      record.annotations.push_back(annotation_of(finding, options, replayer));
  }
  save_record(record);
}

void save_record(const Record& record) {
  using nlohmann::json;
  if (const char* file = std::getenv(record_variable))
    write_file(file, json(record).dump(-1, ' ', false, json::error_handler_t::replace), false);
}

std::optional<Record> load_record(const std::filesystem::path& file) {
  const auto object = nlohmann::json::parse(std::ifstream(file), nullptr, false);
  if (object.is_discarded()) return std::nullopt;
  return object.get<Record>();
}

}  // namespace tablefuzz::cli
