// A map with habits, from its header to the verdict.
#include "session.h"

namespace tablefuzz {
namespace {

class Habits : public Session {
 protected:
  static Said on_the_map(int status, const std::string& line) {
    return run(status, line + " --json --map HabitsMap --include " +
                           shell_quoted(TABLEFUZZ_SOURCE_DIR "/properties/cli/habits_map.h"));
  }
};

TEST_F(Habits, AreNamedAndTheSummarySaysHowMuchWasTested) {
  const Said said = on_the_map(0, "tablefuzz check --runs 300 --seed 1");
  const auto summary = said.json();
  for (const char* habit : {"at() of an absent key throws", "emplace overwrites", "merge leaves",
                            "full at 64 entries", "rehash throws", "refuses the key 2147483647"}) {
    EXPECT_TRUE(holds(summary.at("habits").dump(), habit));
  }
  EXPECT_TRUE(holds(summary.at("warnings").dump(), "little was tested: only 300 scripts"));
  if (summary.contains("header")) {  // only Clang gives these
    EXPECT_TRUE(holds(said.err, "branch points in habits_map.h"));
    EXPECT_EQ(summary.at("never_called").dump(), R"(["sort_by_key"])");
  }
}

TEST_F(Habits, HideNoBugBehindThem) {
  const auto finding =
      on_the_map(1, "BUG=1 tablefuzz check --runs 300 --seed 1").json()["findings"][0];
  EXPECT_TRUE(finding.at("seconds").is_number());
  EXPECT_TRUE(holds(finding.at("calls"), "HabitsMap") || holds(finding.at("calls"), "Map a"));
}

TEST_F(Habits, AreEachAFindingUnderStrict) {
  for (const char* script : {"at 1", "set 1 1\nemplace 1 2", "b: set 1 1\nmerge", "fill 1 65",
                             "rehash 3", "set 2147483647 1"}) {
    write("a.ops", script);
    on_the_map(1, "tablefuzz replay a.ops --strict");
  }
}

}  // namespace
}  // namespace tablefuzz
