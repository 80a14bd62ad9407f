#include "tablefuzz/sandbox/backend.h"

#include <algorithm>

namespace tablefuzz {

GeneratorOptions generator_options_for(const Plan& plan) {
  const Contract& contract = plan.contract;
  return {.verbs = contract.verbs,
          // Huge counts have scripts of their own.
          .styles = static_cast<Style>(contract.styles & ~style::huge),
          .lua_values = contract.lua_rules(),
          .objects = contract.objects,
          .hashes = contract.follows_hash,
          .modulus = contract.follows_modulus,
          .unequal_allocators = contract.follows_allocators,
          .elements = contract.elements,
          .repeated_keys = contract.repeated_keys,
          .ways_to_set = contract.ways_to_set,
          .own_operations = contract.own_operations};
}

bool hangs(const Result& result) { return result.failure && result.failure->rule() == Rule::hang; }

Result judge_confirming_hang(Backend& backend, const Script& script) {
  Result result = backend.judge(script, TimeLimit::brief);
  if (hangs(result)) result = backend.judge(script, TimeLimit::full);
  return result;
}

bool record_failure(Backend& backend, const Script& script, const Failure& failure, Trace& trace) {
  using Clock = std::chrono::steady_clock;
  constexpr int most_tries = 200;
  // The trace cannot say whether the run died, or failed after its last call.
  const bool ends_unseen = is_fatal(failure) || failure.position.step == script.operations.size();
  const auto deadline = Clock::now() + std::chrono::seconds(5);
  for (int tries = 0; tries < most_tries && Clock::now() < deadline; ++tries) {
    backend.record(script, failure, trace);
    if (ends_unseen || trace.has_failure()) return !trace.calls().empty();
  }
  return false;
}

void cut_after_failure(Script& script, const Failure& failure) {
  script.operations.resize(std::min(script.operations.size(), failure.position.step + 1));
}

}  // namespace tablefuzz
