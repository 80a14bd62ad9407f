// Self-checking Lua programs, which run scripts and print how they went.
#pragma once

#include <optional>
#include <string>

#include "heat.h"
#include "tablefuzz/check/plan.h"
#include "tablefuzz/script/script.h"

namespace tablefuzz::lua_programs {

struct Manner {
  Heat heat = Heat::once;
  // Print each position, so that a crash or a hang can be placed.
  bool traced = false;
  // As in RunOptions.
  std::optional<std::uint64_t> stop_tick;
};

class Program {
 public:
  // With no script added, it only says which Lua runs it.
  Program(const Plan& plan, bool stress_jit);

  // Returns how many operations one run of it checks.
  std::uint64_t add(const Script& script, const Manner& manner);

  const std::string& source() const { return source_; }

 private:
  const Plan& plan_;
  bool stress_jit_;
  std::string source_;
};

}  // namespace tablefuzz::lua_programs
