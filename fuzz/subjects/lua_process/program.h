// A script as Lua that makes its calls and prints their answers, through runtime.lua.
#pragma once

#include <string>
#include <vector>

#include "tablefuzz/check/plan.h"
#include "tablefuzz/reproduce/lua/speller.h"

namespace tablefuzz::lua {

// For a set or a map of keys as Lua tells them apart, where 1 is 1.0 and 0.0 is -0.0.
struct KeyHash {
  std::size_t operator()(Datum key) const { return fingerprint(key); }
};
struct SameKey {
  bool operator()(Datum left, Datum right) const {
    return is_number(left) && is_number(right) ? magnitude(left) == magnitude(right)
                                               : left == right;
  }
};

// What one group of a program's answers is about.
struct Question {
  enum class Kind : std::uint8_t {
    call,
    protected_call,  // its answers open with whether it returned
    // For a comparison with the model: every entry that a traversal meets; then the values of
    // `keys` of Program::keys, and of all in `ranges`.
    entries,
    lookups,
  };
  Kind kind;
  std::size_t step;
  int table;
  Verb verb = Verb::get;
  std::size_t keys = 0;
  std::vector<KeyRange> ranges = {};
};

struct ProgramOptions {
  // A JIT may compile all of the program, and special numbers go through a store that it has
  // compiled.
  bool stresses_jit = false;
  // Print each answer at once, and show that loops go on, so that a crash or a hang can be placed.
  bool traced = false;
  // How many times the limit for a hang a run may take while it makes progress. 0 is no limit.
  double most_waits = 0;
  // Compare after every change, to find the one that is to blame.
  bool compares_always = false;
};

// Its strings are those of the script, which must outlive it.
struct Program {
  Program(const Script& script, const Plan& plan, const Dialect& dialect,
          ProgramOptions options = {});

  // One line of a batch, which runs the script `rounds` times over in a loop.
  std::string source(std::int64_t rounds) const;

  std::vector<Question> questions;  // of one round, in order
  std::vector<Datum> keys;          // each that the script sets, once
  std::vector<Datum> objects;
  std::int64_t work = 0;  // about how many calls and answers a round has
  std::int64_t most_entries = 0;
  std::string helpers;
  std::string body;
  bool traced;
  bool stresses_jit;
};

// A chunk of one line, from the sources of some programs.
std::string batch_of(std::string_view sources);

}  // namespace tablefuzz::lua
