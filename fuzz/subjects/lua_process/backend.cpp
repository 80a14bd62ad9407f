#include "tablefuzz/subjects/lua_process/backend.h"

#include <fmt/format.h>

#include <algorithm>

#include "tablefuzz/reproduce/lua/printer.h"
#include "tablefuzz/subjects/lua_process/batches.h"

namespace tablefuzz::lua {
namespace {

class LuaBackend final : public Backend {
 public:
  LuaBackend(const std::string& command, const Choices& choices, bool stress_jit)
      : interpreter_(command),
        plan_(plan_for(interpreter_.command, interpreter_.features, choices)),
        runner_(interpreter_, plan_),
        emphasis_{.jit = stress_jit, .memory = choices.cost} {}

  const Plan& plan() const override { return plan_; }

  // The script always runs in a hot loop, since it does not say whether its failure needs one.
  Result judge(const Script& given, TimeLimit time_limit) override {
    // A server keeps state from earlier scripts, so it is used only if starting a process is slow.
    constexpr double quick_start = 0.03;
    const Script script = fitted(given);
    const bool is_full = time_limit == TimeLimit::full;
    const Attempt attempt =
        run_both_ways(script, {is_full ? JitWarmup::sustained : brief_warmup_, time_limit,
                               is_full || interpreter_.start_seconds < quick_start});
    if (attempt.result.failure && round_of(attempt) > rounds_for(JitWarmup::hot, attempt.program))
      brief_warmup_ = JitWarmup::sustained;
    return attempt.result;
  }

  void record(const Script& script, const std::optional<Failure>& /*failure*/,
              Trace& trace) override {
    trace_failure(script, trace);
  }

  std::string calls(const Script& script, const Failure& failure) override {
    Trace trace;
    const std::optional<LuaForm> form = trace_failure(script, trace);
    return form ? lua_calls(plan_, trace, failure, *form) : "";
  }

  void search(Worker& worker) override {
    using Clock = std::chrono::steady_clock;
    // A search runs in a child process, which must not use the server of `runner_`.
    ScriptRunner runner(interpreter_, plan_);
    BatchSource batches(worker, runner, interpreter_.features, emphasis_);
    double speed = 200'000;  // units of work in a second: a guess, until batches have been timed
    for (bool is_first = true; worker.going(); is_first = false) {
      // Starting a process should be a small part of a batch.
      const double start = interpreter_.start_seconds;
      const double seconds = is_first || runner.batch_runner.uses_server()
                                 ? 0.25
                                 : std::clamp(8 * start, 0.25, 2 + 2 * start);
      std::vector<Candidate> batch = batches.next(seconds, speed);
      double work = 0;
      for (const Candidate& candidate : batch) work += static_cast<double>(cost_of(candidate));
      const Clock::time_point began = Clock::now();
      process::Outcome outcome = run_batch(batch, runner, worker, is_first);
      const Seconds taken = Clock::now() - began;
      if (!outcome.death && !is_first)
        speed = std::clamp(work / taken.count(), speed / 2, speed * 8);
      // If the batch did not compile, halve it until the script that is to blame stands alone.
      while (outcome.death && !outcome.transcript.started && batch.size() > 1) {
        batches.put_back(std::span(batch).subspan(batch.size() / 2));
        batch.erase(batch.begin() + std::ssize(batch) / 2, batch.end());
        outcome = run_batch(batch, runner, worker, true);
      }
      batches.put_back(std::span(batch).subspan(report_batch(batch, outcome, runner, worker)));
    }
  }

 private:
  Script fitted(Script script) const {
    fit_literals(script, interpreter_.features);
    return script;
  }

  static std::int64_t round_of(const Attempt& attempt) {
    return attempt.rounds[attempt.judged].number;
  }

  // Runs the script with the JIT stressed and without, since a script does not say which its
  // failure needs. Each way makes calls that the other does not.
  Attempt run_both_ways(const Script& script, RunMode mode) {
    Attempt first = runner_.run(script, emphasis_.jit, mode);
    if (first.result.failure || !runner_.can_stress_jit(script)) return first;
    return runner_.run(script, !emphasis_.jit, mode);
  }

