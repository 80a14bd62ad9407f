#include "tablefuzz/findings/hangs.h"

#include "tablefuzz/findings/finding.h"

namespace tablefuzz {
namespace {

SuspectedHang judge_in_full(Backend& backend, const Script& script) {
  try {
    return {script, backend.judge(script, TimeLimit::full).failure};
  } catch (const WaitedTooLong& waited) {
    return {script, std::nullopt, waited.was_in_one_call};
  }
}

Script shrink_brief_hang(Backend& backend, const Script& script, Seconds allowance) {
  const auto deadline = std::chrono::steady_clock::now() + allowance;
  const auto fails_at = [&](const Script& candidate) -> std::optional<std::size_t> {
    try {
      const std::optional<Failure> failure = backend.judge(candidate, TimeLimit::brief).failure;
      if (failure && failure->rule() == Rule::hang) return failure->position.step;
    } catch (const WaitedTooLong&) {
      // It is too slow to be of use.
    }
    return std::nullopt;
  };
  return shrink_under(backend.plan(), script,
                      {.fails_at = fails_at,
                       .may_go_on = [&] { return std::chrono::steady_clock::now() < deadline; },
                       .may_vary = [](std::size_t) { return false; }});
}

}  // namespace

SuspectedHang judge_suspected_hang(Backend& backend, const Script& script, Seconds allowance) {
  const WaitLimit limit(allowance);
  SuspectedHang whole = judge_in_full(backend, script);
  if (!whole.is_undecided) return whole;
  const Script smaller = shrink_brief_hang(backend, script, allowance);
  if (smaller == script) return whole;
  SuspectedHang cut = judge_in_full(backend, smaller);
  return cut.failure ? cut : whole;
}

}  // namespace tablefuzz
