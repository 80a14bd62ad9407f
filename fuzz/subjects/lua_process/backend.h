// `--lua COMMAND`: tests the tables of any Lua interpreter, in whatever language it is written.
//
// probe.lua first finds what the interpreter has, and capabilities.h makes the Plan from that. Each
// script is then written as a Lua program that prints the answer to every call (program.h). The
// interpreter runs it after runtime.lua, and interpreter.h decodes the output. The code in
// subjects/process runs the process and gives the answers to the checker. script_runner.h does all
// this for one script, and a search does it for the batches that batches.h draws.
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

// Whether a program of plain Lua fails to reach its end when `command` runs it.
bool lua_program_fails(const std::string& command, const std::string& program);

}  // namespace tablefuzz