  // Records the script's calls. If it fails, returns the form that a reproducer needs to fail too.
  std::optional<LuaForm> trace_failure(const Script& given, Trace& trace) {
    constexpr std::int64_t hot_rounds = 200;
    const Script script = fitted(given);
    Attempt attempt = run_both_ways(script, {JitWarmup::sustained, TimeLimit::full, true});
    runner_.judge(script, attempt, &trace);
    if (!attempt.result.failure) return std::nullopt;
    // If the process died after the first round, the round is unknown, so assume the last.
    const bool died_later = attempt.death && attempt.result.failure->position.tick == 0;
    const std::int64_t round =
        died_later ? rounds_for(JitWarmup::sustained, attempt.program) : round_of(attempt);
    return LuaForm{.rounds = round == 1 ? 1 : std::max(2 * round, hot_rounds),
                   .hot_stores = attempt.program.options.stresses_jit};
  }

  static process::Outcome run_batch(const std::vector<Candidate>& batch, ScriptRunner& runner,
                                    const Worker& worker, bool new_process) {
    process::Batch whole{"", batch.size()};
    std::int64_t most_work = 0;
    for (const Candidate& candidate : batch) {
      const std::int64_t rounds = rounds_for(candidate.warmup, candidate.program);
      whole.scripts += candidate.program.source(rounds);
      most_work = std::max(most_work, rounds * candidate.program.questions.work());
    }
    process::Limits limits = runner.batch_runner.limits_for(most_work, TimeLimit::brief);
    limits.keep_waiting = [&worker] { return worker.going(); };
    return runner.batch_runner.run(whole, limits, new_process);
  }

  // Judges the scripts that ran, and reports each to the worker. Returns how many there were.
  static std::size_t report_batch(std::vector<Candidate>& batch, process::Outcome& outcome,
                                  ScriptRunner& runner, Worker& worker) {
    process::Transcript& transcript = outcome.transcript;
    // Any script may have caused a death after the last one, as while the Lua state is closed.
    const bool unexplained = outcome.death && transcript.ended.size() >= batch.size();
    const std::size_t count =
        std::min(transcript.ended.size() + (outcome.death ? 1 : 0), batch.size());
    std::uint64_t* enumerated = worker.setup().enumerated;
    std::vector<std::pair<const Candidate*, Result>> suspects;
    std::vector<std::pair<const Candidate*, Result>> passed;
    for (std::size_t index = 0; index < count; ++index) {
      Candidate& candidate = batch[index];
      const bool ended = index < transcript.ended.size();
      Attempt attempt{std::move(candidate.program),
                      std::move(ended ? transcript.ended[index] : transcript.unfinished),
                      ended ? std::nullopt : outcome.death};
      runner.judge(*candidate.script, attempt);
      if (candidate.is_enumerated) ++*enumerated;
      (attempt.result.failure || unexplained ? suspects : passed)
          .emplace_back(&candidate, std::move(attempt.result));
    }
    // The shortest goes first: it is the likeliest to fail again on its own.
    std::stable_sort(suspects.begin(), suspects.end(), [](const auto& left, const auto& right) {
      return left.first->script->operations.size() < right.first->script->operations.size();
    });
    for (auto& [candidate, result] : suspects) {
      if (!worker.going()) break;
      // Run it alone to find the failing call, so that it gets the identity that a replay gives it,
      // and a known failure is recognised.
      const bool died = unexplained || (outcome.death && candidate == &batch[count - 1]);
      if (died || has_several_suspects(result)) {
        // A hang or a blow-up counts only if it recurs, since earlier scripts may have caused it.
        const bool is_in_doubt = died && outcome.death->rule != Rule::crash;
        if (result.failure && died) result.failure->log = transcript.log;
        Result alone = runner
                           .run(*candidate->script, candidate->stresses_jit,
                                {candidate->warmup, TimeLimit::brief, unexplained})
                           .result;
        if (alone.failure || is_in_doubt) result = std::move(alone);
      }
      worker.ran(*candidate->script, result);
    }
    // These come last, so that they cannot use up --runs before a failure is counted.
    for (const auto& [candidate, result] : passed) {
      if (worker.going()) worker.ran(*candidate->script, result);
    }
    return count;
  }

  Interpreter interpreter_;
  Plan plan_;
  ScriptRunner runner_;
  Emphasis emphasis_;
  // Minimising makes hundreds of brief runs. They get the long loop only after a failure needs it.
  JitWarmup brief_warmup_ = JitWarmup::hot;
};

}  // namespace
}  // namespace tablefuzz::lua

namespace tablefuzz {

std::unique_ptr<Backend> make_lua_backend(const std::string& command, const Choices& choices,
                                          bool stress_jit) {
  return std::make_unique<lua::LuaBackend>(command, choices, stress_jit);
}

bool lua_program_fails(const std::string& command, const std::string& program) {
  return !lua::runs_to_its_end(command, program);
}

}  // namespace tablefuzz
