// Finds the tick at which a failure first shows.
#include <algorithm>

#include "tablefuzz/check/run.h"

namespace tablefuzz {

Failure pinpoint(Failure failure,
                 const std::function<std::optional<Failure>(std::uint64_t)>& run_to) {
  std::uint64_t right = failure.position.compared_tick;
  std::uint64_t wrong = failure.position.tick;
  // Most failures show soon after their cause, so look 1, 8 and 64 ticks back before bisecting.
  constexpr std::uint64_t most_reach = 64;
  for (std::uint64_t reach = 1; right + 1 < wrong;
       reach = reach < most_reach ? reach * 8 : UINT64_MAX) {
    const std::uint64_t probe = wrong - std::min(reach, (wrong - right) / 2);
    std::optional<Failure> earlier = run_to(probe);
    if (!earlier) {
      right = probe;
      continue;
    }
    // A run stops only between calls, and one call may take several ticks.
    wrong = std::min(probe, earlier->position.tick);
    if (earlier->position.tick < failure.position.tick) failure = *std::move(earlier);
  }
  return failure;
}

Result run_and_pinpoint(const Script& script, Subject& subject, const Plan& plan,
                        RunOptions options) {
  Result result = run(script, subject, plan, options);
  if (!result.failure) return result;
  options.grid = nullptr;
  options.after_step = nullptr;
  result.failure = pinpoint(*std::move(result.failure), [&](std::uint64_t tick) {
    options.stop_tick = tick;
    return run(script, subject, plan, options).failure;
  });
  return result;
}

}  // namespace tablefuzz
