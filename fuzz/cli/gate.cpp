#include "tablefuzz/cli/gate.h"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "tablefuzz/campaign/folder.h"
#include "tablefuzz/cli/commands.h"
#include "tablefuzz/cli/launch.h"
#include "tablefuzz/cli/result_files.h"
#include "tablefuzz/cli/subject_selection.h"

namespace tablefuzz::cli {
namespace {

namespace fs = std::filesystem;
using ResultJson = nlohmann::ordered_json;

// The subject of the file on which the script was found. Empty if there is none.
std::string owner_of(const fs::path& script, const ProjectFile& file) {
  if (fs::is_fifo(script))
    throw std::runtime_error("--all cannot take a pipe, which can be read only once");
  const std::vector<std::string> subjects = load_finding(script).origin.subjects;
  if (subjects.size() != 1) return "";
  const auto found = by_saved_name({.command_word = "fuzz"}, file, subjects.front());
  return found ? found->name_in_file : "";
}

// What is left of --time and --runs. Each subject gets an even share of that, so the time which one
// does not use goes to those after it.
class Budget {
 public:
  Budget(const Options& whole, std::size_t subjects)
      : seconds_(whole.seconds), runs_(whole.runs), subjects_(subjects) {}

  // A subject's own `time` or `runs` may only lower its share. With `runs` alone it has no time
  // limit, as without --all.
  Options take_share(Options options) {
    if (std::isfinite(seconds_) && std::isfinite(options.seconds)) {
      const double share = seconds_ / static_cast<double>(subjects_);
      const bool has_limit = options.words.contains("time");
      options.words["time"] = {
          fmt::to_string(has_limit ? std::min(share, options.seconds) : share)};
    }
    if (runs_) {
      const std::uint64_t share = *runs_ / subjects_ + (*runs_ % subjects_ != 0 ? 1 : 0);
      const std::uint64_t taken = std::min(share, options.runs.value_or(share));
      options.words["runs"] = {fmt::to_string(taken)};
      // A search of no scripts would pass, so the later subjects always keep one.
      if (taken < *runs_) *runs_ -= taken;
    }
    --subjects_;
    return parsed_again(options);
  }

  // A search may overrun its share, and the later subjects do not pay for that.
  void spend(const Options& share, double seconds) {
    if (std::isfinite(share.seconds)) seconds_ -= std::min(seconds, share.seconds);
    seconds_ = std::max(seconds_, 0.0);
  }

