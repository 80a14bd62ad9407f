#include "tablefuzz/campaign/campaign.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "tablefuzz/campaign/job.h"
#include "tablefuzz/sandbox/differences.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/search/generate/slow_scripts.h"

namespace tablefuzz {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

class Campaign {
 public:
  Campaign(Replayer& replayer, const CampaignOptions& options, const CampaignListener& listener)
      : replayer_(replayer),
        differences_(replayer, options.runs != 0),
        options_(options),
        listener_(listener),
        folder_(options.out),
        causes_(backend()) {
    folder_.lock();
    earlier_ = folder_.tally(replayer.subject());
    folder_.gather_incoming();
    std::vector<std::string> corpus;
    if (options.guided)
      corpus = {options.preview ? folder_.make_scratch() : folder_.incoming(), folder_.corpus()};
    for (unsigned index = 0; index < options.jobs; ++index)
      jobs_.emplace_back(backend(), options, corpus, index);
  }

  CampaignResult run() {
    try {
      result_.warnings = add_known(options_.known, replayer_, causes_, true);
      resume();
      judge_seeds();
      search();
      judge_closing_scripts();
    } catch (const Interrupted&) {
      // What was found so far is the result.
    } catch (const std::runtime_error&) {
      stop_jobs();
      folder_.gather_incoming();
      throw;
    }
    stop_jobs();
    update_result();
    for (std::uint32_t edge = 0; edge < edge_count(); ++edge) {
      result_.edges_taken.push_back(std::any_of(
          jobs_.begin(), jobs_.end(), [edge](const Job& job) { return job.has_taken(edge); }));
    }
    folder_.gather_incoming();
    if (causes_.has_new() || !options_.preview) {
      report_differences();
      folder_.save(replayer_.subject(), result_.total);
    }
    result_.known = causes_.findings(true);
    result_.interrupted = interrupted();
    return std::move(result_);
  }

 private:
  Backend& backend() { return differences_.backend(); }
  bool going() const { return !interrupted() && (options_.keep_going || !causes_.has_new()); }

  std::uint64_t scripts_run() const {
    std::uint64_t scripts = 0;
    for (const Job& job : jobs_) scripts += job.scripts();
    return scripts;
  }

  void stop_jobs() {
    for (Job& job : jobs_) job.stop();
    if (slow_job_) slow_job_->stop();
  }

  // About as long as the search, and less once the findings together have had that.
  Seconds minimising_budget() const {
    const Seconds whole = std::clamp<Seconds>(Seconds(options_.seconds), 5s, 60s);
    return minimised_ < whole ? whole : std::max<Seconds>(whole / 10, 2s);
  }

  void announce(const Failure& failure, const Finding& cause, bool is_new) {
    if (is_new) return listener_.found(cause);
    listener_.note(fmt::format("{} has the same cause as {}{}", failure.identity(),
                               cause.known ? "the known " : "", cause.file.string()));
  }

  // The differences come last, so that a bug is the first thing to be seen.
  void report_differences() {
    result_.total.differences.clear();
    std::vector<Finding> findings = differences_.findings();
    for (Finding& finding : findings) {
      finding.file = folder_.save(Subfolder::findings, replayer_.origin_of(finding, backend()),
                                  finding.script);
    }
    findings.insert(findings.end(), seeds_differences_.begin(), seeds_differences_.end());
    for (Finding& finding : findings) {
      if (std::count(result_.total.differences.begin(), result_.total.differences.end(),
                     finding.habit) != 0)
        continue;
      result_.total.differences.push_back(finding.habit);
      listener_.found(result_.findings.emplace_back(std::move(finding)));
    }
    if (interrupted() || causes_.has_new()) return;
    for (const std::string& warning : differences_.unused_habits())
      result_.warnings.push_back(warning);
  }

  // How the script fails once the table's differences are assumed, if it does. The jobs are moved
  // to a backend that assumes them too.
  std::optional<Failure> get_past_differences(const Script& script, const Failure& failure) {
    const Backend* before = &backend();
    differences_.seconds_searched = searched_.count();
    std::optional<Failure> remaining = differences_.get_past(script, failure);
    if (&backend() != before) move_jobs();
    return remaining;
  }

  void move_jobs() {
    stop_jobs();
    causes_.use(backend());
    for (Job& job : jobs_) job.use(backend());
    if (slow_job_) slow_job_->use(backend());
  }

