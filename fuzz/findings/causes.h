// One bug often fails with several identities, and two bugs can fail with one. This keeps one
// finding for each bug. conditions.h tells apart failures with one identity, and evidence.h joins
// failures with different ones.
#pragma once

#include <deque>

#include "tablefuzz/findings/conditions.h"
#include "tablefuzz/findings/evidence.h"
#include "tablefuzz/findings/finding.h"
#include "tablefuzz/sandbox/known_failures.h"

namespace tablefuzz {

// Where a failing script came from. A regression script records a bug that was fixed, so it never
// counts as a known bug.
enum class Input : std::uint8_t { searched, regression };

class Causes {
 public:
  explicit Causes(Backend& backend) : backend_(&backend), gatherer_(backend) {}
  // From now on, scripts run on this backend.
  void use(Backend& backend) {
    if (&backend != backend_) latest_.reset();
    gatherer_.use(*(backend_ = &backend));
  }

  // The earlier finding of the same bug, or null. That has failed with this identity, and neither
  // the code that the scripts run nor their Conditions tell the two apart. This runs scripts, and
  // throws Interrupted.
  Finding* find(const Script& script, const Failure& failure, Input input = Input::searched);

  // Whether a search should take this for a repeat of an earlier failure, and spare itself `find`.
  // `scripts` is how many it has run. See RepeatSampler.
  bool passes_over(const Script& script, const Failure& failure, std::uint64_t scripts) {
    return failures.find(failure) != nullptr && !sampler_.chooses(script, failure, scripts);
  }

  // Minimises a failure that `find` did not find. A candidate that fails by an earlier bug is
  // refused, so the script keeps to its own.
  Finding minimise(const Script& script, const Failure& failure,
                   Seconds budget = std::chrono::minutes(5));

  // Adds a finding, which should be minimised. If there is evidence that an earlier one has the
  // same cause, its identity is only added to that one's `also`. Returns the first finding of the
  // cause, and whether that is the one just added.
  std::pair<Finding&, bool> add(Finding finding, Input input = Input::searched);

  // The findings of --known, or else all the others, in the order that they were added.
  std::vector<Finding> findings(bool known = false) const;
  // Whether there is a finding that is not of --known.
  bool has_new() const;

  // Every failure that was added.
  KnownFailures failures;

 private:
  // One way in which a cause shows.
  struct Symptom {
    Script script;
    Failure failure;
    std::size_t cause = 0;  // an index into findings_
    // These are gathered only once there is another symptom to compare with.
    std::optional<Evidence> evidence;
    std::optional<Conditions> conditions;
    std::optional<EvidenceGatherer::Edges> edges;  // of the conditions' script
  };

  bool may_join(const Symptom& earlier, Input input) const;
  bool is_same_bug(Symptom& earlier, Symptom& later);
  Finding* find(Symptom& symptom, Input input);
  std::optional<std::size_t> cause_of(Symptom& symptom, Input input);
  const Evidence& evidence_of(Symptom& symptom);

  Backend* backend_;
  EvidenceGatherer gatherer_;
  RepeatSampler sampler_;
  std::deque<Finding> findings_;
  std::vector<Symptom> symptoms_;
  // What `find` was last asked about. `minimise` asks again, and need not reduce the script twice.
  std::optional<Symptom> latest_;
};

}  // namespace tablefuzz