 private:
  double seconds_;
  std::optional<std::uint64_t> runs_;
  std::size_t subjects_;
};

struct Ended : Attached {
  Record record;
};

Ended run_recorded(Options options, const std::function<int(const Options&)>& run) {
  const std::string subject = subject_names(options).front();
  const int descriptor = memfd_create("record", 0);
  if (descriptor < 0) throw std::system_error(errno, std::generic_category(), "memfd_create");
  const std::string file = fmt::format("/proc/self/fd/{}", descriptor);
  const Attached ended = run_attached([&] {
    setenv(record_variable, file.c_str(), 1);
    // The parent prints the JSON.
    if (options.json) dup2(STDERR_FILENO, STDOUT_FILENO);
    options.words.erase("json");
    try {
      return run(parsed_again(options));
    } catch (const std::exception& error) {
      save_record(record_of_error(subject, error.what()));
      throw;
    }
  });
  const std::optional<Record> record = load_record(file);
  close(descriptor);
  // A table that ends its program from a static constructor can choose any status.
  if (!record || (ended.status == exit_unable && record->error.empty())) {
    return {{exit_unable, ended.interrupted},
            record_of_error(subject, "the run did not finish; see its output")};
  }
  return {ended, *record};
}

ResultJson result_in(const Record& record) {
  if (!record.json.empty()) return ResultJson::parse(record.json);
  return {{"status", "incomplete"},
          {"subject", record.subject},
          {"error", record.error},
          {"findings", ResultJson::array()}};
}

void print_all_as_json(const std::vector<Record>& records, const Attached& whole) {
  ResultJson subjects = ResultJson::array();
  ResultJson findings = ResultJson::array();
  std::uint64_t scripts = 0;
  std::uint64_t operations = 0;
  double seconds = 0;
  for (const Record& record : records) {
    const ResultJson result = result_in(record);
    subjects.push_back(result);
    for (ResultJson finding : result.at("findings")) {
      finding["subject"] = record.subject;
      findings.push_back(finding);
    }
    scripts += result.value("scripts", std::uint64_t{0});
    operations += result.value("operations", std::uint64_t{0});
    seconds += result.value("search_seconds", 0.0);
  }
  constexpr std::array statuses{"passed", "failed", "incomplete"};
  const ResultJson all{{"status", statuses.at(whole.status)},
                       {"scripts", scripts},
                       {"operations", operations},
                       {"search_seconds", seconds},
                       {"interrupted", whole.interrupted},
                       {"findings", findings},
                       {"subjects", subjects}};
  fmt::print("{}\n", all.dump(-1, ' ', false, ResultJson::error_handler_t::replace));
}

void print_verdicts(const std::vector<Record>& records, std::FILE* stream) {
  fmt::print(stream, "\n{}:\n", counted(records.size(), "subject"));
  for (const Record& record : records) {
    const std::size_t findings = result_in(record).at("findings").size();
    const std::string cause = record.error.substr(0, record.error.find('\n'));
    fmt::print(stream, "  {}: {}\n", record.subject,
               findings != 0   ? "FAILED, with " + counted(findings, "finding")
               : cause.empty() ? "passed"
                               : "INCOMPLETE: " + cause);
  }
}

}  // namespace

std::vector<Options> all_subjects(const Options& given, const ProjectFile& file) {
  if (given.subject.given())
    throw std::runtime_error("--all runs the subjects of tablefuzz.toml, so name no other");
  if (file.names().empty()) {
    throw std::runtime_error(
        "--all needs a tablefuzz.toml with a subject in it; `tablefuzz init` writes one");
  }
  std::vector<std::pair<fs::path, std::string>> owners;
  for (const fs::path& script : inputs_of(given))
    owners.emplace_back(script, owner_of(script, file));

  std::vector<Options> runs;
  for (const std::string& name : file.names()) {
    Options own = given;
    own.words["subject"] = {name};
    std::vector<fs::path> scripts;
    for (const auto& [script, owner] : owners) {
      if (owner.empty() || owner == name) scripts.push_back(script);
    }
    if (scripts.size() != owners.size()) own.paths = scripts;
    if (own.paths.empty() && !searches(own)) continue;
    for (const Options& each : select_subjects(parsed_again(own), file)) runs.push_back(each);
  }
  return runs;
}

int run_gate(const Options& given, const ProjectFile& file, const std::vector<Options>& runs,
             const std::function<int(const Options&)>& run) {
  const bool as_json = given.all ? with_file(given, file).json : runs.front().json;
  const bool shares_budget = given.all && searches(given);
  std::FILE* const messages = as_json ? stderr : stdout;
  Budget budget(with_file(given, file), runs.size());
  std::vector<Record> records;
  Attached whole{exit_passed};
  for (const Options& planned : runs) {
    const std::string subject = subject_names(planned).front();
    if (whole.interrupted) {
      records.push_back(record_of_error(subject, "the run was interrupted before this subject"));
      if (whole.status == exit_passed) whole.status = exit_unable;
      continue;
    }
    if (given.all)
      fmt::print(messages, "== {} ({} of {})\n", subject, records.size() + 1, runs.size());
    const Options options = shares_budget ? budget.take_share(planned) : planned;
    const Ended ended = run_recorded(options, run);
    if (shares_budget) budget.spend(options, result_in(ended.record).value("search_seconds", 0.0));
    if (whole.status != exit_failed && ended.status != exit_passed)
      whole.status = ended.status == exit_failed ? exit_failed : exit_unable;
    whole.interrupted = ended.interrupted;
    records.push_back(ended.record);
  }
  ResultFiles{given.junit, given.sarif}.write(records, file.path());
  if (given.all) print_verdicts(records, messages);
  if (as_json && given.all) print_all_as_json(records, whole);
  if (as_json && !given.all) {
    for (const Record& record : records) {
      if (!record.json.empty()) fmt::print("{}\n", record.json);
    }
  }
  return whole.status;
}

}  // namespace tablefuzz::cli
