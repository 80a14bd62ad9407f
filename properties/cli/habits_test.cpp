// A map with habits, from its header to the verdict.
#include "session.h"

namespace tablefuzz {
namespace {

using Habits = Session;

std::string the_map() {
  return " --map HabitsMap --include " +
         shell_quoted(TABLEFUZZ_SOURCE_DIR "/properties/cli/habits_map.h");
}

TEST_F(Habits, AreNamedAndTheSummarySaysHowMuchWasTested) {
  const Said said = run(0, "tablefuzz check --runs 300 --seed 1 --json" + the_map());
  const auto summary = said.json();
  for (const char* habit : {"at() of an absent key throws", "emplace overwrites", "merge leaves",
                            "full at 64 entries", "rehash throws", "refuses the key 2147483647"}) {
    EXPECT_TRUE(holds(summary.at("habits").dump(), habit));
  }
  EXPECT_TRUE(holds(summary.at("warnings").dump(), "little was tested: only 300 scripts"));
  if (summary.contains("header")) {  // only Clang gives these
    EXPECT_TRUE(holds(said.err, "branching lines in habits_map.h"));
    EXPECT_EQ(summary.at("never_called").dump(), R"(["sort_by_key"])");
  }
}

TEST_F(Habits, HideNoBugAndFourCommandsAcceptIt) {
  run(0, "tablefuzz init --known known --runs 300 --seed 1" + the_map());
  const auto finding = run(1, "BUG=1 tablefuzz check --json").json().at("findings").at(0);
  EXPECT_TRUE(finding.at("seconds").is_number());
  EXPECT_TRUE(holds(finding.at("calls"), "assert("));
  run(0, "cp tablefuzz-out/findings/* known/");
  EXPECT_TRUE(holds(run(0, "BUG=1 tablefuzz check --out fresh").out, "known, and still failing"));
}

TEST_F(Habits, AreEachAFindingUnderStrict) {
  const Files scripts{{"at", "at 1"},
                      {"emplace", "set 1 1\nemplace 1 2"},
                      {"merge", "b: set 1 1\nmerge"},
                      {"full", "fill 1 65"},
                      {"rehash", "rehash 3"},
                      {"key", "set 2147483647 1"}};
  for (const auto& [name, text] : scripts) write("in/" + name + ".ops", text);
  EXPECT_TRUE(holds(run(1, "tablefuzz replay in --strict" + the_map()).out, "0 passed, 6 failed"));
}

}  // namespace
}  // namespace tablefuzz
