// The manual's table with less is tested through its insert and its get alone.
#include <search.h>

#include <list>

#include "subject_support.h"
#include "tablefuzz/adapter.h"

namespace hsearch_example {
#include "../../docs/examples/hsearch_adapter.cpp"  // NOLINT(bugprone-suspicious-include)

// It claims one slot more than it has.
struct Overstating : Adapter {
  static std::size_t max_size() { return Adapter::max_size() + 1; }
};
}  // namespace hsearch_example

namespace tablefuzz {
namespace {

TEST(HsearchExample, PassesUpToItsMaxSizeAndIsHeldToThat) {
  const std::unique_ptr<Subject> subject = adapter_subject<hsearch_example::Adapter>("hsearch");
  EXPECT_EQ(verbs_served(*subject), "get insert");
  expect_random_scripts_pass(*subject);
  EXPECT_EQ(verdict_on(*subject, "fill 1 2000"), "passed");
  EXPECT_EQ(verdict_on(*adapter_subject<hsearch_example::Overstating>("hsearch"), "fill 1 2000"),
            "error: refusal");
}

}  // namespace
}  // namespace tablefuzz
