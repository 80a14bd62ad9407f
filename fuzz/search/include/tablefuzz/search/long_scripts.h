// Scripts of thousands of single operations, on a set of keys that drifts. They wear a table in
// ways that no short script does, and check the most operations in the least time. They are too
// long to be worth mutating, so they run between the other scripts of a search, and join no corpus.
#pragma once

#include "tablefuzz/search/generator_options.h"

namespace tablefuzz {

class LongScripts {
 public:
  LongScripts(GeneratorOptions allowed, std::uint64_t seed);

  // Long scripts have a share of a search's work. This tells them of the rest.
  void keep_up_with(const Script& other);
  // Null unless one is due. It lasts until the next call.
  Script* next();

 private:
  GeneratorOptions allowed_;
  std::uint64_t seed_;
  std::int64_t credit_;
  Script script_;
};

}  // namespace tablefuzz
