// A failing script, cut down and confirmed.
#pragma once

#include <filesystem>

#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/search/shrink/shrinker.h"

namespace tablefuzz {

// In how many of how many processes a script failed in the same way.
struct Reproduction {
  int failures = 1;
  int tries = 1;
  bool steady() const { return failures == tries; }
};

struct Finding {
  Script script;
  Failure failure;
  Reproduction reproduction;
  std::size_t original_operations = 0;
  std::filesystem::path file;
  // The inputs that were given and have this failure.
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

// Runs the script in new processes: a few times or, if it does not always fail, many.
Reproduction count_reproductions(Backend& backend, const Script& script, const Failure& failure);

// The script's failure, if it has one in any of the tries that fit in a second.
std::optional<Failure> recheck(Backend& backend, const Script& script, int tries = 5);

// Records the script's calls, again and again if it is flaky. False if it never failed.
bool record_failure(Backend& backend, const Script& script, const Failure& failure, Trace& trace);

// `shrink`, or its like for a plan with threads.
Script shrink_under(const Plan& plan, const Script& script, const ShrinkOptions& options);

using IsOtherBug = std::function<bool(const Script&, const Failure&)>;

// Accepts only candidates whose failure has the identity of `failure`, and is no other bug. A
// failure that will not come back is kept as it is. When interrupted or out of time, this returns
// the best so far.
Finding minimise(Backend& backend, const Script& script, const Failure& failure,
                 Seconds budget = std::chrono::minutes(5), const IsOtherBug& is_other_bug = {});

// All that follows a finding's script, for people: the real calls, the failing step, expected and
// got, the log, and how often it fails.
std::string explain(const Finding& finding);

std::string indented(std::string_view text, std::string_view margin);

}  // namespace tablefuzz
