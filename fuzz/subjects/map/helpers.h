// The types and functions that a map's reproducer may declare, each after those that it uses.
#pragma once

#include "tablefuzz/subjects/map/instantiation.h"
#include "tablefuzz/subjects/map/text_tools.h"

namespace tablefuzz::detail {

// TestHash, TestEqual and TestAllocator, in a few lines each, for keys that are integers. If
// `salted`, the first two have the state of the real ones.
std::vector<Helper> short_helpers(const CppNeeds& needs, bool salted);

struct RealParts {
  bool std_hash;      // the keys need a std::hash
  bool foreign_salt;  // default-constructed functors get it
  bool refuses_null;  // deallocate(nullptr) fails
};

// The real elements, functors and allocator, and small stand-ins for what they call of the harness.
std::vector<Helper> real_helpers(const MapInstantiation& map, const CppNeeds& needs,
                                 RealParts parts);

}  // namespace tablefuzz::detail
