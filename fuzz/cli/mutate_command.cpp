// `mutate`, in the program that has the slips planted. mutate/slip.h says how it works.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tablefuzz/build/text_files.h"
#include "tablefuzz/campaign/campaign.h"
#include "tablefuzz/campaign/files.h"
#include "tablefuzz/cli/commands.h"
#include "tablefuzz/cli/console.h"
#include "tablefuzz/findings/huge_counts.h"
#include "tablefuzz/mutate/journal.h"
#include "tablefuzz/mutate/trials.h"
#include "tablefuzz/report/report.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz::cli {
namespace {

using mutate::Fate;
using mutate::Slip;
using mutate::Slips;

// How long the table is searched with every slip off, unless --time or --runs says.
constexpr double unmutated_seconds = 5;

class MutateCommand {
 public:
  MutateCommand(const Options& options, Replayer& replayer, Subject& subject)
      : options_(options), replayer_(replayer), subject_(subject), console_(options) {
    std::optional<Slips> planted = mutate::load_slips(options.planted);
    if (!planted) throw std::runtime_error("cannot read " + options.planted.string());
    slips_ = *std::move(planted);
    slips_.subject = replayer.subject();
  }

  int run() {
    if (has_other_threads())
      throw std::runtime_error("`mutate` does not work with a table that starts threads by itself");
    const std::filesystem::path results = mutate::results_file(options_.out);
    Folder own_folder(results.parent_path());
    own_folder.lock();
    std::filesystem::remove(results);
    try {
      mutate::Journal journal(results.parent_path() / "journal");
      if (journal.resume(key(), slips_)) {
        console_.note(fmt::format("resuming: {} of {} are judged already", done(),
                                  counted(slips_.all.size(), "slip")));
      } else {
        search_unmutated();
      }
      journal.begin(key(), slips_);
      if (done() < slips_.all.size()) judge(journal);
    } catch (const Interrupted&) {
      console_.say(fmt::format("Interrupted after {} of {}. The same command goes on from there.",
                               done(), counted(slips_.all.size(), "slip")));
      if (options_.json) std::puts(mutate::result_json(slips_).c_str());
      return exit_unable;
    }
    mutate::save_slips(results, slips_);
    summarise(write_page());
    if (options_.json) std::puts(mutate::result_json(slips_).c_str());
    return exit_passed;
  }

 private:
  std::size_t done() const { return slips_.all.size() - slips_.count(Fate::unjudged); }
  std::uint64_t seed() const { return options_.seed.value_or(1); }

  // The user's scripts, the corpus, and the findings that have been fixed.
  std::vector<std::filesystem::path> saved_scripts() const {
    std::vector<std::filesystem::path> files = inputs_of(options_);
    const Folder folder(options_.out);
    for (const std::filesystem::path& file : folder.files(Subfolder::findings))
      files.push_back(file);
    if (!exists(folder.corpus())) return files;
    for (const std::filesystem::path& file : list_inputs(folder.corpus())) files.push_back(file);
    return files;
  }

  // A digest of all that a verdict depends on. The program's name in the cache changes with every
  // file that it is built from.
  std::string key() const {
    Options relevant = options_;
    for (const char* name : {"jobs", "json", "out", "base", "from-file"})
      relevant.words.erase(name);
    std::string text =
        fmt::format("{}\n{}", own_program(), fmt::join(arguments_of(relevant), "\n"));
    for (const auto& files : {known_of(options_), saved_scripts()}) {
      text += '\n';
      for (const std::filesystem::path& file : files) text += digest(read_whole(file), 16);
    }
    return digest(text, 16);
  }

  // Runs a campaign with every slip off, and throws if it has a finding.
  void require_pass(CampaignOptions campaign) {
    campaign.out = options_.out;
    campaign.known = known_of(options_);
    campaign.seed = seed();
    const CampaignResult result = run_campaign(
        replayer_, campaign,
        {.note = [this](const std::string& text) { console_.note(text); },
         .found =
             [this](const Finding& found) { console_.show(found, replayer_.backend().plan()); },
         .progress =
             [this](const CampaignResult& so_far) {
               console_.progress(fmt::format("{:5.0f} s  searching the table as it is",
                                             so_far.tally.search_seconds));
             }});
    for (const std::string& warning : result.warnings) console_.note("warning: " + warning);
    if (!result.findings.empty()) {
      console_.list(result.findings);
      throw std::runtime_error(fmt::format(
          "{} fails unmutated, so no slip can be judged; first fix each finding, accept it or list "
          "it under --known",
          replayer_.subject()));
    }
    stop_if_interrupted();
  }

  void search_unmutated() {
    const bool is_given = options_.runs || options_.words.contains("time");
    require_pass({.seeds = inputs_of(options_),
                  .seconds = is_given ? options_.seconds : unmutated_seconds,
                  .runs = options_.runs,
                  .jobs = options_.jobs,
                  .keep_going = options_.keep_going});
  }

