// Collects a campaign's findings. Each failure goes to Triage. What comes of it is saved in the
// folder, and told to the listener. Any call that runs scripts throws Interrupted.
#pragma once

#include "tablefuzz/campaign/job_pool.h"
#include "tablefuzz/findings/triage.h"

namespace tablefuzz {

class Collector {
 public:
  // The jobs are stopped while a script is minimised, and follow the triage from backend to
  // backend. Warnings, unchecked seeds and differences are added to `result`.
  Collector(Replayer& replayer, Triage& triage, JobPool& jobs, Folder& folder,
            const CampaignOptions& options, const CampaignListener& listener,
            CampaignResult& result)
      : replayer_(replayer),
        triage_(triage),
        jobs_(jobs),
        folder_(folder),
        options_(options),
        listener_(listener),
        result_(result) {}

  // False after an interrupt, and after a new bug unless --keep-going was given.
  bool wants_more() const;

  // The scripts that are run before the search; these two are in saved_inputs.cpp.
  // Runs the failing scripts that earlier runs left in the folder.
  void resume();
  // Runs the options' seeds as `replay` would.
  void judge_seeds();
  const Tally& seeds_tally() const { return seeds_tally_; }

  // Runs the script, and collects its failure if it has one.
  void judge(const Script& script);
  // A job saw this fail, perhaps only for its brief time limit or for what earlier scripts left
  // behind in its process. So it is run again by itself.
  void judge_suspect(const Suspect& suspect);
  // Collects a failure on the triage's backend, unless it is a difference or an earlier finding.
  void collect(const Finding& found, bool minimises = true, Input input = Input::searched);

  // Saves and announces the differences. Call it last, so that the user sees the bugs first.
  void report_differences();

 private:
  Seconds minimising_budget() const;
  // The failure, if it has one. It may put a smaller script in place of this one.
  std::optional<Failure> judge_hang(Script& script);
  void save_bug(const Classified& classified, const std::filesystem::path& pending);

  std::vector<SavedScript> saved_in(Subfolder subfolder);
  void resume(const SavedScript& saved, Subfolder subfolder);
  void collect_seed(const SavedScript& saved, const Verdict& verdict);

  Replayer& replayer_;
  Triage& triage_;
  JobPool& jobs_;
  Folder& folder_;
  const CampaignOptions& options_;
  const CampaignListener& listener_;
  CampaignResult& result_;
  Tally seeds_tally_;
  std::vector<Finding> seeds_differences_;  // those that need checks which the search lacks
  Seconds minimised_{};                     // the time spent on minimising
};

}  // namespace tablefuzz
