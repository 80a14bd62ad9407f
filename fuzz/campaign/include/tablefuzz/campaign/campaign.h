// A search for failures, with all that goes around it: resuming, watching, judging and saving.
#pragma once

#include "tablefuzz/campaign/folder.h"
#include "tablefuzz/sandbox/crash_triage.h"

namespace tablefuzz {

struct CampaignOptions {
  std::string subject;  // a label
  std::filesystem::path out;
  // Inputs to judge before searching, and then to search from.
  std::vector<std::filesystem::path> seeds;
  bool guided = true;  // by coverage; otherwise random and exhaustive
  double seconds = 30;
  std::optional<std::uint64_t> runs;
  std::uint64_t seed = 1;
  unsigned jobs = 1;
  bool keep_going = false;
};

struct CampaignResult {
  std::vector<Finding> findings;
  Tally tally;  // of this run
  Tally total;  // with the earlier runs in the folder
  std::uint64_t enumerated = 0;
  bool interrupted = false;
};

struct CampaignListener {
  std::function<void(const std::string&)> note;
  std::function<void(const Finding&)> found;
  std::function<void(const CampaignResult&)> progress;  // several times a second
};

// A LinkedBackend::GuidedSearch. Only a program that links libFuzzer can name it.
void search_with_libfuzzer(Worker& worker, const RunScript& run);

CampaignResult run_campaign(Backend& backend, CrashTriage& triage, const CampaignOptions& options,
                            const CampaignListener& listener);

}  // namespace tablefuzz
