// A searching process, as the campaign sees it. job_worker.h is the process's own side.
#pragma once

#include "tablefuzz/campaign/campaign.h"
#include "tablefuzz/campaign/job_worker.h"
#include "tablefuzz/sandbox/shared_memory.h"

namespace tablefuzz {

// A script that failed in a search, and is yet to be judged on its own.
struct Suspect {
  Script script;
  Failure failure;
  // It has a known identity, and was sent in case it is another bug. Its process has not ended.
  bool is_sample = false;
};

// A job's process ends when it dies or meets a failure that is not known. The job then starts
// another.
class Job {
 public:
  // The `index`-th of the options' jobs.
  Job(Backend& backend, const CampaignOptions& options, std::vector<std::string> corpus_folders,
      unsigned index);
  // A job that runs only this script, under the full time limit.
  Job(Backend& backend, const CampaignOptions& options, const Script& script);

  // Starts the process if there is none, and watches it for a moment. True if it has ended, or has
  // sent a sample. A process knows the failures that were known when it started.
  bool watch(const KnownFailures& known, std::chrono::milliseconds moment);
  // Call it when `watch` has returned true. It gives the sample, or the script that ended the
  // process if one did.
  std::optional<Suspect> finish();
  void stop() { supervisor_.reset(); }
  // Its next process runs on this backend.
  void use(Backend& backend) { backend_ = &backend; }

  // Whether it has run its share of the scripts.
  bool done() const { return !supervisor_ && state_->scripts >= state_->quota; }
  void add_to(Tally& tally) const;
  std::uint64_t scripts() const { return state_->scripts; }
  std::uint64_t calls() const { return state_->progress.beats; }
  std::uint64_t enumerated() const { return state_->enumerated; }
  bool has_taken(std::uint32_t edge) const { return state_->edges_taken()[edge] != 0; }
  const CoverageSample& coverage() const { return coverage_; }

 private:
  void start(const KnownFailures& known);
  void read_log();
  void count_giving_up();
  Result last_result();

  Backend* backend_;
  std::vector<std::string> corpus_folders_;
  std::uint64_t seed_;
  CallLimit limit_;
  Shared<JobState> state_{-1, edge_count()};
  std::optional<Supervisor> supervisor_;
  Supervisor::Event event_ = Supervisor::Event::none;
  bool owes_answer_ = false;    // see JobState::awaits_answer
  std::uint64_t give_ups_ = 0;  // processes that died without a failure
  std::size_t start_bytes_ = 0;
  std::size_t log_read_ = 0;
  CoverageSample coverage_;
};

}  // namespace tablefuzz
