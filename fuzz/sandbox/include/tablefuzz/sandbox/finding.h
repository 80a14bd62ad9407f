// A failing script, cut down and confirmed.
#pragma once

#include <filesystem>

#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz {

// In how many of how many fresh processes a script failed in the same way.
struct Reproduction {
  int failures = 1;
  int tries = 1;
  bool steady() const { return failures == tries; }
};

struct Finding {
  Script script;
  Failure failure;
  Reproduction reproduction;
  std::size_t original_operations = 0;
  std::filesystem::path file;
  // The inputs that were given and have this failure.
  std::vector<std::filesystem::path> inputs;
  bool earlier = false;           // found by an earlier run in the same folder
  double seconds = 0;             // of search, until it was found
  std::vector<std::string> also;  // the other identities of its cause
};

// Runs the script again, a few times or, if it does not always fail, more.
Reproduction reproduce(Backend& backend, const Script& script, const Failure& failure);

// The script's failure, if it has one in any of a few tries.
std::optional<Failure> recheck(Backend& backend, const Script& script);

// Accepts only candidates whose failure has the identity of `failure`. A failure that will not come
// back is kept as it is. When interrupted, this returns the best so far.
Finding minimise(Backend& backend, const Script& script, const Failure& failure);

}  // namespace tablefuzz
