// This part decides what a failing script shows. `Triage::classify` does so for a campaign, for
// GoogleTest and for a bare fuzz target, in these steps:
//
//   1. If a habit surely explains the failure, the table only differs from the standard's. The
//      habit is assumed from now on, and the script runs again (differences.h, habit_trials.h).
//   2. If the failure is that of an earlier finding, or of a --known script, it is that bug
//      (causes.h, which asks conditions.h and evidence.h).
//   3. The script is minimised (finding.h).
//   4. If a habit explains the minimised script, that habit is assumed too, and the whole script
//      goes back to step 1.
//   5. Otherwise it is a new bug, or a new symptom of an earlier one (causes.h).
//
// A Replayer (replayer.h) makes the backend for each set of habits, and runs saved scripts.
#pragma once

#include "tablefuzz/findings/differences.h"

namespace tablefuzz {

// What a caller may change in the steps above.
struct TriageSteps {
  Input input = Input::searched;
  // Without this, steps 1 and 4 are left out, and a difference counts as a bug.
  bool passes_differences = true;
  // Step 3. If it is empty, Causes::minimise does it with its default budget.
  std::function<Finding(const Failure&)> minimise;
  // Told of the failure when step 4 has found a habit for it.
  std::function<void(const Failure&)> on_difference;
};

struct Classified {
  // The first finding of the script's bug, which says whether that is a known one. Null if the
  // script showed only differences.
  Finding* bug = nullptr;
  std::optional<Finding> minimised;  // if it came to step 5
  bool is_new = false;               // step 5 found no earlier bug for it
};

class Triage {
 public:
  // See Differences for `probes`.
  explicit Triage(Replayer& replayer, bool probes = true)
      : differences(replayer, probes), causes(backend()) {}

  // The backend to search on. It is another one each time that a habit is assumed.
  Backend& backend() { return differences.backend(); }

  // The script has failed like this on `backend()`. Throws Interrupted.
  Classified classify(const Script& script, const Failure& failure, const TriageSteps& steps = {});

  Differences differences;
  Causes causes;
};

}  // namespace tablefuzz
