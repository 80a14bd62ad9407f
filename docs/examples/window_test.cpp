// A RapidCheck property over aged tables, for docs/googletest.md.
#include <tablefuzz/gtest.h>

#include <rapidcheck/gtest.h>

#include "window_hooks.h"

using Window = my::window_map<int, int>;

TABLEFUZZ_TEST_MAP(WindowMap, Window, .cases = 10);

RC_GTEST_PROP(WindowMap, ErasingBelowAKeyLeavesNoLowerOne, (int key)) {
  static tablefuzz::Tester<Window> tester(TABLEFUZZ_MAP(Window));
  const tablefuzz::Script script = *tester.scripts();
  const auto outcome = tester.run(script);
  Window& map = outcome.table();

  map.erase_below(key);
  for (const auto& entry : map) RC_ASSERT(entry.first >= key);
}
