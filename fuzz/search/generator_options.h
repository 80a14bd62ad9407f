// This folder makes scripts and makes them smaller. It knows nothing of subjects or of checking:
// GeneratorOptions, below, is all that it is told of the table under test.
//
// generate/ has the sources of scripts. Mutator writes random ones and edits them for libFuzzer,
// Enumerator lists every short one, and LongScripts and slow_scripts reach states that short
// scripts cannot. shrink/ cuts a failing script down, asking its caller whether each candidate
// still fails. Both read the verb table, so a new verb is generated and shrunk with no change here.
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
  // The kinds of elements, the cheapest to run first. The first two get the most scripts.
  std::vector<Elements> elements{Elements::plain};
  bool repeated_keys = false;
  int ways_to_set = 1;
  std::vector<std::string> own_operations = {};  // the names that `call` takes

  // The most keys or rounds in one bulk operation.
  std::int64_t most_bulk = 300'000;
};

}  // namespace tablefuzz
