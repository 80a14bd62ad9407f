#include "lua_commands.h"

#include <fmt/core.h>

#include "tablefuzz/lua_programs/reproducer.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz::cli {

int show_as_lua(const Options& options) {
  fmt::print("{}", lua_reproducer(load_script(options.paths.front()), options.stress_jit));
  return exit_passed;
}

}  // namespace tablefuzz::cli
