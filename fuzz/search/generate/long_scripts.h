// Scripts of thousands of single operations, on a set of keys that drifts. They reach histories
// that no short script does. They are too long to be worth mutating, so they run between the other
// scripts of a search, and join no corpus.
#pragma once

#include "tablefuzz/search/generator_options.h"

namespace tablefuzz {

class LongScripts {
 public:
  LongScripts(GeneratorOptions options, std::uint64_t seed);

  // Long scripts have a share of a search's work. This tells them of the rest.
  void keep_up_with(const Script& other);
  // Null unless one is due. It lasts until the next call.
  Script* next();

 private:
  GeneratorOptions options_;
  std::uint64_t seed_;
  std::int64_t credit_;
  Script script_;
};

}  // namespace tablefuzz
