// Puts what a program printed before the checker, as if a table were giving those answers now.
#pragma once

#include "tablefuzz/check/run.h"
#include "tablefuzz/subjects/lua_process/program.h"
#include "tablefuzz/subjects/lua_process/transcript.h"

namespace tablefuzz::lua {

struct Playback {
  const Script& script;
  const Plan& plan;
  const Features& features;
  const Program& program;

  // `death` is how the process ended, if it did so in this round.
  Result judge(const Round& round, const std::optional<Violation>& death, Trace* trace) const;
};

}  // namespace tablefuzz::lua
