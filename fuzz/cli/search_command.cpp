#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "tablefuzz/campaign/campaign.h"
#include "tablefuzz/check/habits.h"
#include "tablefuzz/cli/commands.h"
#include "tablefuzz/cli/console.h"
#include "tablefuzz/cli/how_much_tested.h"
#include "tablefuzz/cli/record.h"
#include "tablefuzz/search/generate/enumerator.h"

namespace tablefuzz::cli {
namespace {

// What matters most comes first, since a narrow terminal cuts the end.
std::string progress_line(const CampaignResult& so_far) {
  const Tally& tally = so_far.tally;
  std::string line = fmt::format(
      "{:5.0f} s  {}  {}  {:.2f} M/s", tally.search_seconds,
      counted(so_far.findings.size(), "finding"), counted(tally.operations, "operation"),
      static_cast<double>(tally.operations) / tally.search_seconds / 1e6);
  if (!tally.timeline.empty()) {
    line += fmt::format("  {}  {}", counted(tally.timeline.back().edges, "edge"),
                        counted(tally.timeline.back().inputs, "input"));
  }
  return line;
}

std::string enumeration_line(const Plan& plan, std::uint64_t enumerated) {
  const Enumerator enumerator(generator_options_for(plan));
  return fmt::format("  exhaustive: {} of the {} of up to {} operations, or {} sets and erases",
                     enumerated == enumerator.script_count()
                         ? "all"
                         : fmt::to_string(fmt::group_digits(enumerated)),
                     counted(enumerator.script_count(), "sequence"), enumerator.wide_length(),
                     enumerator.narrow_length());
}

// Under --all each subject has its own corpus, or its short share would go on running the others'.
std::string corpus_part_for(std::string subject) {
  std::replace_if(
      subject.begin(), subject.end(), [](char letter) { return letter == '/' || letter == '.'; },
      '_');
  return subject;
}

bool stopped_at_a_bug(const Options& options, const CampaignResult& result) {
  return !options.keep_going && !result.findings.empty() && result.findings.front().habit.empty();
}

// A search cannot pass unless 100 scripts ran, or all that --runs asked for, and half that many ran
// to their end.
bool is_too_little(const Options& options, const Tally& tally) {
  constexpr std::uint64_t least_scripts = 100;
  const std::uint64_t wanted = std::min(least_scripts, options.runs.value_or(least_scripts));
  return tally.scripts < wanted || tally.scripts - tally.cut_short < wanted / 2;
}

void summarise(Console& console, const Options& options, const Plan& plan,
               const CampaignResult& result, const Summary& summary) {
  const Tally& tally = result.tally;
  console.say(fmt::format("{}{}: {} in {:.2f} s of search ({}, {}; seed {})",
                          result.interrupted                                ? "Interrupted. "
                          : summary.incomplete() && result.findings.empty() ? "Incomplete. "
                                                                            : "",
                          summary.subject,
                          result.findings.empty()
                              ? (result.known.empty() ? "nothing found" : "nothing new found")
                              : counted_by_kind(result.findings),
                          tally.search_seconds, counted(tally.scripts, "script"),
                          counted(tally.operations, "operation"), *summary.seed));
  console.list(result.findings);
  if (stopped_at_a_bug(options, result))
    return console.say("  --keep-going searches on past a finding, and --known PATH accepts it.");
  if (const std::optional<FileCoverage>& header = summary.header) {
    console.say(fmt::format("  coverage: {} of the {} in {}", header->covered,
                            counted(header->lines, "branching line"),
                            header->path.filename().string()));
  }
  const bool has_own_operations = plan.contract.verbs.has(Verb::call);
  if (!summary.never_called.empty()) {
    console.say(wrapped(has_own_operations || plan.contract.own_audit
                            ? "public members that only your hooks can have called"
                            : "public members never called",
                        summary.never_called));
  }
  if (result.enumerated != 0) console.say(enumeration_line(plan, result.enumerated));
  if (tally.cut_short != 0) {
    console.say(fmt::format(
        "  {} ended early, by a legal refusal of the table's or for slowness{}.",
        counted(tally.cut_short, "script"),
        has_own_operations ? ", or since an operation of yours stored what no script can name"
                           : ""));
  }
  if (!summary.never_reached.empty()) {
    console.say(wrapped("never reached", summary.never_reached));
  } else if (plan.threads == 1 && result.total.grid != StateGrid{} && summary.warnings.empty()) {
    console.say("  never reached: nothing; every table state that can be seen was reached");
  }
  if (!plan.uninjected.empty())
    console.say(wrapped("no failures were injected", names_of(plan.uninjected)));
}

}  // namespace

int search_command(const Options& options, Replayer& replayer) {
  Console console(options);
  const Plan& plan = replayer.backend().plan();
  CampaignOptions campaign{.out = options.out,
                           .corpus_part = options.all ? corpus_part_for(options.name_in_file) : "",
                           .seeds = inputs_of(options),
                           .known = known_of(options),
                           .guided = options.command == Command::fuzz,
                           .seconds = options.seconds,
                           .runs = options.runs,
                           .seed = options.seed ? *options.seed : std::random_device()(),
                           .jobs = options.jobs,
                           .keep_going = options.keep_going,
                           .preview = options.preview};
  if (options.preview) {
    // Bounded by a count, so that a seed finds the same however long the next build takes.
    constexpr std::uint64_t preview_scripts = 1000;
    campaign.runs = preview_scripts;
    campaign.jobs = 1;
  }
  if (options.subject.needs_compiling() || !options.subject.driver.empty()) {
    console.note(describe_plan(plan));
  } else {
    for (const std::string& habit : habits_in_words(plan)) console.note("habit: " + habit);
  }
  const CampaignResult result = run_campaign(
      replayer, campaign,
      {.note = [&](const std::string& text) { console.note(text); },
       .found = [&](const Finding& finding) { console.show(finding, plan); },
       .progress = [&](const CampaignResult& so_far) { console.progress(progress_line(so_far)); }});
  if (options.preview && result.findings.empty() && !result.interrupted) return exit_passed;
  console.release();

  Summary summary{.subject = replayer.subject(),
                  .findings = result.findings,
                  .known = result.known,
                  .scripts = result.tally.scripts,
                  .operations = result.tally.operations,
                  .search_seconds = result.tally.search_seconds,
                  .interrupted = result.interrupted,
                  .seed = campaign.seed,
                  .never_reached = plan.threads > 1
                                       ? std::vector<std::string>{}
                                       : never_reached(result.total.grid, plan.contract),
                  .habits = habits_in_words(plan),
                  .warnings = result.warnings,
                  .unchecked = result.unchecked,
                  .searched_too_little = is_too_little(options, result.tally)};
  if (!stopped_at_a_bug(options, result))
    add_how_much_tested(options, replayer.backend(), result, summary);
  summarise(console, options, plan, result, summary);
  save_record(summary, options, replayer);
  return console.conclude(summary);
}

}  // namespace tablefuzz::cli
