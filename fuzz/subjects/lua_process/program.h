// Writes a script as Lua that makes its calls and prints their answers through runtime.lua.
//
// The program is written before any answer is known. Where the checker's next call depends on an
// answer, as on a table's length or on where a cursor stands, the program tests that as it runs.
#pragma once

#include <string>
#include <vector>

#include "tablefuzz/reproduce/lua/speller.h"
#include "tablefuzz/subjects/process/questions.h"

namespace tablefuzz::lua {

struct ProgramOptions {
  // Let a JIT compile even the code that prints answers, and use Dialect::hot_stores.
  bool stresses_jit = false;
  // Print each answer at once, and a heartbeat in each loop, to show in which call a process dies.
  bool traced = false;
  // Compare the table with the model after every change, to find the change that is to blame.
  bool compares_always = false;
};

// It refers to the script's strings, so the script must outlive it.
struct Program {
  Program(const Script& script, const Plan& plan, const Dialect& dialect, ProgramOptions chosen);

  // Lua, with no line break, that runs the script `rounds` times in a loop.
  std::string source(std::int64_t rounds) const;

  ProgramOptions options;
  process::Questions questions;  // of one round
  std::vector<Datum> objects;    // what objects[1], objects[2] and so on stand for
  std::string helpers;           // the declarations that `body` needs
  std::string body;              // one round
};

}  // namespace tablefuzz::lua
