// Cuts a corpus down to inputs that cover all that it covers.
#pragma once

#include "tablefuzz/sandbox/backend.h"

namespace tablefuzz {

// The indexes of some inputs that have every feature between them, and of which none can go.
// Where inputs add as much as each other, the earlier is taken.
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

// Writes under `out`, and changes no input. With `edges_only`, table states and counts keep none.
Merged merge(Backend& backend, const std::vector<std::filesystem::path>& files,
             const std::filesystem::path& out, bool edges_only);

}  // namespace tablefuzz
