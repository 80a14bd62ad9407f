#include "tablefuzz/findings/finding.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/sandbox/text.h"
#include "tablefuzz/search/work.h"
#include "tablefuzz/threads/threads.h"

namespace tablefuzz {
namespace {

using Clock = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr int unsteady_tries = 20;

std::optional<Failure> same_failure(Backend& backend, const Script& script,
                                    const std::string& identity, TimeLimit time_limit, int tries) {
  for (; tries > 0; --tries) {
    std::optional<Failure> failure = backend.judge(script, time_limit).failure;
    if (failure && failure->identity() == identity) return failure;
  }
  return std::nullopt;
}

// The failure that has been seen counts as the first run. Further runs are forks or, with `anew`,
// new processes.
Reproduction count_failures(Backend& backend, const Script& script, const Failure& failure,
                            bool anew) {
  constexpr int steady_tries = 5;
  constexpr int most_tries = 400;
  constexpr int enough_failures = 6;
  const TimeLimit time_limit = failure.rule() == Rule::hang ? TimeLimit::brief : TimeLimit::full;
  const auto start = Clock::now();
  Reproduction seen;
  const auto is_measured = [&] {
    if (seen.steady()) return seen.tries >= steady_tries || Clock::now() > start + 1s;
    return (seen.tries >= unsteady_tries && seen.failures >= enough_failures) ||
           seen.tries >= most_tries || Clock::now() > start + 10s;
  };
  while (!is_measured()) {
    const Result result =
        anew ? backend.judge_anew(script, time_limit) : backend.judge(script, time_limit);
    ++seen.tries;
    seen.failures += result.failure && result.failure->identity() == failure.identity() ? 1 : 0;
  }
  return seen;
}

// Whether the failure shows under the brief time limit. A slow one, such as a blow-up of memory,
// looks like a hang there.
bool shows_briefly(Backend& backend, const Script& script, const Failure& failure) {
  if (failure.rule() == Rule::hang) return true;
  if (failure.rule() == Rule::memory) return false;
  return !hangs(backend.judge(script, TimeLimit::brief));
}

// Keeps `best` up to date, so that an interrupt loses nothing.
Script shrink_with(Backend& backend, const Script& script, const std::string& identity,
                   TimeLimit time_limit, int tries, Clock::time_point deadline,
                   const IsOtherBug& is_other_bug, Finding& best) {
  std::optional<Clock::time_point> varying_since;
  // A candidate only polishes if it has no fewer operations and more than a quarter of the work, as
  // `fill 1 65537` does for `fill 1 65540`. That is worth little to a reader, so large or slow
  // candidates of this kind get 5 s in all.
  Clock::duration polishing_left = 5s;
  std::size_t fewest_operations = SIZE_MAX;
  const ShrinkOptions options{
      .fails_at = [&](const Script& candidate) -> std::optional<std::size_t> {
        const bool polishes = candidate.operations.size() >= fewest_operations &&
                              4 * estimate_work(candidate) > estimate_work(best.script);
        if (polishes && polishing_left < 0s) return std::nullopt;
        const auto start = Clock::now();
        const auto failure = same_failure(backend, candidate, identity, time_limit, tries);
        const Clock::duration taken = Clock::now() - start;
        if (polishes && (taken > 400ms * tries || estimate_work(candidate) > work_bounds[1]))
          polishing_left -= taken;
        if (!failure || (is_other_bug && is_other_bug(candidate, *failure))) return std::nullopt;
        fewest_operations = candidate.operations.size();
        best.script = candidate;
        best.failure = *failure;
        return failure->position.step;
      },
      .may_go_on = [&] { return Clock::now() < deadline; },
      .may_vary =
          [&](std::size_t operations) {
            constexpr std::size_t a_few_lines = 8;
            if (!varying_since) varying_since = Clock::now();
            return Clock::now() < *varying_since + (operations > a_few_lines ? 8s : 1s);
          }};
  return shrink_under(backend.plan(), script, options);
}

void cut_down(Backend& backend, Finding& finding, Seconds budget, const IsOtherBug& is_other_bug) {
  const Script script = finding.script;
  const Failure failure = finding.failure;
  finding.reproduction = count_failures(backend, script, failure, false);
  const auto [failures, tries] = finding.reproduction;
  if (failures == 1 && tries > 1) return;

  // A candidate gets three times the tries that the script needs to fail once, so that an equally
  // flaky one is seldom refused.
  const int candidate_tries =
      failures == tries ? 1 : std::min(3 * tries / failures, 3 * unsteady_tries);
  const int final_tries =
      failure.rule() == Rule::hang ? candidate_tries : unsteady_tries + 2 * candidate_tries;
  const std::string identity = failure.identity();
  const auto deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(budget);
  // Brief runs are faster, since they share a process and wait less. If their result does not fail
  // in a full run, minimising is done again with full runs.
  for (const TimeLimit time_limit : {TimeLimit::brief, TimeLimit::full}) {
    if (time_limit == TimeLimit::brief && !shows_briefly(backend, script, failure)) continue;
    const Script smaller = shrink_with(backend, script, identity, time_limit, candidate_tries,
                                       deadline, is_other_bug, finding);
    const auto confirmed = same_failure(backend, smaller, identity, TimeLimit::full, final_tries);
    finding.script = confirmed ? smaller : script;
    finding.failure = confirmed.value_or(failure);
    if (confirmed) return;
  }
}

std::string last_lines(const std::string& text) {
  constexpr std::size_t most_lines = 40;
  const std::vector<std::string> lines = lines_of(text);
  if (lines.size() <= most_lines) return text;
  return fmt::format("...\n{}", fmt::join(std::span(lines).last(most_lines), "\n"));
}

}  // namespace

Script shrink_under(const Plan& plan, const Script& script, const ShrinkOptions& options) {
  const GeneratorOptions allowed = generator_options_for(plan);
  return plan.threads > 1 ? threads::shrink(script, allowed, options)
                          : shrink(script, allowed, options);
}

Reproduction count_reproductions(Backend& backend, const Script& script, const Failure& failure) {
  return count_failures(backend, script, failure, true);
}

std::optional<Failure> recheck(Backend& backend, const Script& script, int tries) {
  const auto deadline = Clock::now() + 1s;
  std::optional<Failure> failure;
  for (; !failure && tries > 0 && Clock::now() < deadline; --tries)
    failure = backend.judge(script, TimeLimit::full).failure;
  return failure;
}

Finding minimise(Backend& backend, const Script& script, const Failure& failure, Seconds budget,
                 const IsOtherBug& is_other_bug) {
  Finding finding{script, failure, {}, script.operations.size()};
  try {
    cut_down(backend, finding, budget, is_other_bug);
    finding.reproduction = count_reproductions(backend, finding.script, finding.failure);
    finding.calls = backend.calls(finding.script, finding.failure);
  } catch (const Interrupted&) {
    // The finding holds the best so far.
  }
  return finding;
}

std::string indented(std::string_view text, std::string_view margin) {
  std::string result;
  for (const std::string& line : lines_of(text))
    result += fmt::format("{}{}\n", line.empty() ? "" : margin, line);
  return result;
}

std::string explain(const Finding& finding) {
  std::string text;
  if (!finding.calls.empty())
    text += "the calls:\n\n" + indented(last_lines(finding.calls), "  ") + '\n';
  text += describe(finding.failure, finding.script);
  if (!finding.failure.log.empty()) text += '\n' + indented(finding.failure.log, "| ") + '\n';
  if (const auto [failures, tries] = finding.reproduction; failures != tries)
    text +=
        fmt::format("It does not always reproduce: it failed in {} of {} runs.\n", failures, tries);
  return text;
}

}  // namespace tablefuzz
