#include "tablefuzz/subjects/lua_process/script_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "tablefuzz/check/projection.h"

namespace tablefuzz::lua {
namespace {

// A Lua with 32-bit integers keeps a larger whole key as a float. The model holds it as an integer.
Datum widened_key(Datum key) {
  if (key.kind() != Kind::real) return key;
  const double number = key.as_real();
  const bool is_wide =
      (number >= 0x1p31 && number < 0x1p63) || (number < -0x1p31 && number >= -0x1p63);
  return is_wide && number == std::trunc(number) ? Datum::integer(static_cast<std::int64_t>(number))
                                                 : key;
}

// Whether its failure is the death of the process, and not a wrong answer before that.
bool failed_by_dying(const Attempt& attempt) {
  return attempt.result.failure && attempt.death &&
         attempt.result.failure->rule() == attempt.death->rule;
}

}  // namespace

std::int64_t rounds_for(JitWarmup warmup, const Program& program) {
  if (warmup == JitWarmup::once) return 1;
  const std::int64_t most_work = warmup == JitWarmup::hot ? 60'000 : 300'000;
  const std::int64_t most_rounds = warmup == JitWarmup::hot ? 200 : 10'000;
  return std::clamp<std::int64_t>(most_work / (program.questions.work() + 1), 1, most_rounds);
}

bool has_several_suspects(const Result& result) {
  const std::optional<Failure>& failure = result.failure;
  return failure && failure->position.compared_tick + 1 < failure->position.tick;
}

Program ScriptRunner::write(const Script& script, ProgramOptions options) const {
  const Dialect dialect{.domain = plan_.contract.domain,
                        .can_collect = interpreter_.features.has("full-collection"),
                        .hot_stores = options.stresses_jit};
  return {script, plan_, dialect, options};
}

bool ScriptRunner::can_stress_jit(const Script& script) const {
  const auto stores_special_number = [&](const Operation& operation) {
    return operation.verb == Verb::set &&
           is_special_number(project_key(operation.key.view(), plan_.contract));
  };
  return interpreter_.features.has("jit") ||
         std::any_of(script.operations.begin(), script.operations.end(), stores_special_number);
}

void ScriptRunner::judge(const Script& script, Attempt& attempt, Trace* trace) const {
  const Features& features = interpreter_.features;
  process::Playback playback{script, plan_, attempt.program.questions};
  if (features.has("integers") && features.has("32-bit-integers")) playback.model_key = widened_key;
  // A long loop may alternate between a few legal sets of answers. Each is judged only once.
  std::unordered_set<std::string_view> passed;
  for (std::size_t index = 0; index < attempt.rounds.size(); ++index) {
    const process::Round& round = attempt.rounds[index];
    const bool is_last = index + 1 == attempt.rounds.size();
    if (!is_last && !passed.insert(round.answers).second) continue;
    attempt.result = playback.judge(decode(round, attempt.program.objects, plan_.contract.domain),
                                    is_last ? attempt.death : std::nullopt, trace);
    attempt.judged = index;
    if (!attempt.result.failure) continue;
    if (round.number > 1) {
      attempt.result.failure->violations.front().got +=
          fmt::format(", in round {} of a loop over the script", round.number);
    }
    return;
  }
}

Attempt ScriptRunner::run_once(const Script& script, ProgramOptions options, RunMode mode,
                               double most_hang_limits) {
  Attempt attempt{write(script, options)};
  const std::int64_t rounds = rounds_for(mode.warmup, attempt.program);
  process::Limits limits =
      batch_runner.limits_for(attempt.program.questions.work() * rounds, mode.time_limit);
  if (most_hang_limits != 0)
    limits.longest_wait = Seconds(limits.silent_seconds * most_hang_limits);

  auto [transcript, death] =
      batch_runner.run({attempt.program.source(rounds), 1}, limits, mode.new_process);
  const bool ended = !transcript.ended.empty();
  attempt.rounds = std::move(ended ? transcript.ended.front() : transcript.unfinished);
  attempt.death = std::move(death);
  judge(script, attempt);
  if (failed_by_dying(attempt)) {
    attempt.result.failure->log = std::move(transcript.log);
    if (ended) attempt.result.failure->position = {.step = script.operations.size()};
  }
  return attempt;
}

Attempt ScriptRunner::run(const Script& script, bool stresses_jit, RunMode mode) {
  Attempt first = run_once(script, {.stresses_jit = stresses_jit}, mode);
  if (!first.result.failure) return first;
  if (failed_by_dying(first)) {
    // Answers are printed only at the end of a round, so trace the script to find the fatal call.
    // Only the first round is traced. If that passed, a long wait would tell nothing new.
    const bool first_round_passed = first.result.failure->position.tick == 0;
    const double most_hang_limits = first_round_passed                   ? 2
                                    : mode.time_limit == TimeLimit::full ? 50
                                                                         : 10;
    const auto began = std::chrono::steady_clock::now();
    Attempt traced =
        run_once(script, {.stresses_jit = stresses_jit, .traced = true}, mode, most_hang_limits);
    const Seconds taken = std::chrono::steady_clock::now() - began;
    // If the traced run passes slowly, what seemed a hang was only a slow round. If it passes fast,
    // the death stands, since tracing changes what a JIT compiles.
    const bool was_slow =
        first.death->rule == Rule::hang &&
        8 * taken.count() > batch_runner.limits_for(0, mode.time_limit).silent_seconds;
    return traced.result.failure || was_slow ? std::move(traced) : std::move(first);
  }
  constexpr std::int64_t most_compared_entries = 200'000;
  const bool affordable = std::ssize(script.operations) * first.program.questions.most_entries() <
                          most_compared_entries;
  if (!has_several_suspects(first.result) || !affordable || first.judged != 0) return first;
  mode.warmup = JitWarmup::once;
  Attempt closer = run_once(script, {.stresses_jit = stresses_jit, .compares_always = true}, mode);
  return closer.result.failure && !closer.death ? std::move(closer) : std::move(first);
}

}  // namespace tablefuzz::lua
