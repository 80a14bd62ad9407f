#include "tablefuzz/subjects/lua_process/backend.h"

#include <fmt/core.h>

#include <algorithm>

#include "tablefuzz/reproduce/lua/printer.h"
#include "tablefuzz/subjects/lua_process/batches.h"

namespace tablefuzz::lua {
namespace {

class LuaBackend final : public Backend {
 public:
  LuaBackend(const std::string& command, const Choices& choices, bool stress_jit)
      : command_(command),
        plan_(plan_for(command_.line, command_.features, choices)),
        judge_(command_, plan_),
        emphasis_{.jit = stress_jit, .memory = choices.cost} {}

  const Plan& plan() const override { return plan_; }

  // Always hot, since a script does not say whether it needs to be.
  Result judge(const Script& given, TimeLimit time_limit) override {
    // A process that is kept remembers earlier scripts, so it is worth it only after a slow start.
    constexpr double quick_start = 0.03;
    const Script script = fitted(given);
    const bool is_full = time_limit == TimeLimit::full;
    const Attempt attempt =
        examine_both_ways(script, is_full ? JitWarmup::sustained : brief_warmup_, time_limit,
                          is_full || command_.start_seconds < quick_start);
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
    // This is a child process, which must leave its parent's interpreter alone.
    Judge judge(command_, plan_);
    Batches batches(worker, judge, command_.features, emphasis_);
    double speed = 200'000;  // units of work in a second: a guess, until batches have been timed
    for (bool is_first = true; worker.going(); is_first = false) {
      // Starting a process should be a small part of a batch.
      const double start = command_.start_seconds;
      const double seconds = is_first || judge.runner.keeps_a_process()
                                 ? 0.25
                                 : std::clamp(8 * start, 0.25, 2 + 2 * start);
      std::vector<Candidate> batch = batches.next(seconds, speed);
      double work = 0;
      for (const Candidate& candidate : batch) work += static_cast<double>(cost_of(candidate));
      const Clock::time_point began = Clock::now();
      Outcome outcome = run_batch(batch, judge, worker, is_first);
      const Seconds taken = Clock::now() - began;
      if (!outcome.death && !is_first)
        speed = std::clamp(work / taken.count(), speed / 2, speed * 8);
      // Any of them may be one that this Lua cannot compile.
      while (outcome.death && !outcome.started && batch.size() > 1) {
        batches.put_back(std::span(batch).subspan(batch.size() / 2));
        batch.erase(batch.begin() + std::ssize(batch) / 2, batch.end());
        outcome = run_batch(batch, judge, worker, true);
      }
      batches.put_back(std::span(batch).subspan(count_batch(batch, outcome, judge, worker)));
    }
  }

 private:
  Script fitted(Script script) const {
    fit_literals(script, command_.features);
    return script;
  }

  static std::int64_t round_of(const Attempt& attempt) {
    return attempt.rounds[attempt.judged].number;
  }

  // With the JIT stressed and without, since a script does not say which it needs. Each way makes
  // calls that the other does not.
  Attempt examine_both_ways(const Script& script, JitWarmup warmup, TimeLimit time_limit,
                            bool anew) {
    Attempt first = judge_.examine(script, emphasis_.jit, warmup, time_limit, anew);
    if (first.result.failure || !judge_.can_stress_jit(script)) return first;
    return judge_.examine(script, !emphasis_.jit, warmup, time_limit, anew);
  }

  // Returns the form in which the calls fail, if they do.
  std::optional<LuaForm> trace_failure(const Script& given, Trace& trace) {
    constexpr std::int64_t hot_rounds = 200;
    const Script script = fitted(given);
    Attempt attempt = examine_both_ways(script, JitWarmup::sustained, TimeLimit::full, true);
    judge_.check(script, attempt, &trace);
    if (!attempt.result.failure) return std::nullopt;
    // A death after the first round is in some later one.
    const bool died_later = attempt.death && attempt.result.failure->position.tick == 0;
    const std::int64_t round =
        died_later ? rounds_for(JitWarmup::sustained, attempt.program) : round_of(attempt);
    return LuaForm{.rounds = round == 1 ? 1 : std::max(2 * round, hot_rounds),
                   .hot_stores = attempt.program.stresses_jit};
  }

  static Outcome run_batch(const std::vector<Candidate>& batch, Judge& judge, const Worker& worker,
                           bool anew) {
    Batch whole{"", batch.size()};
    std::int64_t most_work = 0;
    for (const Candidate& candidate : batch) {
      const std::int64_t rounds = rounds_for(candidate.warmup, candidate.program);
      whole.sources += candidate.program.source(rounds);
      most_work = std::max(most_work, rounds * candidate.program.work);
    }
    Watch watch = judge.watch_for(most_work, TimeLimit::brief);
    watch.carry_on = [&worker] { return worker.going(); };
    return judge.runner.run(whole, watch, anew);
  }

  // Returns how many of the scripts it has counted.
  static std::size_t count_batch(std::vector<Candidate>& batch, Outcome& outcome, Judge& judge,
                                 Worker& worker) {
    // A death after the last script, as while the state is closed, could be the work of any.
    const bool unexplained = outcome.death && outcome.ended.size() >= batch.size();
    const std::size_t count =
        std::min(outcome.ended.size() + (outcome.death ? 1 : 0), batch.size());
    std::uint64_t* enumerated = worker.setup().enumerated;
    std::vector<std::pair<const Candidate*, Result>> suspects;
    std::vector<std::pair<const Candidate*, Result>> passed;
    for (std::size_t index = 0; index < count; ++index) {
      Candidate& candidate = batch[index];
      const bool ended = index < outcome.ended.size();
      Attempt attempt{std::move(candidate.program),
                      std::move(ended ? outcome.ended[index] : outcome.unfinished),
                      ended ? std::nullopt : outcome.death};
      judge.check(*candidate.script, attempt);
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
      // For the identity that `judge` would give it, so that known failures fold.
      const bool died = unexplained || (outcome.death && candidate == &batch[count - 1]);
      if (died || Judge::has_several_suspects(result)) {
        // Time and memory may have gone on the scripts before it.
        const bool is_in_doubt = died && outcome.death->rule != Rule::crash;
        if (result.failure && died) result.failure->log = outcome.log;
        Result alone = judge
                           .examine(*candidate->script, candidate->stresses_jit, candidate->warmup,
                                    TimeLimit::brief, unexplained)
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

  Command command_;
  Plan plan_;
  Judge judge_;
  Emphasis emphasis_;
  // Minimising makes hundreds of brief runs, so they are sustained only once a failure needs it.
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
  return !lua::runs_quietly(command, program);
}

}  // namespace tablefuzz
