// One of a campaign's searching processes, as the campaign sees it.
#pragma once

#include "tablefuzz/campaign/campaign.h"
#include "tablefuzz/campaign/job_worker.h"
#include "tablefuzz/sandbox/shared_memory.h"

namespace tablefuzz {

// A script that failed in a search, and is yet to be judged on its own.
struct Suspect {
  Script script;
  Failure failure;
  bool is_sample = false;  // of the failures with a known identity; its process has not ended
};

// Its process ends at the first failure that is not known, or by dying, and is then started anew.
class Job {
 public:
  // The `index`-th of the options' jobs.
  Job(Backend& backend, const CampaignOptions& options, std::vector<std::string> corpus_folders,
      unsigned index);
  // One that runs only this script, under the full limits.
  Job(Backend& backend, const CampaignOptions& options, const Script& script);

  // Starts the process if there is none, and watches it for a moment. True if it has ended, or has
  // sent a sample. A process knows the failures that were known when it started.
  bool watch(const KnownFailures& known, std::chrono::milliseconds moment);
  // After that: the script that it ended for, if any, or the sample.
  std::optional<Suspect> finish();
  void stop() { supervisor_.reset(); }
  // Its next process runs on this backend.
  void use(Backend& backend) { backend_ = &backend; }

  // Whether it has run its share of the scripts.
  bool done() const { return !supervisor_ && state_->scripts >= state_->quota; }
  void add_to(Tally& tally) const;
  std::uint64_t scripts() const { return state_->scripts; }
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
  bool owes_answer_ = false;
  std::uint64_t give_ups_ = 0;  // processes that died without a failure
  std::size_t start_bytes_ = 0;
  std::size_t log_read_ = 0;
  CoverageSample coverage_;
};

}  // namespace tablefuzz
