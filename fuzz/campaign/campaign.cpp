#include "tablefuzz/campaign/campaign.h"

#include <algorithm>

#include "tablefuzz/campaign/collector.h"

namespace tablefuzz {
namespace {

class Campaign {
 public:
  Campaign(Replayer& replayer, const CampaignOptions& options, const CampaignListener& listener)
      : replayer_(replayer),
        options_(options),
        listener_(listener),
        triage_(replayer, options.runs != 0),
        folder_(options.out, options.corpus_part),
        jobs_(triage_.backend(), options, open_corpus()),
        earlier_(folder_.tally(replayer.subject())),
        collector_(replayer, triage_, jobs_, folder_, options, listener, result_) {}

  CampaignResult run() {
    try {
      result_.warnings = add_known(options_.known, replayer_, triage_.causes, true);
      collector_.resume();
      collector_.judge_seeds();
      search();
      jobs_.stop();
      if (!options_.preview) judge_closing_scripts();
    } catch (const Interrupted&) {
      // What was found so far is the result.
    } catch (const std::runtime_error&) {
      jobs_.stop();
      folder_.gather_incoming();
      throw;
    }
    jobs_.stop();
    update_result();
    result_.edges_taken = jobs_.edges_taken();
    folder_.gather_incoming();
    if (triage_.causes.has_new() || !options_.preview) {
      collector_.report_differences();
      folder_.save(replayer_.subject(), result_.total);
    }
    result_.known = triage_.causes.findings(true);
    result_.interrupted = interrupted();
    return std::move(result_);
  }

 private:
  // Locks the folder, and returns SearchSetup::corpus_folders.
  std::vector<std::string> open_corpus() {
    folder_.lock();
    folder_.gather_incoming();
    if (!options_.guided) return {};
    return {options_.preview ? folder_.make_scratch() : folder_.incoming(), folder_.corpus()};
  }

  void search() {
    using namespace std::chrono_literals;
    if (!options_.preview) jobs_.add_slow_scripts();
    // Only a preview's search is cut to 2 s. What it finds is minimised for the usual time.
    const Seconds limit(options_.preview ? std::min(options_.seconds, 2.0) : options_.seconds);
    Seconds next_report = 0s;
    Seconds next_save = 1s;
    while (collector_.wants_more() && jobs_.searched < limit && jobs_.has_work()) {
      watch_jobs();
      // Most bugs have shown by now, and a long search should not keep the user waiting for these.
      if (jobs_.searched > 2s && !options_.preview && !options_.runs) judge_closing_scripts();
      if (jobs_.searched < next_report) continue;
      next_report = jobs_.searched + 100ms;
      update_result();
      listener_.progress(result_);
      if (jobs_.searched < next_save || options_.preview) continue;
      next_save = jobs_.searched + 5s;
      folder_.save(replayer_.subject(), result_.total);
    }
  }

  void watch_jobs() {
    const KnownFailures& known = triage_.causes.failures;
    for (std::size_t index = 0; index < options_.jobs; ++index) {
      if (const auto suspect = jobs_.watch(index, known)) collector_.judge_suspect(*suspect);
      if (!collector_.wants_more()) return;
    }
    // A slow script has few operations already, and takes too long to be minimised.
    if (const auto slow = jobs_.watch_slow_script(known))
      collector_.collect({slow->script, slow->failure}, false);
  }

  void judge_closing_scripts() {
    if (!collector_.wants_more() || std::exchange(has_judged_closing_scripts_, true)) return;
    for (const Script& script : triage_.differences.closing_scripts()) {
      if (collector_.wants_more()) collector_.judge(script);
    }
  }

  void update_result() {
    Tally tally = collector_.seeds_tally();
    tally.timeline = std::move(result_.tally.timeline);
    jobs_.add_to(tally);
    const std::vector<std::string> called = triage_.backend().members_called();
    tally.members_called = {called.begin(), called.end()};
    result_.total = earlier_;
    result_.total.extend(tally);
    result_.tally = std::move(tally);
    result_.findings = triage_.causes.findings();
    result_.enumerated = jobs_.enumerated();
  }

  Replayer& replayer_;
  const CampaignOptions& options_;
  const CampaignListener& listener_;
  CampaignResult result_;
  Triage triage_;
  Folder folder_;
  JobPool jobs_;
  Tally earlier_;  // what earlier runs in the folder tested
  Collector collector_;
  bool has_judged_closing_scripts_ = false;
};

}  // namespace

CampaignResult run_campaign(Replayer& replayer, const CampaignOptions& options,
                            const CampaignListener& listener) {
  return Campaign(replayer, options, listener).run();
}

}  // namespace tablefuzz
