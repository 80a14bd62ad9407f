// The commands that work on saved inputs: replay, minimise and merge.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "tablefuzz/campaign/folder.h"
#include "tablefuzz/cli/commands.h"
#include "tablefuzz/cli/console.h"
#include "tablefuzz/cli/json_output.h"
#include "tablefuzz/cli/record.h"

namespace tablefuzz::cli {
namespace {

using Status = Verdict::Status;

// A group of inputs that fail in the same way. Either all show the same known bug, or none does.
struct Failing {
  SavedScript shortest;
  Verdict verdict;
  Input input = Input::searched;
  Finding* known = nullptr;
  std::vector<std::filesystem::path> inputs;
  std::vector<std::size_t> cases;
};

// Runs the inputs of `replay` or `minimise`, and sums them up.
class Replay {
 public:
  Replay(const Options& options, Replayer& replayer)
      : console(options),
        causes(replayer.backend()),
        options_(options),
        replayer_(replayer),
        known_(known_of(options)) {
    summary.subject = replayer.subject();
    const std::vector<std::filesystem::path> files = inputs_of(options);
    try {
      summary.warnings = add_known(known_, replayer, causes, false);
      for (const std::filesystem::path& file : files) {
        console.progress(fmt::format("replayed {} of {}", cases.size(), files.size()));
        run(load_finding(file), files.size() == 1);
        if (options.preview && !failing.empty()) return;
      }
      // Bugs are shown before differences.
      std::stable_partition(failing.begin(), failing.end(),
                            [](const Failing& each) { return each.verdict.habit.empty(); });
    } catch (const Interrupted&) {
      while (cases.size() < files.size())
        cases.push_back({.name = files[cases.size()].string(), .skipped = "interrupted"});
    }
  }

  // Adds the group's inputs to the finding for their cause. Returns that finding if the cause is
  // new.
  Finding* add(const Failing& group, Finding finding) {
    if (!finding.habit.empty()) {
      finding.inputs = group.inputs;
      return &differences_.emplace_back(std::move(finding));
    }
    const auto [cause, is_new] = group.known != nullptr
                                     ? std::pair<Finding&, bool>(*group.known, false)
                                     : causes.add(std::move(finding), group.input);
    cause.inputs.insert(cause.inputs.end(), group.inputs.begin(), group.inputs.end());
    for (const std::size_t index : cause.known ? group.cases : std::vector<std::size_t>())
      cases[index].skipped = "known: " + std::exchange(cases[index].failure, "");
    return is_new ? &cause : nullptr;
  }

  int conclude() {
    const Plan& plan = replayer_.backend().plan();
    summary.findings = causes.findings();
    summary.findings.insert(summary.findings.end(), differences_.begin(), differences_.end());
    summary.known = causes.findings(true);
    summary.interrupted = interrupted();
    summary.habits = habits_in_words(plan);
    for (const std::string& habit : summary.habits) console.note("habit: " + habit);
    console.say(headline());
    console.list(summary.findings);
    if (!summary.skipped.empty()) {
      console.say(wrapped("skipped, as the subject or the options leave them out",
                          names_of(summary.skipped)));
    }
    for (const VerbInfo& verb : all_verbs()) {
      if (!summary.skipped.has(verb.verb)) continue;
      if (plan.uninjected.has(verb.verb))
        console.say(fmt::format("  {} is turned off by --exceptions none.", verb.name));
      if (verb.family == Family::cost && !options_.choices.cost)
        console.say(fmt::format("  {} needs --cost.", verb.name));
    }
    save_record(summary, options_, replayer_, cases);
    return console.conclude(summary);
  }

  Console console;
  Causes causes;
  Summary summary;
  std::vector<TestCase> cases;
  std::vector<Failing> failing;

