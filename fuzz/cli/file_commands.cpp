// The commands that work on saved inputs: replay, minimise and merge.
#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "commands.h"
#include "console.h"
#include "json_output.h"
#include "junit.h"
#include "tablefuzz/campaign/files.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz::cli {
namespace {

struct Replayed {
  Summary summary;  // with a finding for each distinct failure, from its shortest input
  std::vector<TestCase> cases;
};

void fold(std::vector<Finding>& findings, Script script, const Failure& failure,
          const std::filesystem::path& file) {
  auto finding = std::find_if(findings.begin(), findings.end(), [&](const Finding& each) {
    return each.failure.identity() == failure.identity();
  });
  if (finding == findings.end()) finding = findings.emplace(finding);
  finding->inputs.push_back(file);
  if (finding->inputs.size() > 1 && script.operations.size() >= finding->original_operations)
    return;
  finding->original_operations = script.operations.size();
  finding->script = std::move(script);
  finding->failure = failure;
  finding->file = file;
}

Replayed replay_all(const Options& options, Backend& backend, Console& console) {
  const std::vector<std::filesystem::path> files = inputs_of(options);
  Replayed replayed{{.subject = label_of(options.subject)}, {}};
  Summary& summary = replayed.summary;
  for (const std::filesystem::path& file : files) {
    if (interrupted()) break;
    console.progress(fmt::format("replayed {} of {}", summary.scripts, files.size()));
    Script script = load_script(file);
    // A corpus, whose files have no extension, may rightly hold scripts of settings alone.
    if (script.operations.empty() && (file.has_extension() || files.size() == 1)) {
      console.note(file.string() + " holds no operations");
    }
    const auto start = std::chrono::steady_clock::now();
    Result result = backend.judge(script, Patience::full);
    // A file that is named on its own is expected to fail, and may not do so every time.
    if (!result.failure && files.size() == 1 &&
        std::chrono::steady_clock::now() - start < std::chrono::milliseconds(20)) {
      result.failure = recheck(backend, script);
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    ++summary.scripts;
    summary.operations += result.operations;
    summary.search_seconds += taken.count();
    summary.skipped.add(result.skipped);
    if (result.cut_short) {
      console.note(fmt::format(
          "{} ended early: the table gave up as it may, or broke a skipped rule", file.string()));
    }
    TestCase& test = replayed.cases.emplace_back(TestCase{file.string(), taken.count()});
    if (!result.failure) continue;
    test.failure = result.failure->identity();
    test.details = fmt::format("{}{}\nreplay: {}\n", describe(*result.failure, script),
                               result.failure->log, command_line_for(options, "replay", file));
    fold(summary.findings, std::move(script), *result.failure, file);
  }
  return replayed;
}

int summarise_files(const Options& options, const Plan& plan, Console& console, Summary& summary) {
  std::size_t failed = 0;
  for (const Finding& finding : summary.findings) failed += finding.inputs.size();
  summary.interrupted = interrupted();
  summary.habits = plan.habits.notes;
  for (const std::string& habit : summary.habits) console.note("habit: " + habit);
  console.say(fmt::format(
      "{}{}: {} passed, {} failed{}", summary.interrupted ? "Interrupted. " : "", summary.subject,
      summary.scripts - failed, failed,
      failed == 0
          ? ""
          : fmt::format(", with {}", counted(summary.findings.size(), "distinct failure"))));
  console.list(summary.findings);
  if (!summary.skipped.empty()) {
    console.say(wrapped("skipped, as the subject or the options leave them out",
                        names_of(summary.skipped)));
  }
  for (const VerbInfo& verb : all_verbs()) {
    if (!summary.skipped.has(verb.verb)) continue;
    if (plan.uninjected.has(verb.verb))
      console.say(fmt::format("  {} needs --exceptions basic or strong.", verb.name));
    if (verb.family == Family::cost && !options.choices.cost)
      console.say(fmt::format("  {} needs --cost.", verb.name));
  }
  const int status = conclude(options, summary);
  // Inputs that were never run have not passed.
  return status == exit_passed && summary.interrupted ? exit_unable : status;
}

// Taken for a flag, as in `replay --junit a.ops b.ops`, the option would write over a script.
void refuse_to_overwrite_a_script(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(file) || std::filesystem::is_empty(file)) return;
  if (file.extension() == ".xml" || std::ifstream(file).peek() == '<') return;
  throw std::runtime_error(
      fmt::format("--junit would write over {}, which is no XML file", file.string()));
}

}  // namespace

int replay_command(const Options& options, Backend& backend) {
  refuse_to_overwrite_a_script(options.junit);
  Console console(options);
  Replayed replayed = replay_all(options, backend, console);
  for (Finding& finding : replayed.summary.findings) {
    finding.reproduction = reproduce(backend, finding.script, finding.failure);
    console.show(finding);
  }
  if (!options.junit.empty())
    write_file(options.junit, junit_xml(replayed.summary.subject, replayed.cases));
  return summarise_files(options, backend.plan(), console, replayed.summary);
}

int minimise_command(const Options& options, Backend& backend) {
  Console console(options);
  Summary summary = replay_all(options, backend, console).summary;
  summary.search_seconds = 0;
  Folder folder(options.out);
  for (Finding& finding : summary.findings) {
    console.note(fmt::format("minimising {} of {}",
                             counted(finding.original_operations, "operation"),
                             finding.file.string()));
    std::vector<std::filesystem::path> inputs = std::move(finding.inputs);
    finding = minimise(backend, finding.script, finding.failure);
    finding.inputs = std::move(inputs);
    folder.save(finding);
    console.show(finding);
  }
  if (summary.findings.empty()) console.say("Nothing fails, so there is nothing to minimise.");
  return summarise_files(options, backend.plan(), console, summary);
}

int merge_command(const Options& options, Backend& backend) {
  Console console(options);
  const Merged merged = merge(backend, inputs_of(options), options.out, options.edges_only);
  for (const std::string& message : merged.unreadable) console.note("passing over " + message);
  console.say(fmt::format("kept {} of {} ({}, {}) in {}", merged.kept,
                          counted(merged.inputs, "input"), counted(merged.kept_bytes, "byte"),
                          counted(merged.features, "feature"), merged.corpus.string()));
  if (!merged.failures.empty()) {
    console.say(fmt::format("set aside {}\n  minimise: {}",
                            counted(merged.failures.size(), "failing input"),
                            command_line_for(options, "minimise", merged.failing)));
  }
  if (options.json) print_json(merged);
  if (!merged.failures.empty()) return exit_failed;
  return merged.unreadable.empty() ? exit_passed : exit_unable;
}

}  // namespace tablefuzz::cli
