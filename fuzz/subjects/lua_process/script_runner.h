// Runs one script on an interpreter, and runs it again in other ways if that is needed to tell
// which call failed.
#pragma once

#include "tablefuzz/subjects/lua_process/interpreter.h"
#include "tablefuzz/subjects/lua_process/program.h"

namespace tablefuzz::lua {

// How often a script is repeated, for an interpreter that behaves differently once code is hot.
enum class JitWarmup : std::uint8_t {
  once,
  hot,        // up to 200 rounds: enough for a tracing JIT to compile a loop and its side exits
  sustained,  // up to 10,000 rounds, for a JIT that waits for thousands of calls
};
// A program with much work gets fewer rounds.
std::int64_t rounds_for(JitWarmup warmup, const Program& program);

struct RunMode {
  JitWarmup warmup;
  TimeLimit time_limit;
  bool new_process;  // as for BatchRunner::run
};

// One run of a program, and the checker's verdict on it.
struct Attempt {
  Program program;
  process::Rounds rounds = {};
  std::optional<Violation> death = {};  // of the process, during the last of the rounds
  Result result = {};
  std::size_t judged = 0;  // the index of the round that `result` is about
};

// Whether a failure was seen only after several changes, any of which may be to blame.
bool has_several_suspects(const Result& result);

class ScriptRunner {
 public:
  ScriptRunner(const Interpreter& interpreter, const Plan& plan)
      : batch_runner(interpreter), interpreter_(interpreter), plan_(plan) {}

  // For these two, the script must have been through fit_literals, and must outlive the result.
  Program write(const Script& script, ProgramOptions options) const;
  Attempt run(const Script& script, bool stresses_jit, RunMode mode);

  // Gives each round's answers to the checker until one fails, and sets `result` and `judged`.
  void judge(const Script& script, Attempt& attempt, Trace* trace = nullptr) const;
  // Whether ProgramOptions::stresses_jit makes any difference to a run of the script.
  bool can_stress_jit(const Script& script) const;

  process::BatchRunner batch_runner;

 private:
  // A run that keeps making progress is abandoned after `most_hang_limits` times the limit for a
  // hang, unless that is 0.
  Attempt run_once(const Script& script, ProgramOptions options, RunMode mode,
                   double most_hang_limits = 0);

  const Interpreter& interpreter_;
  const Plan& plan_;
};

}  // namespace tablefuzz::lua
