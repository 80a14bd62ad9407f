// Tries each slip: first with the surveyed scripts that reach it, then with new ones made from
// those.
//
// A slip is caught by a script that fails with it and passes without it. Any broken rule counts, a
// difference that is not accepted too. A failure with the identity of a known one does not.
#pragma once

#include "tablefuzz/mutate/slip.h"
#include "tablefuzz/mutate/survey.h"

namespace tablefuzz::mutate {

struct TrialListener {
  std::function<void(std::size_t slip, Fate)> judged;
  std::function<void()> progress;  // called often
};

// Tries the slips with these numbers, `jobs` at a time. Throws Interrupted.
void try_slips(Bench& bench, const Survey& survey, const std::vector<std::size_t>& numbers,
               unsigned jobs, const TrialListener& listener);

}  // namespace tablefuzz::mutate
