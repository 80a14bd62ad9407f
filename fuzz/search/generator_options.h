// What scripts may be made of, for one subject.
#pragma once

#include <cstdint>
#include <vector>

#include "tablefuzz/script/script.h"

namespace tablefuzz {

struct GeneratorOptions {
  VerbSet verbs;
  Style styles = 0;
  bool lua_values = false;  // otherwise integers alone
  bool objects = false;
  bool hashes = false;
  bool modulus = false;
  bool unequal_allocators = false;
  // The cheapest first. The first two get the most scripts.
  std::vector<Elements> elements{Elements::plain};
  bool repeated_keys = false;
  int ways_to_set = 1;

  // The most keys or rounds in one bulk operation.
  std::int64_t most_bulk = 300'000;
};

}  // namespace tablefuzz
