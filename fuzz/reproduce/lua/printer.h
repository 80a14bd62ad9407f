// A trace as plain Lua, which raises an error where the run failed and otherwise ends quietly.
#pragma once

#include <functional>
#include <string>

#include "tablefuzz/check/plan.h"
#include "tablefuzz/check/trace.h"
#include "tablefuzz/script/script.h"

namespace tablefuzz {

struct LuaForm {
  std::int64_t rounds = 1;         // of a loop around it all, for a JIT to compile
  bool exact = false;              // every check tells an integer from a float
  bool long_constructors = false;  // written out in full, however many fields they have
  bool hot_stores = false;         // special numbers go through a store that a JIT has compiled
};

// The trace's calls, as lines. The last is checked, unless `failure` was that it did not return.
std::string lua_calls(const Plan& plan, const Trace& trace, const Failure& failure,
                      const LuaForm& form = {});

using LuaProgramFails = std::function<bool(const std::string& program)>;

struct LuaReproducer {
  std::string program;
  bool passes = false;  // where the script fails
};

// The simplest form of the calls that `fails`, or if that is empty the simplest of all. `record`
// runs the script. With `hot_stores`, the forms with LuaForm::hot_stores are tried first.
LuaReproducer lua_reproducer(const Plan& plan, const Failure& failure,
                             const std::function<void(Trace&)>& record,
                             const LuaProgramFails& fails, bool hot_stores);

// For when no failure is at hand: the answers that the manual fixes are checked, in a hot loop. The
// `identity` of a saved finding, if there is one, says which of them matter. The opening comment
// names what plain Lua cannot express. A script that stores a special number runs twice, the second
// time with LuaForm::hot_stores, or with `hot_stores` only that time.
std::string lua_without_subject(const Script& script, bool hot_stores = false,
                                std::string_view identity = "");

}  // namespace tablefuzz