  // Adopts the script's failure, unless it is a difference or has been found already.
  void adopt_if_new(Finding found, bool minimises = true, Input input = Input::searched) {
    const std::optional<Failure> failure = get_past_differences(found.script, found.failure);
    if (!failure || causes_.find(found.script, *failure, input) != nullptr) return;
    stop_jobs();
    found.failure = *failure;
    adopt(std::move(found), minimises, input);
  }

  // The script is on disk before the work of minimising it begins.
  void adopt(Finding found, bool minimises, Input input = Input::searched) {
    const std::filesystem::path pending =
        folder_.save(Subfolder::pending, replayer_.origin_of(found, backend()), found.script);
    const std::size_t size = found.original_operations = found.script.operations.size();
    listener_.note(fmt::format("found {}; minimising {} operation{}", found.failure.identity(),
                               size, size == 1 ? "" : "s"));
    const auto start = Clock::now();
    Finding finding =
        minimises ? causes_.minimise(found.script, found.failure, minimising_budget()) : found;
    minimised_ += Clock::now() - start;
    if (!interrupted() && differences_.explains(finding)) {
      listener_.note(fmt::format("{} is a difference; searching on", found.failure.identity()));
      folder_.move(pending, Subfolder::originals);
      move_jobs();
      // The whole script may have a bug as well.
      if (const auto later = backend().judge(found.script, TimeLimit::full).failure) {
        found.failure = *later;
        adopt_if_new(std::move(found), minimises, input);
      }
      return;
    }
    finding.inputs = std::move(found.inputs);
    finding.seconds = searched_.count();
    const auto [cause, is_new] = causes_.add(finding, input);
    // What an interrupt leaves half done, the next run finishes.
    const Subfolder subfolder = interrupted() ? Subfolder::pending
                                : is_new      ? Subfolder::findings
                                              : Subfolder::duplicates;
    const std::filesystem::path file =
        folder_.save(subfolder, replayer_.origin_of(finding, backend()), finding.script);
    if (file != pending) folder_.move(pending, Subfolder::originals);
    if (is_new) cause.file = file;
    announce(finding.failure, cause, is_new);
  }

  // This subject's, the shortest first.
  std::vector<SavedScript> saved_on(Subfolder subfolder) {
    std::vector<SavedScript> scripts;
    for (const std::filesystem::path& file : folder_.files(subfolder)) {
      try {
        SavedScript saved = load_finding(file);
        if (replayer_.may_own(saved)) scripts.push_back(std::move(saved));
      } catch (const ScriptError& error) {
        listener_.note(fmt::format("passing over {}", error.what()));
      }
    }
    std::stable_sort(scripts.begin(), scripts.end(), [](const auto& left, const auto& right) {
      return left.script.operations.size() < right.script.operations.size();
    });
    return scripts;
  }

  void resume() {
    // Pending scripts come first, since version 0.1.0 may have saved one half minimised.
    for (const Subfolder subfolder :
         {Subfolder::pending, Subfolder::findings, Subfolder::duplicates}) {
      for (const SavedScript& saved : saved_on(subfolder)) {
        // A search checks what it is asked to, so dropping an option drops its findings.
        const Verdict verdict =
            replayer_.replay(saved, {.adds_checks = false, .time_for_flaky = 15s});
        if (!verdict.habit.empty()) {
          judge_on_its_own(saved.script);
          if (subfolder == Subfolder::pending && std::filesystem::exists(saved.file))
            folder_.move(saved.file, Subfolder::originals);
        } else if (verdict.result.failure) {
          resume_failing(saved, verdict, subfolder);
        } else if (!saved.origin.habit.empty()) {
          // Its habit has been accepted, or the table has lost it.
        } else if (subfolder == Subfolder::findings && verdict.status == Verdict::Status::passed) {
          listener_.note(fmt::format("{} does not fail in this run", saved.file.string()));
        } else if (subfolder == Subfolder::findings) {
          result_.warnings.push_back(
              fmt::format("{} was not rechecked. {}", saved.file.string(), verdict.reason));
        }
      }
    }
  }