 private:
  void run(SavedScript saved, bool alone) {
    const std::string name = saved.file.string();
    // A corpus, whose files have no extension, may rightly hold scripts of settings alone.
    if (saved.script.operations.empty() && (saved.file.has_extension() || alone))
      console.note(name + " holds no operations");
    const auto start = std::chrono::steady_clock::now();
    // A file that is named on its own is expected to fail, and may not do so every time.
    const Verdict verdict =
        replayer_.replay(saved, {.expects_failure = alone, .tries_again = !options_.preview});
    const Seconds taken = std::chrono::steady_clock::now() - start;
    const Result& result = verdict.result;
    const Input input =
        options_.command == Command::replay ? input_of(saved.file, known_) : Input::searched;
    Finding* known = nullptr;
    if (result.failure && verdict.habit.empty()) {
      causes.use(*verdict.backend);
      known = causes.find(saved.script, *result.failure, input);
    }
    ++summary.scripts;
    summary.operations += result.operations;
    summary.search_seconds += taken.count();
    summary.skipped.add(result.skipped);
    TestCase& test = cases.emplace_back(TestCase{name, taken.count()});
    if (verdict.status == Status::ended_early) {
      ++ended_early_;
      test.skipped = verdict.reason;
      console.note(fmt::format("{} ended early. {}", name, verdict.reason));
    }
    if (verdict.status == Status::unchecked) {
      test.skipped = verdict.reason;
      summary.unchecked.push_back(name);
      summary.warnings.push_back(fmt::format("{} was not checked. {}", name, verdict.reason));
    }
    if (verdict.status == Status::passed_elsewhere)
      console.note(fmt::format("{}: {}", name, verdict.reason));
    if (!result.failure) return;
    test.failure =
        verdict.habit.empty() ? result.failure->identity() : "difference: " + verdict.habit;
    test.details =
        fmt::format("{}{}\nreplay: {}\n", describe(*result.failure, saved.script),
                    result.failure->log, command_line_for(options_, "replay", saved.file));

    auto group = std::find_if(failing.begin(), failing.end(), [&](const Failing& each) {
      return cases[each.cases.front()].failure == test.failure && each.input == input &&
             each.known == known;
    });
    if (group == failing.end()) group = failing.insert(group, {saved, verdict, input, known});
    group->inputs.push_back(saved.file);
    group->cases.push_back(cases.size() - 1);
    if (saved.script.operations.size() >= group->shortest.script.operations.size()) return;
    group->shortest = std::move(saved);
    group->verdict = verdict;
  }

  std::string headline() const {
    const auto inputs_in = [](const std::vector<Finding>& findings) {
      std::size_t inputs = 0;
      for (const Finding& finding : findings) inputs += finding.inputs.size();
      return inputs;
    };
    const std::size_t failed = inputs_in(summary.findings);
    const std::size_t known = inputs_in(summary.known);
    const std::size_t unchecked = summary.unchecked.size();
    const std::size_t passed = summary.scripts - failed - known - unchecked - ended_early_;
    std::string line =
        fmt::format("{}{}: {} passed, {} failed", summary.interrupted ? "Interrupted. " : "",
                    summary.subject, passed, failed);
    if (failed != 0) line += ", with " + counted(summary.findings.size(), "distinct failure");
    if (known != 0) line += fmt::format(", {} known", known);
    if (unchecked != 0) line += fmt::format(", {} skipped", unchecked);
    if (ended_early_ != 0) line += fmt::format(", {} ended early", ended_early_);
    return line;
  }

  const Options& options_;
  Replayer& replayer_;
  std::vector<std::filesystem::path> known_;
  std::size_t ended_early_ = 0;
  std::deque<Finding> differences_;
};

}  // namespace

int replay_command(const Options& options, Replayer& replayer) {
  Replay replay(options, replayer);
  if (options.preview) return replay.failing.empty() ? exit_passed : exit_failed;
  for (const Failing& group : replay.failing) {
    replay.causes.use(*group.verdict.backend);
    const Finding finding = finding_of(group.shortest, group.verdict);
    if (const Finding* shown = replay.add(group, finding))
      replay.console.show(*shown, group.verdict.backend->plan());
  }
  return replay.conclude();
}

int minimise_command(const Options& options, Replayer& replayer) {
  Replay replay(options, replayer);
  replay.summary.search_seconds = 0;
  Folder folder(options.out);
  for (const Failing& group : replay.failing) {
    const SavedScript& saved = group.shortest;
    Backend& backend = *group.verdict.backend;
    replay.console.note(fmt::format("minimising {} of {}",
                                    counted(saved.script.operations.size(), "operation"),
                                    saved.file.string()));
    replay.causes.use(backend);
    Finding finding = replay.causes.minimise(saved.script, group.verdict.result.failure.value());
    finding.habit = group.verdict.habit;
    finding.difference = group.verdict.difference;
    Finding* const shown = replay.add(group, finding);
    const Subfolder subfolder = interrupted()      ? Subfolder::pending
                                : shown != nullptr ? Subfolder::findings
                                                   : Subfolder::duplicates;
    const std::filesystem::path file =
        folder.save(subfolder, replayer.origin_of(finding, backend), finding.script);
    if (shown == nullptr) continue;
    shown->file = file;
    replay.console.show(*shown, backend.plan());
  }
  if (replay.failing.empty() && !interrupted())
    replay.console.say("Nothing fails, so there is nothing to minimise.");
  return replay.conclude();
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
