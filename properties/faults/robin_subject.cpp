#include "robin_map.h"
#include "tablefuzz/map.h"

std::unique_ptr<tablefuzz::Subject> tablefuzz::make_subject() {
  return TABLEFUZZ_MAP(faults::RobinMap);
}
