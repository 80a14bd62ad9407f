// Scripts of thousands of single operations, on a set of keys that drifts. They reach histories
// that no short script does. They are too long to be worth mutating, so they run between the other
// scripts of a search, and join no corpus.
#pragma once

#include "tablefuzz/search/generator_options.h"

namespace tablefuzz {

class LongScripts {
 public:
  LongScripts(GeneratorOptions options, std::uint64_t seed);

  // Tells it of another script that the search has run. Long scripts get a quarter as much work as
  // those.
  void keep_up_with(const Script& other);
  // The next long script if enough other work has been done, and otherwise null. The script is
  // valid until the next call.
  Script* next();

 private:
  GeneratorOptions options_;
  std::uint64_t seed_;
  std::int64_t credit_;
  Script script_;
};

}  // namespace tablefuzz
