// The harness's own test: it must see each planted fault, and nothing in the tables without one.
#include <gtest/gtest.h>

#include <set>

#include "launch.h"
#include "tablefuzz/check/failure.h"

namespace faults {
namespace {

namespace fs = std::filesystem;

fs::path witnesses() { return fs::path(TABLEFUZZ_SOURCE_DIR) / "properties/faults/witnesses"; }

class PlantedFault : public testing::TestWithParam<std::size_t> {};

TEST_P(PlantedFault, BreaksItsRuleOnAScriptThatOtherwisePasses) {
  const FaultInfo& fault = catalogue()[GetParam()];
  // Unlike a replay, this can be stopped before it confirms and prints the finding.
  Launch judge{faulty_program(fault.design),
               {"check", witnesses() / (std::string(fault.name) + ".ops"), "--runs", "0"}};
  judge.with(fault.options);

  const Report without = run_tablefuzz(judge);
  EXPECT_FALSE(without.found()) << without.output;
  const Report with = run_tablefuzz(judge.planting(fault), false);
  EXPECT_EQ(with.rule, fault.rule) << with.output;
}

std::string test_name(const testing::TestParamInfo<std::size_t>& row) {
  return std::string(catalogue()[row.param].name);
}

// A run of 2^15 colliding keys takes quadratic time, so that witness waits for
// --gtest_also_run_disabled_tests.
std::vector<std::size_t> rows_of_catalogue(bool slow) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < catalogue().size(); ++row) {
    if ((catalogue()[row].fault == Fault::distance_in_16_bits) == slow) rows.push_back(row);
  }
  return rows;
}

INSTANTIATE_TEST_SUITE_P(Each, PlantedFault, testing::ValuesIn(rows_of_catalogue(false)),
                         test_name);
INSTANTIATE_TEST_SUITE_P(DISABLED_Slow, PlantedFault, testing::ValuesIn(rows_of_catalogue(true)),
                         test_name);

TEST(PlantedFaults, CoverEveryRuleAndEveryKind) {
  // The faults that break these are planted in the tests of threads and of Lua.
  std::set<std::string_view> rules{"race",    "deadlock",  "livelock", "linearizable",
                                   "library", "metatable", "weak"};
  std::set<Kind> kinds;
  for (const FaultInfo& fault : catalogue()) {
    rules.insert(fault.rule);
    kinds.insert(fault.kind);
  }
  for (const std::string_view rule : tablefuzz::rule_names)
    EXPECT_TRUE(rules.contains(rule)) << rule;
  EXPECT_EQ(kinds.size(), kind_count);
}

void expect_no_false_alarm(Design design, std::string_view promises) {
  const Report report = run_tablefuzz(
      Launch{faulty_program(design)}.with("check --seed 1 --runs 4000").with(promises));
  EXPECT_FALSE(report.found()) << report.output;
  EXPECT_GT(report.operations, 4000U);
}

TEST(WithoutAFault, TheChainedMapPasses) {
  expect_no_false_alarm(Design::chained,
                        "--exceptions strong --stable-references --stable-reserve");
}

TEST(WithoutAFault, TheOpenMapPasses) {
  expect_no_false_alarm(Design::open, "--exceptions strong --cost");
}

TEST(WithoutAFault, TheEnginePasses) { expect_no_false_alarm(Design::engine, "--cost"); }

TEST(WithoutAFault, TheRobinHoodMapPasses) {
  expect_no_false_alarm(Design::robin, "--strict --exceptions none");
}

TEST(WithoutAFault, TheDictionaryPasses) {
  expect_no_false_alarm(Design::adapter, "--order insertion");
}

}  // namespace
}  // namespace faults
