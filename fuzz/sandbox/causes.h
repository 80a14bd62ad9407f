// One bug often shows in several ways. This keeps one finding for each cause.
#pragma once

#include <deque>

#include "tablefuzz/sandbox/conditions.h"
#include "tablefuzz/sandbox/evidence.h"
#include "tablefuzz/sandbox/finding.h"
#include "tablefuzz/sandbox/known_failures.h"

namespace tablefuzz {

// A regression script records a bug that was fixed, so no known bug excuses its failure.
enum class Input : std::uint8_t { searched, regression };

class Causes {
 public:
  explicit Causes(Backend& backend) : backend_(&backend), gatherer_(backend) {}
  // From now on, scripts run on this one.
  void use(Backend& backend) { gatherer_.use(*(backend_ = &backend)); }

  // The finding of the same bug: it has this identity, and neither the code that the script runs
  // nor the failure's conditions set them apart. This runs scripts, and throws Interrupted.
  Finding* find(const Script& script, const Failure& failure, Input input = Input::searched);

  // For a search, which has run that many scripts: whether to take the failure for one that was
  // added, without asking `find`. See RepeatSampler.
  bool passes_over(const Script& script, const Failure& failure, std::uint64_t scripts) {
    return failures.find(failure) != nullptr && !sampler_.chooses(script, failure, scripts);
  }

  // For a failure that `find` does not find. Its script does not turn into one of a bug that it
  // does.
  Finding minimise(const Script& script, const Failure& failure,
                   Seconds budget = std::chrono::minutes(5));

  // Adds a finding, best minimised. If there is evidence that an earlier one has the same cause, it
  // is only listed under that. Returns the finding of its cause, and whether that is new.
  std::pair<Finding&, bool> add(Finding finding, Input input = Input::searched);

  // Those that --known names, or the others, in the order that they were added.
  std::vector<Finding> findings(bool known = false) const;
  bool has_new() const;

  // Every failure that was added.
  KnownFailures failures;

 private:
  // One way in which a cause shows.
  struct Symptom {
    Script script;
    Failure failure;
    std::size_t cause = 0;
    std::optional<Evidence> evidence;  // once there is another to compare it with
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
};

}  // namespace tablefuzz
