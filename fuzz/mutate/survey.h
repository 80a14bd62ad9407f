// Runs scripts with every slip off, and notes which slips each of them reaches.
#pragma once

#include "tablefuzz/mutate/script_process.h"
#include "tablefuzz/sandbox/known_failures.h"

namespace tablefuzz::mutate {

// What the survey and the trials run on.
struct Bench {
  Subject& subject;
  Backend& backend;  // its plan assumes the accepted habits, and no others
  KnownFailures known;
  // Is given a script that fails with every slip off, in a way that is not known. It throws, unless
  // that turns out to be another symptom of a known bug.
  std::function<void(const Script&)> explain;
  std::size_t slips = 0;
  std::uint64_t seed = 1;
  std::uint64_t runs_each = 0;  // new scripts for each slip

  // Whether the script, which has failed like this, does so with every slip off too.
  bool fails_without_slips(const Script& script, const Failure& failure);
};

struct SurveyedScript {
  std::string bytes;
  std::int64_t work = 0;
  bool is_parent = true;  // new scripts may be made from it
  // For each slip: whether the script runs it, and whether the slip would change a value there.
  std::vector<bool> reaches;
  std::vector<bool> changes;
};

struct Survey {
  std::vector<SurveyedScript> scripts;  // the cheapest first
  std::vector<std::uint8_t> marks;      // of each slip, over all scripts; see switch.h
};

// Keeps each given script that passes. It then makes new ones, and keeps those that come to
// a slip that few others have. `progress` is called often. Throws Interrupted.
Survey take_survey(Bench& bench, const std::vector<Script>& given,
                   const std::function<void(std::uint64_t scripts)>& progress);

// Roughly how many calls the script is worth.
std::int64_t work_of(const Script& script, const Result& result);

}  // namespace tablefuzz::mutate
