// What the command does with plain Lua, for which it needs no subject's program.
#pragma once

#include "options.h"

namespace tablefuzz::cli {

// `show --as lua`.
int show_as_lua(const Options& options);

}  // namespace tablefuzz::cli
