// `--lua COMMAND`: any Lua interpreter as a subject, through programs that print their answers.
#pragma once

#include <memory>
#include <string>

#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz {

// `command` is a line for the shell, to which the name of a Lua file is added as the last argument.
// With `stress_jit`, much of a search goes to hot loops and to stores that a JIT has compiled.
// Throws std::runtime_error if it cannot run a trivial program.
std::unique_ptr<Backend> make_lua_backend(const std::string& command, const Choices& choices = {},
                                          bool stress_jit = false);

// Whether a program of plain Lua stops short of its end under `command`.
bool lua_program_fails(const std::string& command, const std::string& program);

}  // namespace tablefuzz
