// Fixed scripts that a search runs first, so that even a slow interpreter is given every kind of
// key and every call within seconds.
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