  void resume_failing(const SavedScript& saved, const Verdict& verdict, Subfolder subfolder) {
    const Failure& failure = verdict.result.failure.value();
    const bool already_found = causes_.find(saved.script, failure) != nullptr;
    if (subfolder == Subfolder::pending) {
      if (!already_found) adopt({saved.script, failure}, true);
      if (!interrupted() && std::filesystem::exists(saved.file))
        folder_.move(saved.file, Subfolder::originals);
    } else if (!already_found) {
      Finding finding = finding_of(saved, verdict);
      finding.earlier = true;
      const auto [cause, is_new] = causes_.add(std::move(finding));
      // It has outlived the finding that it was listed under, and so is a bug of its own.
      if (is_new && subfolder == Subfolder::duplicates && !interrupted())
        cause.file = folder_.move(saved.file, Subfolder::findings);
      if (is_new) listener_.found(cause);
    }
  }

  void judge_on_its_own(const Script& script) {
    if (const std::optional<Failure> failure = backend().judge(script, TimeLimit::full).failure)
      adopt_if_new({script, *failure});
  }

  void judge_closing_scripts() {
    if (options_.preview) return;
    stop_jobs();
    for (const Script& script : differences_.closing_scripts()) {
      if (going()) judge_on_its_own(script);
    }
  }

  // Each is run as `replay` runs it.
  void judge_seeds() {
    for (const std::filesystem::path& file : options_.seeds) {
      if (!going()) return;
      const SavedScript saved = load_finding(file);
      const Verdict verdict = replayer_.replay(saved, {.tries_again = !options_.preview});
      seeds_.operations += verdict.result.operations;
      ++seeds_.scripts;
      if (verdict.result.failure) {
        adopt_seed(saved, verdict);
        continue;
      }
      if (verdict.status == Verdict::Status::unchecked && file.has_extension()) {
        result_.unchecked.push_back(file.string());
        result_.warnings.push_back(
            fmt::format("{} was not checked. {}", file.string(), verdict.reason));
      }
      if (options_.guided && !options_.preview) folder_.add_to_corpus(saved.script);
    }
  }

  void adopt_seed(const SavedScript& saved, const Verdict& verdict) {
    const Input input = input_of(saved.file, options_.known);
    const std::optional<Failure> in_search =
        verdict.backend == &backend() ? verdict.result.failure
                                      : backend().judge(saved.script, TimeLimit::full).failure;
    if (in_search)
      adopt_if_new({.script = saved.script, .failure = *in_search, .inputs = {saved.file}}, true,
                   input);
    if (in_search && (saved.checks().empty() || causes_.has_new())) return;

    // It needs checks of its own, which the search and its minimiser lack. So it is kept as it is.
    Finding finding = finding_of(saved, verdict);
    finding.inputs = {saved.file};
    if (!finding.habit.empty()) {
      if (!replayer_.accepts(finding.habit)) seeds_differences_.push_back(std::move(finding));
      return;
    }
    causes_.use(*verdict.backend);
    const auto [cause, is_new] = causes_.add(std::move(finding), input);
    causes_.use(backend());
    if (is_new) listener_.found(cause);
  }

  // The search saw it fail, perhaps for its own impatience or for what earlier scripts left behind.
  void judge_suspect(const Suspect& suspect) {
    // What seems a hang may be slowness or a blow-up, even if hangs are known or skipped.
    const bool seems_hung = suspect.failure.rule() == Rule::hang;
    if (seems_hung && options_.preview) return;
    const bool is_repeat = causes_.failures.find(suspect.failure) != nullptr;
    std::optional<Failure> failure = suspect.failure;
    if (seems_hung || suspect.is_sample ||
        !causes_.passes_over(suspect.script, *failure, scripts_run())) {
      const auto start = Clock::now();
      failure = recheck(backend(), suspect.script, seems_hung ? 1 : 5);
      const Seconds taken = Clock::now() - start;
      if (!failure && !seems_hung && !is_repeat) failure = suspect.failure;
      if (failure && causes_.find(suspect.script, *failure) == nullptr) {
        adopt_if_new({suspect.script, *failure});
      } else {
        searched_ += taken;
      }
    }
    if (suspect.is_sample) return;
    KnownFailures::Entry* known = failure ? causes_.failures.find(*failure) : nullptr;
    if (known == nullptr) return;
    ++known->repeats;
    // A search need not stop for it again, whatever it looks like there.
    if (!seems_hung && causes_.failures.find(suspect.failure) == nullptr)
      known->identities.push_back(suspect.failure.identity());
  }

