#include "chained_map.h"
#include "map_differential.h"

namespace baseline {

std::unique_ptr<Differential> make_differential(Hashing hashing, bool strings) {
  return make_map_differential<faults::ChainedMap>(hashing, strings);
}

}  // namespace baseline
