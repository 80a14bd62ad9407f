// A campaign is one run of `fuzz` or `check`. It first runs the scripts of --known, the failing
// scripts that earlier runs left in its Folder, and the seeds. Then it searches, in child processes
// that a JobPool starts and watches. Each of those runs Backend::search with a Worker
// (job_worker.h), and ends when it meets a failure with a new identity.
//
// The campaign's own process never runs the subject. Its Collector runs that failure again, has
// Triage classify it, and saves the finding. Then the job starts a new process, which knows the
// failure and steers around it.
#pragma once

#include "tablefuzz/campaign/folder.h"
#include "tablefuzz/findings/replayer.h"
#include "tablefuzz/sandbox/restart.h"

namespace tablefuzz {

struct CampaignOptions {
  std::filesystem::path out;
  std::string corpus_part;  // see Folder
  // Inputs to judge before searching, and then to search from.
  std::vector<std::filesystem::path> seeds;
  std::vector<std::filesystem::path> known;  // the scripts of --known
  bool guided = true;                        // by coverage; otherwise see UnguidedScripts
  double seconds = 30;
  std::optional<std::uint64_t> runs;
  std::uint64_t seed = 1;
  unsigned jobs = 1;
  bool keep_going = false;
  // A search of at most 2 s on an unoptimised build, while the optimised one compiles. It ignores
  // what seems to hang, and leaves the folder as it was unless it finds a bug.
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
  std::vector<std::string> unchecked;  // the seeds that did not fail, but were not run in full
};

struct CampaignListener {
  std::function<void(const std::string&)> note;
  std::function<void(const Finding&)> found;
  std::function<void(const CampaignResult&)> progress;  // several times a second
};

// A LinkedBackend::GuidedSearch. A program that uses it must link libFuzzer.
void search_with_libfuzzer(Worker& worker, const RunScript& run);
// A LinkedBackend::RestartedSearch.
int search_after_restart(Backend& backend, const Handover& handover);

CampaignResult run_campaign(Replayer& replayer, const CampaignOptions& options,
                            const CampaignListener& listener);

}  // namespace tablefuzz
