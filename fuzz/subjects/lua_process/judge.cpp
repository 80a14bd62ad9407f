#include "tablefuzz/subjects/lua_process/judge.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "tablefuzz/check/projection.h"

namespace tablefuzz::lua {

std::int64_t rounds_for(JitWarmup warmup, const Program& program) {
  if (warmup == JitWarmup::once) return 1;
  const std::int64_t most_work = warmup == JitWarmup::hot ? 60'000 : 300'000;
  const std::int64_t most_rounds = warmup == JitWarmup::hot ? 200 : 10'000;
  return std::clamp<std::int64_t>(most_work / (program.work + 1), 1, most_rounds);
}

Judge::Judge(const Command& command, const Plan& plan)
    : runner(command), command_(command), plan_(plan) {}

Program Judge::write(const Script& script, ProgramOptions options) const {
  const Dialect dialect{.domain = plan_.contract.domain,
                        .can_collect = command_.features.has("full-collection"),
                        .hot_stores = options.stresses_jit};
  return {script, plan_, dialect, options};
}

bool Judge::can_stress_jit(const Script& script) const {
  const auto stores_special_number = [&](const Operation& operation) {
    return operation.verb == Verb::set &&
           is_special_number(project_key(operation.key.view(), plan_.contract));
  };
  return command_.features.has("jit") ||
         std::any_of(script.operations.begin(), script.operations.end(), stores_special_number);
}

Watch Judge::watch_for(std::int64_t work, TimeLimit time_limit) const {
  constexpr double seconds_per_call = 5e-6;
  constexpr std::size_t least_bytes = std::size_t{2} << 30;
  constexpr std::size_t bytes_per_call = 128;
  const double base = time_limit == TimeLimit::full ? 4 + 10 * command_.start_seconds : 0.3;
  return {base + seconds_per_call * static_cast<double>(work), least_bytes + bytes_per_call * work,
          [] { return true; }};
}

bool Judge::has_several_suspects(const Result& result) {
  const std::optional<Failure>& failure = result.failure;
  return failure && failure->position.compared_tick + 1 < failure->position.tick;
}

void Judge::check(const Script& script, Attempt& attempt, Trace* trace) const {
  const Playback playback{script, plan_, command_.features, attempt.program};
  // A long loop may go back and forth between a few legal sets of answers.
  std::unordered_set<std::string_view> passed;
  for (std::size_t index = 0; index < attempt.rounds.size(); ++index) {
    const Round& round = attempt.rounds[index];
    const bool is_last = index + 1 == attempt.rounds.size();
    if (!is_last && !passed.insert(round.words).second) continue;
    attempt.result = playback.judge(round, is_last ? attempt.death : std::nullopt, trace);
    attempt.judged = index;
    if (!attempt.result.failure) continue;
    if (round.number > 1) {
      attempt.result.failure->violations.front().got +=
          fmt::format(", in round {} of a loop over the script", round.number);
    }
    return;
  }
}

Attempt Judge::attempt(const Script& script, ProgramOptions options, JitWarmup warmup,
                       TimeLimit time_limit, bool anew) {
  Attempt made{write(script, options)};
  const std::int64_t rounds = rounds_for(warmup, made.program);
  Watch watch = watch_for(made.program.work * rounds, time_limit);
  if (options.most_waits != 0) watch.longest = Seconds(watch.seconds * options.most_waits);

  Outcome outcome = runner.run({made.program.source(rounds), 1}, watch, anew);
  made.rounds = std::move(outcome.ended.empty() ? outcome.unfinished : outcome.ended.front());
  made.death = outcome.death;
  check(script, made);
  if (made.result.failure && made.death && made.result.failure->rule() == made.death->rule) {
    made.result.failure->log = std::move(outcome.log);
    if (!outcome.ended.empty()) made.result.failure->position = {.step = script.operations.size()};
  }
  return made;
}

Attempt Judge::examine(const Script& script, bool stresses_jit, JitWarmup warmup,
                       TimeLimit time_limit, bool anew) {
  Attempt first = attempt(script, {.stresses_jit = stresses_jit}, warmup, time_limit, anew);
  if (!first.result.failure) return first;
  if (first.death && first.result.failure->rule() == first.death->rule) {
    const auto began = std::chrono::steady_clock::now();
    // Once the first round has passed, the rest are not worth a long wait.
    const bool is_past_first = first.result.failure->position.tick == 0;
    const double most_waits = is_past_first ? 2 : time_limit == TimeLimit::full ? 50 : 10;
    Attempt traced =
        attempt(script, {.stresses_jit = stresses_jit, .traced = true, .most_waits = most_waits},
                warmup, time_limit, anew);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - began;
    // A program prints nothing until a round ends, so a slow one seems to hang. But tracing also
    // changes what a JIT compiles.
    const bool was_slow =
        first.death->rule == Rule::hang && 8 * taken.count() > watch_for(0, time_limit).seconds;
    return traced.result.failure || was_slow ? std::move(traced) : std::move(first);
  }
  constexpr std::int64_t most_compared = 200'000;
  const bool affordable =
      std::ssize(script.operations) * first.program.most_entries < most_compared;
  if (!has_several_suspects(first.result) || !affordable || first.judged != 0) return first;
  Attempt closer = attempt(script, {.stresses_jit = stresses_jit, .compares_always = true},
                           JitWarmup::once, time_limit, anew);
  return closer.result.failure && !closer.death ? std::move(closer) : std::move(first);
}

}  // namespace tablefuzz::lua
