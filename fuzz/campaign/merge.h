// `tablefuzz merge`: chooses a small part of a corpus that covers all that the whole covers.
#pragma once

#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz {

// Given the features of each input, returns the indexes of inputs that together have every feature,
// and that each have one which the others lack. Of two that add as much, the earlier is taken.
std::vector<std::size_t> choose_cover(const std::vector<std::vector<std::uint32_t>>& features);

struct Merged {
  std::filesystem::path corpus;   // a new folder each time
  std::filesystem::path failing;  // copies of the inputs that fail
  std::size_t inputs = 0;
  std::size_t kept = 0;
  std::size_t kept_bytes = 0;
  std::size_t features = 0;
  std::vector<std::pair<std::filesystem::path, Failure>> failures;
  std::vector<std::string> unreadable;  // a message for each
};

// Writes under `out`, and changes no input. With `edges_only`, an input is kept only for a new
// edge, and not for a new table state or count.
Merged merge(Backend& backend, const std::vector<std::filesystem::path>& files,
             const std::filesystem::path& out, bool edges_only);

}  // namespace tablefuzz
