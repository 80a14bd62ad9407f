#include <nlohmann/json.hpp>

#include "tablefuzz/build/installation.h"
#include "tablefuzz/campaign/files.h"
#include "tablefuzz/cli/commands.h"
#include "tablefuzz/cli/how_much_tested.h"
#include "tablefuzz/report/report.h"
#include "tablefuzz/sandbox/process.h"

namespace tablefuzz::cli {
namespace {

report::SourceCoverage source_coverage(const Options& options, const report::Report& report,
                                       Backend* backend, Subject* subject) {
  if (backend == nullptr) return {.why_none = "It needs the campaign's subject options."};
  if (!options.subject.driver.empty())
    return {.why_none = "A table behind --driver is not compiled by tablefuzz."};
  if (subject == nullptr) {
    return {.why_none =
                "An interpreter behind --lua is not compiled by tablefuzz. To cover a Lua that has "
                "the C API, give its sources to --adapter."};
  }
  std::vector<std::filesystem::path> scripts;
  for (const report::SavedFinding& finding : report.findings) {
    const std::optional<Failure>& failure = finding.failure;
    // A script that hangs would cost its whole time limit, and then write no coverage.
    if (!failure || failure->rule() != Rule::hang) scripts.push_back(finding.file);
  }
  scripts.insert(scripts.end(), report.corpus.begin(), report.corpus.end());
  return report::measure_sources(*subject, backend->plan(), scripts,
                                 {toolchain().llvm_cov, toolchain().llvm_profdata}, options.out);
}

std::string how_to_accept(const Options& options, const std::string& habit) {
  if (options.name_in_file.empty()) return "--habit " + shell_quoted(habit);
  return "tablefuzz accept " + shell_quoted(habit) + " --subject " +
         shell_quoted(options.name_in_file);
}

std::string report_json(const report::Report& report, const std::filesystem::path& page) {
  nlohmann::ordered_json object{
      {"path", page.string()},
      {"subject", report.subject},
      {"failing", report.count(report::Status::bug) + report.count(report::Status::difference)},
      {"fixed", report.count(report::Status::fixed)},
      {"unchecked", report.count(report::Status::unchecked) +
                        report.count(report::Status::unreadable) + report.findings_left_out},
      {"bugs", report.count(report::Status::bug)},
      {"differences", report.count(report::Status::difference)},
      {"known", report.count(report::Status::known)},
      {"never_called", report.never_called}};
  if (!report.sources.files.empty()) {
    object["lines"] = report.sources.lines();
    object["lines_covered"] = report.sources.covered();
    const report::SourceFile& header = report.sources.files.front();
    object["header"] = {{"path", header.path.string()},
                        {"lines", header.runs.size()},
                        {"covered", header.covered()}};
  }
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

int report_command(const Options& options, Replayer* replayer, Subject* subject) {
  Backend* const backend = replayer != nullptr ? &replayer->backend() : nullptr;
  report::Report report =
      report::read_report(options.out, backend != nullptr ? replayer->subject()
                                                          : report::campaign_subject(options.out));
  if (backend != nullptr) {
    report::recheck_findings(report, *replayer, known_of(options));
    for (report::SavedFinding& finding : report.findings) {
      finding.replay = command_line_for(options, "replay", finding.file);
      finding.accept = how_to_accept(options, finding.habit);
    }
    if (subject != nullptr) report::capture_layouts(report, *subject, backend->plan());
  }
  report.sources = source_coverage(options, report, backend, subject);
  report.sources.lead_with_own_header(options.subject.includes);
  report.never_called = never_called(options.subject, report.tally);
  stop_if_interrupted();

  const std::filesystem::path page = options.out / "report.html";
  write_file(page, report::render_page(report));
  std::puts((options.json ? report_json(report, page) : page.string()).c_str());
  return exit_passed;
}

}  // namespace tablefuzz::cli
