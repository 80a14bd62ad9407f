// A map with habits, from its header to the verdict.
#include "session.h"

namespace tablefuzz {
namespace {

using Habits = Session;

std::string the_map() {
  return " --map HabitsMap --include " +
         shell_quoted(TABLEFUZZ_SOURCE_DIR "/properties/cli/habits_map.h");
}

// Each habit of the map, and a script that shows it.
const std::map<std::string, std::string> scripts{{"at-throws-other", "at 1"},
                                                 {"emplace-overwrites", "set 1 1\nemplace 1 2"},
                                                 {"merge-leaves-source", "b: set 1 1\nmerge"},
                                                 {"full-at=64", "fill 1 65"},
                                                 {"rehash-throws", "rehash 3"},
                                                 {"refuses-keys=2147483647", "set 2147483647 1"}};

std::string accepting_all() {
  std::string options;
  for (const auto& [habit, script] : scripts) options += " --habit " + habit;
  return options;
}

TEST_F(Habits, AreAllReportedByOneRunWithTheOptionsThatAcceptThem) {
  const Said said = run(1, "tablefuzz check --runs 300 --seed 1 --json" + the_map());
  const auto findings = said.json().at("findings");
  EXPECT_EQ(findings.size(), scripts.size());
  for (const auto& finding : findings) {
    EXPECT_EQ(finding.at("kind"), "difference");
    const std::string habit = finding.at("habit");
    EXPECT_TRUE(scripts.contains(habit)) << habit;
    EXPECT_TRUE(holds(said.err, "If that is by design:  add --habit " + habit));
    EXPECT_LE(finding.at("operations"), 3);
    EXPECT_EQ(run(1, finding.at("replay").get<std::string>() + " --json")
                  .json()
                  .at("findings")
                  .at(0)
                  .at("habit"),
              habit);
  }
}

TEST_F(Habits, AreNamedOnceAcceptedAndTheSummarySaysHowMuchWasTested) {
  const Said said = run(0, "tablefuzz check --runs 300 --seed 1 --json --habit moves-entries" +
                               accepting_all() + the_map());
  const auto summary = said.json();
  for (const char* habit : {"at() of an absent key throws", "emplace overwrites", "merge leaves",
                            "full at 64 entries", "rehash throws", "these keys: 2147483647"}) {
    EXPECT_TRUE(holds(summary.at("habits").dump(), habit));
  }
  EXPECT_TRUE(holds(summary.at("warnings").dump(), "little was tested: only 300 scripts"));
  EXPECT_TRUE(holds(summary.at("warnings").dump(), "moves-entries no longer shows"));
  if (summary.contains("header")) {  // only Clang gives these
    EXPECT_TRUE(holds(said.err, "branching lines in habits_map.h"));
    EXPECT_EQ(summary.at("never_called").dump(), R"(["sort_by_key"])");
  }
}

TEST_F(Habits, HideNoBugWhichComesFirstAndIsNeverAccepted) {
  run(0, "tablefuzz init --known known --runs 300 --seed 1" + the_map());
  const auto finding = run(1, "BUG=1 tablefuzz check --json").json().at("findings").at(0);
  EXPECT_EQ(finding.at("kind"), "bug");
  EXPECT_TRUE(finding.at("seconds").is_number());
  EXPECT_TRUE(holds(finding.at("calls"), "assert("));
  run(0, "tablefuzz accept");
  run(0, "tablefuzz check --out mended");
  run(1, "BUG=1 tablefuzz check --out unmended");
  run(0, "cp " + finding.at("script").get<std::string>() + " known/");
  EXPECT_TRUE(holds(run(0, "BUG=1 tablefuzz check --out fresh").out, "known, and still failing"));
}

TEST_F(Habits, AreEachAFindingUnderStrict) {
  for (const auto& [name, text] : scripts) write("in/" + name + ".ops", text);
  EXPECT_TRUE(holds(run(0, "tablefuzz replay in" + accepting_all() + the_map()).out, "6 passed"));
  EXPECT_TRUE(holds(run(1, "tablefuzz replay in --strict" + accepting_all() + the_map()).out,
                    "0 passed, 6 failed"));
}

TEST_F(Habits, AWrongNameIsRefusedBeforeAnythingIsBuilt) {
  EXPECT_TRUE(holds(run(2, "tablefuzz check --habit emplace-overwrite" + the_map()).err,
                    "emplace-overwrites"));
}

using Search = Session;

TEST_F(Search, ThatRanTooLittleIsIncompleteUnlessRunsAskedForThat) {
  EXPECT_EQ(run(2, "tablefuzz check --time 0 --json").json().at("status"), "incomplete");
  EXPECT_EQ(run(0, "tablefuzz check --runs 5 --seed 1 --json").json().at("status"), "passed");
}

}  // namespace
}  // namespace tablefuzz
