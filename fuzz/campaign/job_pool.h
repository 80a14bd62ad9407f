// All of a campaign's searching processes: a Job for each of --jobs, and one more that runs the
// slow scripts, one at a time.
#pragma once

#include <deque>

#include "tablefuzz/campaign/job.h"
#include "tablefuzz/search/generate/slow_scripts.h"

namespace tablefuzz {

class JobPool {
 public:
  // A job's process starts when the job is first watched.
  JobPool(Backend& backend, const CampaignOptions& options,
          const std::vector<std::string>& corpus_folders);

  // Chooses the slow scripts, by the plan of the backend that is now in use.
  void add_slow_scripts();

  // False once the jobs have run all the scripts of --runs, and no slow script is due or running.
  bool has_work() const;
  // Watches the job with this index for a moment, and returns the script that failed in it, if any.
  std::optional<Suspect> watch(std::size_t index, const KnownFailures& known);
  // The same for the slow scripts. The next one starts once it is due.
  std::optional<Suspect> watch_slow_script(const KnownFailures& known);

  // Kills the processes. Watching starts new ones.
  void stop();
  // If this is another backend than before, stops the processes. Later ones run on it.
  void use(Backend& backend);

  // These leave out the slow scripts.
  std::uint64_t scripts() const;
  std::uint64_t enumerated() const { return jobs_.front().enumerated(); }
  std::vector<bool> edges_taken() const;
  // Adds the jobs' counts, and a sample of the best job's coverage.
  void add_to(Tally& tally) const;

  Seconds searched{};  // the time that counts towards --time

 private:
  std::optional<Suspect> watch(Job& job, const KnownFailures& known,
                               std::chrono::milliseconds moment);
  bool jobs_are_done() const;
  bool is_slow_script_due() const;

  Backend* backend_;
  const CampaignOptions& options_;
  std::deque<Job> jobs_;
  std::optional<Job> slow_job_;
  SlowScript running_slow_script_;
  Seconds slow_job_began_{};
  std::vector<SlowScript> slow_scripts_;  // those that have not started
};

}  // namespace tablefuzz
