#include "tablefuzz/sandbox/finding.h"

#include <algorithm>

#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/search/shrinker.h"
#include "tablefuzz/search/work.h"

namespace tablefuzz {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr int steady_tries = 5;
constexpr int unsteady_tries = 20;
// Repeating a run is cut short after this long.
constexpr auto repeating_time = 1s;

std::optional<Failure> same_failure(Backend& backend, const Script& script,
                                    const std::string& identity, Patience patience, int tries) {
  for (; tries > 0; --tries) {
    std::optional<Failure> failure = backend.judge(script, patience).failure;
    if (failure && failure->identity() == identity) return failure;
  }
  return std::nullopt;
}

// A failure that is slow to come, as a blow-up of memory is, passes for a hang in a brief run.
bool shows_briefly(Backend& backend, const Script& script, const Failure& failure) {
  if (failure.rule() == Rule::hang) return true;
  if (failure.rule() == Rule::memory) return false;
  const std::optional<Failure> seen = backend.judge(script, Patience::brief).failure;
  return !seen || seen->rule() != Rule::hang;
}

Script shrink_with(Backend& backend, const Script& script, const std::string& identity,
                   Patience patience, int tries) {
  // Enough for the largest scripts; a finding must come out in the end.
  const auto deadline = Clock::now() + 5min;
  std::optional<Clock::time_point> varying_since;
  // For large or slow candidates that are no shorter. The last digits of a count take long to
  // settle, and are worth little to a reader.
  Clock::duration polishing_left = 5s;
  std::size_t fewest_operations = SIZE_MAX;
  const ShrinkOptions options{
      .fails_at = [&](const Script& candidate) -> std::optional<std::size_t> {
        const bool polishes = candidate.operations.size() >= fewest_operations;
        if (polishes && polishing_left < 0s) return std::nullopt;
        const auto start = Clock::now();
        const auto failure = same_failure(backend, candidate, identity, patience, tries);
        const Clock::duration taken = Clock::now() - start;
        if (polishes && (taken > 400ms * tries || estimate_work(candidate) > work_bounds[1]))
          polishing_left -= taken;
        if (!failure) return std::nullopt;
        fewest_operations = candidate.operations.size();
        return failure->position.step;
      },
      .may_go_on = [&] { return !interrupted() && Clock::now() < deadline; },
      .may_vary =
          [&](std::size_t operations) {
            constexpr std::size_t a_few_lines = 8;
            if (!varying_since) varying_since = Clock::now();
            return Clock::now() < *varying_since + (operations > a_few_lines ? 8s : 1s);
          }};
  return shrink(script, generator_options_for(backend.plan()), options);
}

}  // namespace

Reproduction reproduce(Backend& backend, const Script& script, const Failure& failure) {
  const Patience patience = failure.rule() == Rule::hang ? Patience::brief : Patience::full;
  const auto start = Clock::now();
  Reproduction seen;
  while (!interrupted() &&
         (seen.steady()
              ? seen.tries < steady_tries && Clock::now() < start + repeating_time
              : seen.tries < unsteady_tries && Clock::now() < start + 10 * repeating_time)) {
    ++seen.tries;
    seen.failures += same_failure(backend, script, failure.identity(), patience, 1) ? 1 : 0;
  }
  return seen;
}

std::optional<Failure> recheck(Backend& backend, const Script& script) {
  const auto deadline = Clock::now() + repeating_time;
  std::optional<Failure> failure;
  for (int tries = 0; !failure && tries < steady_tries && Clock::now() < deadline; ++tries) {
    failure = backend.judge(script, Patience::full).failure;
  }
  return failure;
}

Finding minimise(Backend& backend, const Script& script, const Failure& failure) {
  Finding finding{script, failure, reproduce(backend, script, failure), script.operations.size()};
  const auto [failures, tries] = finding.reproduction;
  if (failures == 1 && tries > 1) return finding;

  // Often enough that a candidate which fails as often as the script is seldom turned down.
  const int candidate_tries =
      failures == tries ? 1 : std::min(3 * tries / failures, unsteady_tries);
  const std::string identity = failure.identity();
  // Brief runs share a process and wait less. If that misled the search, it is done again without.
  for (const Patience patience : {Patience::brief, Patience::full}) {
    if (patience == Patience::brief && !shows_briefly(backend, script, failure)) continue;
    const Script smaller = shrink_with(backend, script, identity, patience, candidate_tries);
    const int final_tries = failure.rule() == Rule::hang ? candidate_tries : unsteady_tries;
    if (auto confirmed = same_failure(backend, smaller, identity, Patience::full, final_tries)) {
      finding.script = smaller;
      finding.failure = *std::move(confirmed);
      finding.reproduction = reproduce(backend, smaller, finding.failure);
      break;
    }
  }
  return finding;
}

}  // namespace tablefuzz
