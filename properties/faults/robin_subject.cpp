#include "robin_map.h"
#include "tablefuzz/map.h"

std::unique_ptr<tablefuzz::Subject> tablefuzz::make_subject() {
  return TABLEFUZZ_MAP_OF(faults::RobinMap, Elements::plain, Elements::strings, Elements::large,
                          Elements::throwing_move);
}
