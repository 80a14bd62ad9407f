// The properties that users get from tablefuzz/gtest.h, on the engine's tables. Each test also
// shows that its runs reached the states in which tables go wrong.

#include <unistd.h>

#include <fstream>
#include <numeric>

#include "tablefuzz/check/run.h"
#include "tablefuzz/gtest.h"

namespace tablefuzz {
namespace {

using detail::check_property;
using detail::Length;
using detail::Suite;

class Model : public testing::Test {
 protected:
  // The suite's runs are in child processes, so each is run here again to count its states.
  Model() {
    suite.on_pass = [this](const Script& script) { run(script, *subject, plan, {.grid = &grid}); };
  }

  void expect_reached(std::uint64_t times, std::initializer_list<State> states) const {
    for (const State state : states) {
      const auto& by_verb = grid[static_cast<std::size_t>(state)];
      EXPECT_GE(std::accumulate(by_verb.begin(), by_verb.end(), std::uint64_t{0}), times)
          << name_of(state);
    }
  }

  std::unique_ptr<Subject> subject = make_subject();
  Plan plan = make_plan(subject->contract());
  Suite suite{make_subject(), {}};
  StateGrid grid{};
};

TEST_F(Model, ShortSequencesMatch) {
  ASSERT_TRUE(check_property(suite, Length::short_sequences, {.cases = 50}));
  expect_reached(100, {State::size_0, State::size_9_to_64, State::grew, State::collision_2_to_7,
                       State::during_walk, State::after_failure});
}

TEST_F(Model, LongSequencesMatchThroughManyResizes) {
  ASSERT_TRUE(check_property(suite, Length::long_sequences, {.cases = 100}));
  expect_reached(500, {State::grew, State::size_65_to_1k, State::collision_2_to_7});
  expect_reached(
      10, {State::size_1k_to_64k, State::collision_8_to_63, State::few_deletions, State::shrank});
  if (can_reach(plan.contract, State::migrated)) expect_reached(10, {State::migrated});
}

TEST_F(Model, AFailureThatIsSearchedForOnceKeepsItsReport) {
  if (subject->contract().name != "engine") GTEST_SKIP() << "it needs Lua 5.1's churn cliff";
  Suite costly(make_subject(), {.cost = true});
  const testing::AssertionResult result =
      check_property(costly, Length::long_sequences, {.cases = 1});
  ASSERT_FALSE(result);
  EXPECT_NE(std::string(result.message()).find("\ncost-churn "), std::string::npos)
      << result.message();
}

TEST(Regressions, AFindingRunsWithItsChecksOrFailsTheTest) {
  if (make_subject()->contract().name != "engine") GTEST_SKIP() << "it needs Lua 5.1's churn cliff";
  const std::filesystem::path file =
      testing::TempDir() + "churn" + std::to_string(getpid()) + ".ops";
  std::ofstream(file) << "# cost-churn: grows with size\n# subject: engine\n# checks: cost\n"
                         "cost-churn 256\n";
  EXPECT_TRUE(Suite(make_subject(), {}).replay(file));
  EXPECT_NE(Suite(make_subject(), {.skip = {"cost-churn"}})
                .replay(file)
                .value_or("")
                .find("was not checked"),
            std::string::npos);

  // A known file may be replayed, but it excuses no other.
  Suite knowing(make_subject(), {.known = {file}});
  EXPECT_FALSE(knowing.replay(file));
  EXPECT_EQ(knowing.unchecked.size(), 1U);
  const std::filesystem::path copy = file.string() + ".ops";
  std::filesystem::copy_file(file, copy);
  EXPECT_TRUE(knowing.replay(copy));
  std::filesystem::remove(copy);
  std::filesystem::remove(file);
}

}  // namespace
}  // namespace tablefuzz
