#include "tablefuzz/findings/causes.h"

#include <algorithm>

namespace tablefuzz {

const Evidence& Causes::evidence_of(Symptom& symptom) {
  if (!symptom.evidence) symptom.evidence = gatherer_.gather(symptom.script, symptom.failure);
  return *symptom.evidence;
}

bool Causes::may_join(const Symptom& earlier, Input input) const {
  return input != Input::regression || !findings_[earlier.cause].known;
}

bool Causes::is_same_bug(Symptom& earlier, Symptom& later) {
  if (earlier.script == later.script) return true;
  for (Symptom* symptom : {&earlier, &later}) {
    if (!symptom->conditions)
      symptom->conditions = conditions_of(*backend_, symptom->script, symptom->failure);
    if (!symptom->edges)
      symptom->edges = gatherer_.edges_of(symptom->conditions->script, symptom->failure);
  }
  const CodeSays code = gatherer_.compare(earlier.edges.value(), later.edges.value());
  const bool same_identity = earlier.failure.identity() == later.failure.identity();
  // If only one script runs code that no passing script does, that shows a second bug only if it
  // fails with any keys. Otherwise the code may just be the path that its keys take to the same
  // bug.
  const bool code_differs =
      code == CodeSays::two_causes ||
      (code == CodeSays::only_earlier_has_own_code && earlier.conditions->any_keys_do) ||
      (code == CodeSays::only_later_has_own_code && later.conditions->any_keys_do);
  // Different code proves nothing between two identities, or for a script that was not reduced.
  // Both run other code even for one bug.
  if (code_differs && same_identity && (later.conditions->is_reduced || is_fatal(later.failure)))
    return false;
  // Shared code proves nothing for a crash, since all bugs that trip one assertion run its code.
  if (code == CodeSays::one_cause && !is_fatal(later.failure)) return true;
  return meets(later.conditions.value(), earlier.conditions.value(), same_identity);
}

Finding* Causes::find(Symptom& symptom, Input input) {
  const std::string identity = symptom.failure.identity();
  for (Symptom& earlier : symptoms_) {
    if (earlier.failure.identity() == identity && may_join(earlier, input) &&
        is_same_bug(earlier, symptom))
      return &findings_[earlier.cause];
  }
  return nullptr;
}

Finding* Causes::find(const Script& script, const Failure& failure, Input input) {
  if (!latest_ || latest_->script != script || latest_->failure.identity() != failure.identity())
    latest_ = Symptom{script, failure};
  return find(*latest_, input);
}

Finding Causes::minimise(const Script& script, const Failure& failure, Seconds budget) {
  // A regression script may fail by a known bug from the start. Refusing that bug would then refuse
  // every candidate.
  IsOtherBug is_other_bug = [this](const Script& candidate, const Failure& seen) {
    return find(candidate, seen) != nullptr;
  };
  try {
    if (is_other_bug(script, failure)) is_other_bug = nullptr;
  } catch (const Interrupted&) {
    // `minimise` sees the interrupt too, and returns at once.
  }
  return tablefuzz::minimise(*backend_, script, failure, budget, is_other_bug);
}

std::optional<std::size_t> Causes::cause_of(Symptom& symptom, Input input) {
  const std::string identity = symptom.failure.identity();
  // The causes that have shown this identity. `find` has ruled them out already.
  std::set<std::size_t> others;
  for (const Symptom& earlier : symptoms_) {
    if (earlier.failure.identity() == identity) others.insert(earlier.cause);
  }
  for (Symptom& earlier : symptoms_) {
    const bool is_known = findings_[earlier.cause].known;
    if (!others.contains(earlier.cause) && may_join(earlier, input) &&
        shows_one_cause(evidence_of(earlier), evidence_of(symptom), is_known) &&
        (!is_known || is_same_bug(earlier, symptom)))
      return earlier.cause;
  }
  return std::nullopt;
}

std::pair<Finding&, bool> Causes::add(Finding finding, Input input) {
  Symptom symptom{finding.script, finding.failure, findings_.size()};
  try {
    if (!finding.known) {
      if (Finding* same = find(symptom, input)) return {*same, false};
      symptom.cause = cause_of(symptom, input).value_or(symptom.cause);
    }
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
