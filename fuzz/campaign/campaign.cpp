#include "tablefuzz/campaign/campaign.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "job.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz {
namespace {

using Clock = std::chrono::steady_clock;

class Campaign {
 public:
  Campaign(Backend& backend, CrashTriage& triage, const CampaignOptions& options,
           const CampaignListener& listener)
      : backend_(backend), options_(options), listener_(listener), folder_(options.out) {
    folder_.lock();
    earlier_ = folder_.tally(options.subject);
    for (unsigned index = 0; index < options.jobs; ++index)
      jobs_.emplace_back(backend, triage, options, folder_, index);
  }

  CampaignResult run() {
    folder_.gather_incoming();
    resume();
    judge_seeds();
    search();
    stop_jobs();
    folder_.gather_incoming();
    take_stock();
    folder_.save(options_.subject, result_.total);
    result_.interrupted = interrupted();
    return std::move(result_);
  }

 private:
  bool going() const { return !interrupted() && (options_.keep_going || result_.findings.empty()); }
  bool is_known(const Failure& failure) const {
    return known_.identities.contains(failure.identity());
  }

  void stop_jobs() {
    for (Job& job : jobs_) job.stop();
  }

  void announce(Finding finding) {
    const Failure& failure = finding.failure;
    const bool costly = failure.rule() == Rule::crash || failure.rule() == Rule::hang ||
                        failure.rule() == Rule::memory;
    known_.identities.emplace(failure.identity(), result_.findings.size());
    known_.filter.add(finding.script, costly, failure.position.change == Change::overwrite);
    listener_.found(result_.findings.emplace_back(std::move(finding)));
  }

  // The script is on disk before the work of minimising it begins.
  void adopt(const Script& script, const Failure& failure,
             std::vector<std::filesystem::path> inputs = {}) {
    const std::filesystem::path pending = folder_.save_pending(script, failure);
    listener_.note(fmt::format("found {}; minimising {} operation{}", failure.identity(),
                               script.operations.size(), script.operations.size() == 1 ? "" : "s"));
    Finding finding = minimise(backend_, script, failure);
    finding.inputs = std::move(inputs);
    finding.seconds = searched_.count();
    folder_.save(finding);
    if (!interrupted()) folder_.settle_pending(pending);
    announce(std::move(finding));
  }

  std::optional<Script> load_saved(const std::filesystem::path& file) {
    try {
      return load_script(file);
    } catch (const ScriptError& error) {
      listener_.note(fmt::format("passing over {}", error.what()));
      return std::nullopt;
    }
  }

  void resume() {
    // These come first, since a finding of theirs may have been saved half minimised.
    for (const std::filesystem::path& file : folder_.pending()) {
      const std::optional<Script> script = interrupted() ? std::nullopt : load_saved(file);
      const std::optional<Failure> failure = script ? recheck(backend_, *script) : std::nullopt;
      if (!failure) continue;
      if (!is_known(*failure)) adopt(*script, *failure);
      if (!interrupted() && std::filesystem::exists(file)) folder_.settle_pending(file);
    }
    for (const std::filesystem::path& file : folder_.findings()) {
      const std::optional<Script> script = interrupted() ? std::nullopt : load_saved(file);
      if (!script) continue;
      const std::optional<Failure> failure = recheck(backend_, *script);
      if (!failure) {
        listener_.note(fmt::format("{} does not fail in this run", file.string()));
      } else if (!is_known(*failure)) {
        announce({*script,
                  *failure,
                  reproduce(backend_, *script, *failure),
                  script->operations.size(),
                  file,
                  {},
                  true});
      }
    }
  }

  void judge_seeds() {
    for (const std::filesystem::path& file : options_.seeds) {
      if (!going()) return;
      const Script script = load_script(file);
      const Result result = backend_.judge(script, Patience::full);
      seeds_.operations += result.operations;
      ++seeds_.scripts;
      if (result.failure && !is_known(*result.failure)) adopt(script, *result.failure, {file});
      if (!result.failure && options_.guided) folder_.add_to_corpus(script);
    }
  }

  // The search saw it fail, perhaps for its own impatience or for what earlier scripts left behind.
  void judge_suspect(const Suspect& suspect) {
    const std::string seen_as = suspect.failure.identity();
    stop_jobs();
    std::optional<Failure> failure = recheck(backend_, suspect.script);
    if (!failure && suspect.failure.rule() == Rule::hang) return;
    if (!failure) failure = suspect.failure;
    if (!is_known(*failure)) adopt(suspect.script, *failure);
    // A search need not stop for it again, whatever it looks like there.
    known_.identities.emplace(seen_as, known_.identities.at(failure->identity()));
  }

  void take_stock() {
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
    result_.enumerated = jobs_.front().enumerated();
    result_.total = earlier_;
    result_.total.extend(tally);
  }

  void search() {
    using namespace std::chrono_literals;
    const auto moment = std::max(Supervisor::interval / options_.jobs, 1ms);
    std::chrono::duration<double> next_report = 0s;
    std::chrono::duration<double> next_save = 1s;
    const auto is_done = [](const Job& job) { return job.done(); };
    while (going() && searched_.count() < options_.seconds &&
           !std::all_of(jobs_.begin(), jobs_.end(), is_done)) {
      for (Job& job : jobs_) {
        const auto start = Clock::now();
        const bool ended = job.tend(known_, moment);
        searched_ += Clock::now() - start;
        const std::optional<Suspect> suspect = ended ? job.wind_up() : std::nullopt;
        if (!suspect) continue;
        if (is_known(suspect->failure)) {
          known_.filter.met_again(known_.identities.at(suspect->failure.identity()));
        } else {
          judge_suspect(*suspect);
          break;
        }
      }
      if (searched_ < next_report) continue;
      next_report = searched_ + 100ms;
      take_stock();
      listener_.progress(result_);
      if (searched_ < next_save) continue;
      next_save = searched_ + 5s;
      folder_.save(options_.subject, result_.total);
    }
  }

  Backend& backend_;
  const CampaignOptions& options_;
  const CampaignListener& listener_;
  Folder folder_;
  Tally earlier_;
  Tally seeds_;
  Known known_;
  std::list<Job> jobs_;
  std::chrono::duration<double> searched_{};
  CampaignResult result_;
};

}  // namespace

CampaignResult run_campaign(Backend& backend, CrashTriage& triage, const CampaignOptions& options,
                            const CampaignListener& listener) {
  return Campaign(backend, triage, options, listener).run();
}

}  // namespace tablefuzz
