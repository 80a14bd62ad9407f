// The scripts that a search through an interpreter runs. There is no coverage to guide it.
#pragma once

#include <vector>

#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/search/mutator.h"

namespace tablefuzz::lua_programs {

// The opening tour and then random scripts; under `check`, also every short sequence in turn.
class Batches {
 public:
  explicit Batches(Worker& worker);

  std::vector<Script> next(std::size_t scripts);
  // Only the first `scripts` of the last batch ran. The next goes on from there.
  void settle(std::size_t scripts);

 private:
  Worker& worker_;
  Mutator mutator_;
  std::uint64_t seed_;
  std::vector<Script> tour_;   // what is left of it
  std::uint64_t* enumerated_;  // null if this worker does not enumerate
  // The last batch began with this many of the tour, and then this many of the enumeration.
  std::size_t from_tour_ = 0;
  std::size_t from_enumeration_ = 0;
};

}  // namespace tablefuzz::lua_programs
