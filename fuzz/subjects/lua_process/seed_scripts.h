// The scripts that open a search through an interpreter, so that even a slow one meets every kind
// of key and every call in its first seconds.
#pragma once

#include <deque>

#include "tablefuzz/search/generator_options.h"

namespace tablefuzz::lua {

struct Seeds {
  std::deque<Script> small;
  std::deque<Script> stressed;  // to be run with ProgramOptions::stresses_jit
  std::deque<Script> hot;       // to be repeated in a loop
  std::deque<Script> large;
};

Seeds seed_scripts(const GeneratorOptions& options);

}  // namespace tablefuzz::lua
