#include "tablefuzz/sandbox/causes.h"

#include <algorithm>

namespace tablefuzz {

Finding* Causes::find(const Failure& failure) {
  const std::string identity = failure.identity();
  for (const Symptom& symptom : symptoms_) {
    if (symptom.failure.identity() == identity) return &findings_[symptom.cause];
  }
  return nullptr;
}

const Evidence& Causes::evidence_of(Symptom& symptom) {
  if (!symptom.evidence) symptom.evidence = gatherer_.gather(symptom.script, symptom.failure);
  return *symptom.evidence;
}

std::optional<std::size_t> Causes::cause_of(Symptom& symptom) {
  for (Symptom& earlier : symptoms_) {
    if (shows_one_cause(evidence_of(earlier), evidence_of(symptom), findings_[earlier.cause].known))
      return earlier.cause;
  }
  return std::nullopt;
}

std::pair<Finding&, bool> Causes::add(Finding finding) {
  if (Finding* same = find(finding.failure)) return {*same, false};
  Symptom symptom{finding.script, finding.failure, findings_.size()};
  try {
    if (!finding.known) symptom.cause = cause_of(symptom).value_or(symptom.cause);
  } catch (const Interrupted&) {
    // Without evidence it is a finding of its own.
  }
  failures.add(finding.script, finding.failure);
  const std::size_t cause = symptoms_.emplace_back(std::move(symptom)).cause;
  if (cause == findings_.size()) return {findings_.emplace_back(std::move(finding)), true};
  findings_[cause].also.push_back(finding.failure.identity());
  return {findings_[cause], false};
}

std::vector<Finding> Causes::findings(bool known) const {
  std::vector<Finding> chosen;
  std::copy_if(findings_.begin(), findings_.end(), std::back_inserter(chosen),
               [known](const Finding& finding) { return finding.known == known; });
  return chosen;
}

bool Causes::has_new() const {
  return std::any_of(findings_.begin(), findings_.end(),
                     [](const Finding& finding) { return !finding.known; });
}

}  // namespace tablefuzz
