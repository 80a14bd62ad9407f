#include "tablefuzz/findings/triage.h"

namespace tablefuzz {

Classified Triage::classify(const Script& script, const Failure& failure,
                            const TriageSteps& steps) {
  const std::optional<Failure> remaining =
      steps.passes_differences ? differences.get_past(script, failure) : failure;
  causes.use(backend());
  if (!remaining) return {};
  if (Finding* earlier = causes.find(script, *remaining, steps.input)) return {earlier};

  Finding finding =
      steps.minimise ? steps.minimise(*remaining) : causes.minimise(script, *remaining);
  if (steps.passes_differences && !interrupted() && differences.explains(finding)) {
    causes.use(backend());
    if (steps.on_difference) steps.on_difference(*remaining);
    const std::optional<Failure> later = backend().judge(script, TimeLimit::full).failure;
    return later ? classify(script, *later, steps) : Classified();
  }
  const auto [bug, is_new] = causes.add(finding, steps.input);
  return {&bug, std::move(finding), is_new};
}

}  // namespace tablefuzz
