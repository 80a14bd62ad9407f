// This file alone is compiled with -fno-exceptions and -fno-rtti.
#include "flat_map.h"
#include "tablefuzz/map.h"

std::unique_ptr<tablefuzz::Subject> tablefuzz::make_subject() {
  return TABLEFUZZ_MAP_OF(faulty::Flat, Elements::copy_only);
}
