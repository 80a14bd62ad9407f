// The RapidCheck generator of scripts, and the call that runs one.
#include <cstdlib>
#include <sstream>

#include "tablefuzz/adapter.h"
#include "tablefuzz/gtest.h"
#include "window_hooks.h"

namespace tablefuzz {
namespace {

using IntWindow = my::window_map<int, int>;

TEST(Tester, GivesTheTableThatAScriptLeavesOrItsFailure) {
  Tester<IntWindow> tester(TABLEFUZZ_MAP(IntWindow));
  const auto first = tester.run(parse_text("fill 1 9\ncall erase-below 3 0"));
  const auto second = tester.run(parse_text("set 5 6\nb: move"));
  EXPECT_FALSE(first.failure());
  EXPECT_EQ(first.table().size(), 7U);
  EXPECT_EQ(first.table().dead_slots(), 2U);
  EXPECT_EQ(second.table().size(), 0U);

  const WindowBug planted(1);
  const auto failed =
      Tester<IntWindow>(TABLEFUZZ_MAP(IntWindow)).run(parse_text("set 1 1\ncall erase-below 1 0"));
  EXPECT_NE(failed.failure().value_or("").find("fails at step 2"), std::string::npos);
  EXPECT_THROW(failed.table(), std::runtime_error);
  EXPECT_THROW(Tester<int>(TABLEFUZZ_MAP(IntWindow)).run({}), std::invalid_argument);
}

TEST(Tester, AScriptShrinksByOurPassesAndPrintsAsText) {
  Tester<IntWindow> tester(TABLEFUZZ_MAP(IntWindow));
  const auto is_large = [&tester](const Script& script) {
    return tester.run(script).table().size() >= 100;
  };
  const auto draw = [&tester](std::uint64_t seed) {
    return tester.scripts()(rc::Random(seed), 100);
  };
  std::uint64_t seed = 0;
  while (seed < 100 && !is_large(draw(seed).value())) ++seed;
  ASSERT_GT(draw(seed).value().operations.size(), 1U);
  EXPECT_TRUE(draw(seed).value() == draw(seed).value());
  EXPECT_EQ(rc::toString(rc::shrinkable::findLocalMin(draw(seed), is_large).first),
            "tablefuzz 1\nfill 1 100\n");
}

// Its one entry is in memory from the harness.
struct Cell {
  Cell() = default;
  Cell(const Cell&) = delete;
  Cell& operator=(const Cell&) = delete;
  ~Cell() { tablefuzz_free(entry); }

  void set(int key, int value) {
    if (entry == nullptr) entry = static_cast<int*>(tablefuzz_malloc(2 * sizeof(int)));
    entry[0] = key;
    entry[1] = value;
  }
  const int* get(int key) const {
    return entry != nullptr && entry[0] == key ? entry + 1 : nullptr;
  }

  int* entry = nullptr;
};

TEST(Tester, ATableKeepsTheHarnesssMemoryAndSoLivesAlone) {
  Tester<Cell> tester(adapter_subject<Cell>("cell"));
  {
    const auto outcome = tester.run(parse_text("set 1 2"));
    EXPECT_EQ(*outcome.table().get(1), 2);
    EXPECT_THROW(tester.run({}), std::logic_error);
  }
  EXPECT_EQ(tester.run({}).table().entry, nullptr);
}

TEST(SearchBounds, FollowRcParams) {
  const char* given = std::getenv("RC_PARAMS");
  const std::string before = given != nullptr ? given : "";
  setenv("RC_PARAMS", "noshrink=1 seed='7'  max_size=5", 1);
  const detail::SearchBounds bounds = detail::bounds_for({.seed = 3, .cases = 4});
  EXPECT_EQ(std::tuple(bounds.seed, bounds.cases, bounds.most_size), std::tuple(7U, 4, 5));
  setenv("RC_PARAMS", "max_success=many", 1);
  EXPECT_THROW(detail::bounds_for({}), std::invalid_argument);
  setenv("RC_PARAMS", before.c_str(), 1);
}

}  // namespace
}  // namespace tablefuzz