  void explain(const Script& script) {
    const std::filesystem::path file =
        mutate::results_file(options_.out).replace_filename("unmutated.ops");
    write_file(file, to_text(script));
    require_pass({.seeds = {file}, .guided = false, .runs = 0});
  }

  // What a search runs besides the scripts that it makes.
  std::vector<Script> given_scripts(const Plan& plan) {
    std::vector<Script> scripts = replayer_.trials().probed().scripts;
    if (plan.contract.verbs.has(Verb::cost_memory))
      scripts.push_back(parse_text("cost-memory 256"));
    for (Script& script : huge_count_scripts(plan)) scripts.push_back(std::move(script));
    for (const std::filesystem::path& file : saved_scripts()) {
      try {
        scripts.push_back(load_script(file));
      } catch (const ScriptError& error) {
        console_.note(fmt::format("passing over {}", error.what()));
      }
    }
    return scripts;
  }

  void judge(mutate::Journal& journal) {
    Causes causes(replayer_.backend());
    add_known(known_of(options_), replayer_, causes, true);
    HabitNames habits = replayer_.standing_habits();
    for (const std::string& habit : replayer_.known_habits) {
      if (!covers(habits, habit)) habits.push_back(habit);
    }
    mutate::Bench bench{.subject = subject_,
                        .backend = replayer_.trials().backend_under(habits),
                        .known = causes.failures,
                        .explain = [this](const Script& script) { explain(script); },
                        .slips = slips_.all.size(),
                        .seed = seed(),
                        .runs_each = options_.runs_each};
    const mutate::Survey survey = mutate::take_survey(
        bench, given_scripts(bench.backend.plan()), [this](std::uint64_t scripts) {
          console_.progress(fmt::format("noting which slips {} reach", counted(scripts, "script")));
        });

    std::vector<std::size_t> numbers;
    for (std::size_t number = 0; number < slips_.all.size(); ++number) {
      if (slips_.all[number].fate == Fate::unjudged) numbers.push_back(number);
    }
    std::string progress;
    const auto judged = [&](std::size_t number, Fate fate) {
      journal.record(number, slips_.all[number].fate = fate);
      progress = fmt::format("{} of {} judged  {} caught  {} survived", done(),
                             counted(slips_.all.size(), "slip"), slips_.count(Fate::caught),
                             slips_.survivors());
    };
    mutate::try_slips(bench, survey, numbers, options_.jobs,
                      {judged, [&] { console_.progress(progress); }});
  }

  std::filesystem::path write_page() {
    report::Report report = report::read_report(options_.out, replayer_.subject());
    report::recheck_findings(report, replayer_, known_of(options_));
    report.sources.why_none = "`tablefuzz report` adds it to this page.";
    std::filesystem::path page = options_.out / "report.html";
    write_file(page, report::render_page(report));
    return page;
  }

  void list_survivors(std::string_view heading, bool were_run) {
    std::string lines;
    for (const Slip& slip : slips_.all) {
      if (!slip.survived() || slip.survived_a_run() != were_run) continue;
      lines += fmt::format("  {}:{}: {}{}\n", mutate::shown_path(slip.file), slip.line, slip.change,
                           slip.fate == Fate::same_value ? " (it never changed a value)" : "");
    }
    if (!lines.empty()) console_.say(fmt::format("{}:\n{}", heading, lines));
  }

  void summarise(const std::filesystem::path& page) {
    list_survivors("Survived, never run", false);
    list_survivors("Survived: run, but made no difference that was seen", true);
    const std::size_t caught = slips_.count(Fate::caught);
    const std::size_t never_run = slips_.count(Fate::never_run);
    const std::size_t all = slips_.judged();
    // Rounded down, so that 100% means all.
    const auto share = [caught](std::size_t whole) {
      return whole == 0 ? 0 : 100 * caught / whole;
    };
    if (slips_.places == 0) {
      console_.say(slips_.subject + ": no changed line has a place for a slip");
    } else {
      console_.say(fmt::format("{}: caught {} of {} ({}%), and {}% of the {} that were run",
                               slips_.subject, fmt::group_digits(caught), counted(all, "slip"),
                               share(all), share(all - never_run),
                               fmt::group_digits(all - never_run)));
      console_.say(fmt::format("  {} never run; {} run, but made no difference that was seen",
                               never_run, slips_.survivors() - never_run));
    }
    if (slips_.places > slips_.all.size() + slips_.rejected)
      console_.say(
          fmt::format("  a sample of {} (seed {})", counted(slips_.places, "place"), seed()));
    if (const std::size_t unfit = slips_.rejected + slips_.count(Fate::misfit); unfit != 0)
      console_.say(
          fmt::format("  left out: {} more, which do not fit the types around them", unfit));
    console_.say("  page: " + page.string());
  }

  const Options& options_;
  Replayer& replayer_;
  Subject& subject_;
  Console console_;
  Slips slips_;
};

}  // namespace

int mutate_command(const Options& options, Replayer& replayer, Subject& subject) {
  return MutateCommand(options, replayer, subject).run();
}

}  // namespace tablefuzz::cli