  void update_result() {
    Tally& tally = result_.tally;
    tally = {seeds_.scripts, seeds_.operations, 0, 0, {}, std::move(tally.timeline)};
    CoverageSample best;
    for (const Job& job : jobs_) {
      job.add_to(tally);
      if (job.coverage().features > best.features) best = job.coverage();
    }
    tally.search_seconds = best.seconds = searched_.count();
    // Dense at the start, where coverage climbs, and sparse later.
    constexpr double sample_spacing = 1.03;
    std::vector<CoverageSample>& timeline = tally.timeline;
    if (timeline.size() >= 2 &&
        best.seconds < sample_spacing * timeline[timeline.size() - 2].seconds)
      timeline.pop_back();
    if (best.features != 0) timeline.push_back(best);
    const std::vector<std::string> called = backend().members_called();
    tally.members_called = {called.begin(), called.end()};
    result_.findings = causes_.findings();
    result_.enumerated = jobs_.front().enumerated();
    result_.total = earlier_;
    result_.total.extend(tally);
  }

  // Under --runs, counts decide and the slow scripts come last, so that a seed repeats itself.
  bool is_due(const std::vector<SlowScript>& waiting) const {
    constexpr double scripts_per_second = 1000;
    if (waiting.empty()) return false;
    if (!options_.runs) return searched_ >= waiting.front().due;
    return jobs_are_done() &&
           Seconds(static_cast<double>(*options_.runs) / scripts_per_second) >= waiting.front().due;
  }

  bool jobs_are_done() const {
    return std::all_of(jobs_.begin(), jobs_.end(), [](const Job& job) { return job.done(); });
  }

  // Scripts that take seconds run beside the search, one at a time and each in a process of its
  // own. They are short already, and too slow to minimise.
  void poll_slow_scripts(std::vector<SlowScript>& waiting) {
    if (!slow_job_ || slow_job_->done()) {
      if (!is_due(waiting)) return;
      slow_job_.emplace(backend(), options_, waiting.front().script);
      waiting.erase(waiting.begin());
    }
    const auto start = Clock::now();
    const bool ended = slow_job_->watch(causes_.failures, 1ms);
    searched_ += Clock::now() - start;
    std::optional<Suspect> suspect = ended ? slow_job_->finish() : std::nullopt;
    if (!suspect || !backend().plan().checks(suspect->failure.rule())) return;
    std::vector<Operation>& operations = suspect->script.operations;
    operations.resize(std::min(operations.size(), suspect->failure.position.step + 1));
    adopt_if_new({suspect->script, suspect->failure}, false);
  }

  void search() {
    const auto moment = std::max(Supervisor::interval / options_.jobs, 1ms);
    std::vector<SlowScript> slow;
    if (!options_.preview && backend().plan().threads == 1)
      slow = slow_scripts(generator_options_for(backend().plan()));
    // A fuller build takes over from a preview, but what a preview finds is minimised in full.
    const double seconds = options_.preview ? std::min(options_.seconds, 2.0) : options_.seconds;
    Seconds next_report = 0s;
    Seconds next_save = 1s;
    const auto has_work = [&] {
      return !jobs_are_done() || is_due(slow) || (slow_job_ && !slow_job_->done());
    };
    while (going() && searched_.count() < seconds && has_work()) {
      for (Job& job : jobs_) {
        if (!going()) break;
        const auto start = Clock::now();
        const bool ended = job.watch(causes_.failures, moment);
        searched_ += Clock::now() - start;
        if (const auto suspect = ended ? job.finish() : std::nullopt) judge_suspect(*suspect);
      }
      if (going()) poll_slow_scripts(slow);
      if (searched_ < next_report) continue;
      next_report = searched_ + 100ms;
      update_result();
      listener_.progress(result_);
      if (searched_ < next_save || options_.preview) continue;
      next_save = searched_ + 5s;
      folder_.save(replayer_.subject(), result_.total);
    }
  }

  Replayer& replayer_;
  Differences differences_;
  const CampaignOptions& options_;
  const CampaignListener& listener_;
  Folder folder_;
  Tally earlier_;
  Tally seeds_;
  std::vector<Finding> seeds_differences_;  // those that need checks which the search lacks
  Causes causes_;
  std::list<Job> jobs_;
  std::optional<Job> slow_job_;
  Seconds searched_{};
  Seconds minimised_{};
  CampaignResult result_;
};

}  // namespace

CampaignResult run_campaign(Replayer& replayer, const CampaignOptions& options,
                            const CampaignListener& listener) {
  return Campaign(replayer, options, listener).run();
}

}  // namespace tablefuzz
