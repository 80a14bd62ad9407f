// Runs one script on an interpreter, as often as it takes to say what failed and where.
#pragma once

#include "tablefuzz/subjects/lua_process/playback.h"
#include "tablefuzz/subjects/lua_process/runner.h"

namespace tablefuzz::lua {

// How often a script is repeated, for an interpreter that behaves differently once code is hot.
enum class JitWarmup : std::uint8_t {
  once,
  hot,        // enough for a tracing JIT to compile a loop and its side exits
  sustained,  // also for one that waits for thousands of calls
};
std::int64_t rounds_for(JitWarmup warmup, const Program& program);

// One run of a program, and what the checker made of it.
struct Attempt {
  Program program;
  Rounds rounds = {};
  std::optional<Violation> death = {};  // in the last of them
  Result result = {};
  std::size_t judged = 0;  // the one that the result is of
};

class Judge {
 public:
  Judge(const Command& command, const Plan& plan);

  // The script must have been through fit_literals, and must outlive what is returned.
  Program write(const Script& script, ProgramOptions options = {}) const;
  Attempt examine(const Script& script, bool stresses_jit, JitWarmup warmup, TimeLimit time_limit,
                  bool anew);
  // Whether ProgramOptions::stresses_jit makes any difference to a run of the script.
  bool can_stress_jit(const Script& script) const;
  // Fills in its result.
  void check(const Script& script, Attempt& attempt, Trace* trace = nullptr) const;
  // Whether its failure was seen only after several changes, any of which may be to blame.
  static bool has_several_suspects(const Result& result);

  Watch watch_for(std::int64_t work, TimeLimit time_limit) const;

  Runner runner;

 private:
  Attempt attempt(const Script& script, ProgramOptions options, JitWarmup warmup,
                  TimeLimit time_limit, bool anew);

  const Command& command_;
  const Plan& plan_;
};

}  // namespace tablefuzz::lua
