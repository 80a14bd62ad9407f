// `--lua COMMAND`: any Lua interpreter as a subject, through self-checking programs.
#pragma once

#include <memory>
#include <string>

#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz {

// `command` is a line for the shell, to which the name of a Lua file is added as the last argument.
// With `stress_jit`, a JIT compiles the checks too, and a compiled store must refuse a NaN key.
// Throws std::runtime_error if it cannot run a trivial program.
std::unique_ptr<Backend> make_lua_backend(const std::string& command, const Choices& choices = {},
                                          bool stress_jit = false);

}  // namespace tablefuzz
