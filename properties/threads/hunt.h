// Searches a subject's threads for a failure, as the tests and the benchmark both do.
#pragma once

#include <functional>

#include "tablefuzz/sandbox/finding.h"
#include "tablefuzz/sandbox/linked_backend.h"
#include "tablefuzz/threads/threads.h"

namespace hunt {

struct Found {
  tablefuzz::Script script;
  tablefuzz::Failure failure;
};

inline tablefuzz::Plan plan_for(const tablefuzz::Subject& subject, int threads,
                                std::vector<std::string> skip = {}) {
  return make_plan(subject.contract(), {.skip = std::move(skip), .threads = threads});
}

// `going` is given the count of the schedules that have run.
inline std::optional<Found> first_failure(tablefuzz::Backend& backend, std::uint64_t seed,
                                          const std::function<bool(std::size_t)>& going) {
  tablefuzz::threads::Explorer explorer(backend.plan(), seed);
  for (std::size_t schedules = 0; going(schedules); ++schedules) {
    const tablefuzz::Script& script = explorer.next();
    if (!backend.judge(script, tablefuzz::Patience::brief).failure) continue;
    if (auto failure = backend.judge(script, tablefuzz::Patience::full).failure)
      return Found{script, *std::move(failure)};
  }
  return std::nullopt;
}

}  // namespace hunt
