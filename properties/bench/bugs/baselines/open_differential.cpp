#include "map_differential.h"
#include "open_map.h"

namespace baseline {

std::unique_ptr<Differential> make_differential(Hashing hashing, bool strings) {
  return make_map_differential<faults::OpenMap>(hashing, strings);
}

}  // namespace baseline
