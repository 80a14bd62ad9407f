// The manual's cache keeps to its own policy, and to no other.
#include "../../docs/examples/lru_cache.h"
#include "subject_support.h"
#include "tablefuzz/adapter.h"

namespace cache_example {
#include "../../docs/examples/lru_cache_adapter.cpp"  // NOLINT(bugprone-suspicious-include)
}

namespace tablefuzz {
namespace {

TEST(CacheExample, PassesAsLruAndAsAnyButNotAsFifo) {
  const std::unique_ptr<Subject> subject = adapter_subject<cache_example::Adapter>("cache");
  expect_random_scripts_pass(*subject, {.evicts = Eviction::lru});
  expect_random_scripts_pass(*subject, {.evicts = Eviction::any});
  EXPECT_EQ(verdict_on(*subject, "fill 1 8\nget 1\nset 9 9", {.evicts = Eviction::fifo}),
            "get: phantom");
}

}  // namespace
}  // namespace tablefuzz
