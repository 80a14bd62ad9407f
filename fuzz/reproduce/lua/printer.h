// Prints a reproducer in plain Lua: a program that raises an error on the Lua that failed, and ends
// quietly on a correct one.
//
// The calls come from a Trace of the checker's run, and speller.h writes each of them. The printer
// adds an assertion of the trace's Expectation. Without a failing run, the trace and the expected
// answers come from running the checker on its model alone (check/lua/model_run.h).
#pragma once

#include <functional>
#include <string>

#include "tablefuzz/check/plan.h"
#include "tablefuzz/check/trace.h"
#include "tablefuzz/script/script.h"

namespace tablefuzz {

// Ways to write the same calls. Some failures show in only one of them.
struct LuaForm {
  std::int64_t rounds = 1;         // how often a loop repeats the calls, for a JIT to compile
  bool exact = false;              // every check tells an integer from a float
  bool long_constructors = false;  // written out in full, however many fields they have
  bool hot_stores = false;         // as in Dialect
};

// The trace's calls as lines of Lua. The last call's result is asserted, unless the failure was
// that it did not return.
std::string lua_calls(const Plan& plan, const Trace& trace, const Failure& failure,
                      const LuaForm& form = {});

using LuaProgramFails = std::function<bool(const std::string& program)>;

struct LuaReproducer {
  std::string program;
  bool passes = false;  // the program does not fail, although the script does
};

// Tries each LuaForm, the simplest first, and returns the first program that `fails`. If `fails` is
// empty, it returns the simplest. `record` runs the script and fills in the trace. With
// `hot_stores`, the forms with LuaForm::hot_stores are tried first.
LuaReproducer lua_reproducer(const Plan& plan, const Failure& failure,
                             const std::function<void(Trace&)>& record,
                             const LuaProgramFails& fails, bool hot_stores);

// A reproducer for when there is no subject to run the script on. It asserts the answers that the
// manual fixes, in a hot loop. If a saved finding's `identity` is given, it keeps only the
// assertions that could show that finding. Its opening comment names what plain Lua cannot express.
// A script that stores a special number is written twice, plainly and with LuaForm::hot_stores.
// With `hot_stores`, only the second is written.
std::string lua_without_subject(const Script& script, bool hot_stores = false,
                                std::string_view identity = "");

}  // namespace tablefuzz
