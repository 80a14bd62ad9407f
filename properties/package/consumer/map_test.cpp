#include <tablefuzz/gtest.h>

#define SMALL_MAP_TYPO
#include "small_map.h"

TABLEFUZZ_TEST_MAP(SmallMap, small::Map, .regressions = "regressions", .cases = 20,
                   .strict = small::has_fault("unaccepted"),
                   .habits = {"does-not-compile=contains", "not-exception-safe"});
