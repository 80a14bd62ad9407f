// A search for failures, with all that goes around it: resuming, watching, judging and saving.
#pragma once

#include "tablefuzz/campaign/folder.h"
#include "tablefuzz/sandbox/replayer.h"
#include "tablefuzz/sandbox/restart.h"

namespace tablefuzz {

struct CampaignOptions {
  std::filesystem::path out;
  // Inputs to judge before searching, and then to search from.
  std::vector<std::filesystem::path> seeds;
  std::vector<std::filesystem::path> known;  // scripts whose failures are no findings
  bool guided = true;                        // by coverage; otherwise random and exhaustive
  double seconds = 30;
  std::optional<std::uint64_t> runs;
  std::uint64_t seed = 1;
  unsigned jobs = 1;
  bool keep_going = false;
  // A first look, on a build that is not optimised. It passes over what seems to hang, and unless
  // it finds something it leaves the folder as it was.
  bool preview = false;
};

struct CampaignResult {
  std::vector<Finding> findings;  // the bugs, and then the differences
  std::vector<Finding> known;
  Tally tally;  // of this run
  Tally total;  // with the earlier runs in the folder
  std::uint64_t enumerated = 0;
  std::vector<bool> edges_taken;  // by this run's search
  bool interrupted = false;
  std::vector<std::string> warnings;
  std::vector<std::string> unchecked;  // the seeds that neither failed nor can be said to pass
};

struct CampaignListener {
  std::function<void(const std::string&)> note;
  std::function<void(const Finding&)> found;
  std::function<void(const CampaignResult&)> progress;  // several times a second
};

// A LinkedBackend::GuidedSearch. Only a program that links libFuzzer can name it.
void search_with_libfuzzer(Worker& worker, const RunScript& run);
// A LinkedBackend::RestartedSearch.
int search_after_restart(Backend& backend, const Handover& handover);

CampaignResult run_campaign(Replayer& replayer, const CampaignOptions& options,
                            const CampaignListener& listener);

}  // namespace tablefuzz
