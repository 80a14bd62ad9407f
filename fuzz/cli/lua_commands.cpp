#include "lua_commands.h"

#include <fmt/core.h>

#include "commands.h"
#include "console.h"
#include "tablefuzz/lua_programs/backend.h"
#include "tablefuzz/lua_programs/reproducer.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz::cli {

int show_as_lua(const Options& options) {
  fmt::print("{}", lua_reproducer(load_script(options.paths.front()), options.stress_jit));
  return exit_passed;
}

int run_with_interpreter(const Options& options) {
  if (options.command == Command::show) {
    throw std::runtime_error("an interpreter has no reproducer in C++: use --as lua");
  }
  const std::unique_ptr<Backend> backend =
      make_lua_backend(options.subject.lua, options.choices, options.stress_jit);
  if (options.choices.cost ||
      options.choices.exceptions.value_or(Exceptions::none) != Exceptions::none) {
    Console(options).note("--cost and --exceptions have no effect with --lua; the C API has both");
  }
  CrashTriage triage;
  return run_command(options, *backend, triage);
}

}  // namespace tablefuzz::cli
