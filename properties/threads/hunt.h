// Searches a subject's threads for a failure, as the tests and the benchmark both do.
#pragma once

#include "tablefuzz/findings/finding.h"
#include "tablefuzz/sandbox/linked_backend.h"
#include "tablefuzz/threads/threads.h"

namespace hunt {

struct Found {
  tablefuzz::Script script;
  tablefuzz::Failure failure;
  std::size_t schedules;
  double seconds;  // of processor time
};

tablefuzz::Plan plan_for(const tablefuzz::Subject& subject, int threads,
                         std::vector<std::string> skip = {});

// A child searches, as a campaign's worker does, and the backend judges what stopped it.
std::optional<Found> first_failure(tablefuzz::Subject& subject, tablefuzz::Backend& backend,
                                   std::uint64_t seed, std::size_t most_schedules,
                                   double most_seconds = 1e9);

}  // namespace hunt
