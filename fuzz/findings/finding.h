// A finding is a failing script that has been minimised, and confirmed in new processes.
#pragma once

#include <filesystem>

#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/search/shrink/shrinker.h"

namespace tablefuzz {

// A script failed in the same way in `failures` of `tries` runs.
struct Reproduction {
  int failures = 1;
  int tries = 1;
  bool steady() const { return failures == tries; }
};

struct Finding {
  Script script;
  Failure failure;
  Reproduction reproduction;
  std::size_t original_operations = 0;  // before minimising
  std::filesystem::path file;
  // The user's input files that have this failure.
  std::vector<std::filesystem::path> inputs;
  bool earlier = false;           // found by an earlier run in the same folder
  bool known = false;             // named by --known
  double seconds = 0;             // of search, until it was found
  std::vector<std::string> also;  // the other identities of its cause
  std::string calls;              // see Backend::calls
  // For a difference, the habit that accepts it, and a sentence that says how the table differs.
  // Both are empty for a bug.
  std::string habit;
  std::string difference;
};

// Runs the script in new processes: 5 times, or up to 400 if it does not always fail.
Reproduction count_reproductions(Backend& backend, const Script& script, const Failure& failure);

// Runs the script until it fails, for at most `tries` runs and about a second.
std::optional<Failure> recheck(Backend& backend, const Script& script, int tries = 5);

// Calls `shrink`, or threads::shrink if the plan has threads.
Script shrink_under(const Plan& plan, const Script& script, const ShrinkOptions& options);

using IsOtherBug = std::function<bool(const Script&, const Failure&)>;

// Takes only candidates that fail with the identity of `failure`, and for which `is_other_bug` is
// false. If the failure never comes back, the script is kept whole. When interrupted or out of
// time, this returns the best so far.
Finding minimise(Backend& backend, const Script& script, const Failure& failure,
                 Seconds budget = std::chrono::minutes(5), const IsOtherBug& is_other_bug = {});

// The text that is printed after a finding's script: the real calls, the failing step, expected and
// got, the log, and how often it fails.
std::string explain(const Finding& finding);

std::string indented(std::string_view text, std::string_view margin);

}  // namespace tablefuzz
