// One bug often shows in several ways. This keeps one finding for each cause.
#pragma once

#include <deque>

#include "tablefuzz/sandbox/evidence.h"
#include "tablefuzz/sandbox/finding.h"
#include "tablefuzz/sandbox/known_failures.h"

namespace tablefuzz {

class Causes {
 public:
  explicit Causes(Backend& backend) : gatherer_(backend) {}

  // The finding that has this failure's identity, as its own or under `also`.
  Finding* find(const Failure& failure);

  // Adds a finding, best minimised. If there is evidence that an earlier one has the same cause, it
  // is only listed under that. Returns the finding of its cause, and whether that is new.
  std::pair<Finding&, bool> add(Finding finding);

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
  };

  std::optional<std::size_t> cause_of(Symptom& symptom);
  const Evidence& evidence_of(Symptom& symptom);

  EvidenceGatherer gatherer_;
  std::deque<Finding> findings_;
  std::vector<Symptom> symptoms_;
};

}  // namespace tablefuzz
