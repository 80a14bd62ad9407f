// `show --as lua`.
#pragma once

#include "tablefuzz/cli/options.h"
#include "tablefuzz/reproduce/lua/printer.h"
#include "tablefuzz/sandbox/replayer.h"

namespace tablefuzz::cli {

// `replayer` is null if no subject was given, and `fails` is empty unless that is an interpreter.
int show_as_lua(const Options& options, Replayer* replayer, const LuaProgramFails& fails = {});

}  // namespace tablefuzz::cli
