// One of a campaign's searching processes, as the campaign sees it.
#pragma once

#include <map>

#include "tablefuzz/campaign/campaign.h"
#include "tablefuzz/sandbox/shared_memory.h"
#include "tablefuzz/sandbox/supervisor.h"
#include "tablefuzz/search/known_failure_filter.h"

namespace tablefuzz {

// The failures that a search is to get past. A process has those known when it started.
struct Known {
  // With the index of each among the filter.
  std::map<std::string, std::size_t> identities;
  KnownFailureFilter filter;
};

// A script that failed in a search, and is yet to be judged on its own.
struct Suspect {
  Script script;
  Failure failure;
};

// Its process ends at the first failure that is not known, or by dying, and is then started anew.
class Job {
 public:
  struct Board;

  Job(Backend& backend, CrashTriage& triage, const CampaignOptions& options, const Folder& folder,
      unsigned index);
  ~Job();

  // Starts the process if there is none, and looks after it for a moment. True if it has ended.
  bool tend(const Known& known, std::chrono::milliseconds moment);
  // Once it has ended: the script that it ended for, if any.
  std::optional<Suspect> wind_up();
  void stop() { child_.reset(); }

  // Whether it has run its share of CampaignOptions::runs.
  bool done() const;
  void add_to(Tally& tally) const;
  std::uint64_t enumerated() const;
  const CoverageSample& coverage() const { return coverage_; }

 private:
  void start(const Known& known);
  void read_log();
  void count_giving_up();
  Result last_result();

  Backend& backend_;
  CrashTriage& triage_;
  const CampaignOptions& options_;
  const Folder& folder_;
  unsigned index_;
  std::uint64_t quota_;
  std::uint64_t starts_ = 0;
  std::uint64_t endings_ = 0;  // processes that a table has ended by legal means
  std::unique_ptr<Shared<Board>> board_;
  std::optional<Supervisor> child_;
  std::optional<Exit> exit_;
  std::optional<std::string> reply_;
  bool hung_ = false;
  std::size_t start_bytes_ = 0;
  std::size_t log_read_ = 0;
  CoverageSample coverage_;
};

}  // namespace tablefuzz
