// `show --as lua`, which prints a script as a program in plain Lua.
#pragma once

#include "tablefuzz/cli/options.h"
#include "tablefuzz/findings/replayer.h"
#include "tablefuzz/reproduce/lua/printer.h"

namespace tablefuzz::cli {

// `replayer` is null if no subject was given. `fails` runs a program on the subject, and is empty
// unless the subject is an interpreter. Returns the exit status.
int show_as_lua(const Options& options, Replayer* replayer, const LuaProgramFails& fails = {});

}  // namespace tablefuzz::cli
