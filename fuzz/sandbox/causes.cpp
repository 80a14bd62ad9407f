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

std::optional<std::size_t> Causes::cause_of(Symptom&) { return std::nullopt; }

std::pair<Finding&, bool> Causes::add(Finding finding) {
  if (Finding* same = find(finding.failure)) return {*same, false};
  Symptom symptom{finding.script, finding.failure, findings_.size()};
  try {
    if (!symptoms_.empty() && !finding.known)
      symptom.cause = cause_of(symptom).value_or(symptom.cause);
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
