// --all, --sarif, and --junit for a search.
#include <sstream>

#include "session.h"

namespace tablefuzz {
namespace {

class Gate : public Session {
 protected:
  static nlohmann::json sarif_run() {
    return nlohmann::json::parse(read("a.sarif")).at("runs").at(0);
  }
  static bool sarif_says_finished() {
    return sarif_run().at("invocations").at(0).at("executionSuccessful");
  }

  // The text of the line that the only result is on.
  static std::string blamed_line(const std::string& source) {
    const nlohmann::json results = sarif_run().at("results");
    EXPECT_EQ(results.size(), 1U);
    const nlohmann::json place = results.at(0).at("locations").at(0).at("physicalLocation");
    std::istringstream lines(read(source));
    std::string line;
    for (int left = place.at("region").at("startLine"); left > 0; --left) std::getline(lines, line);
    return line;
  }

  static constexpr const char* two_good =
      "[subject.one]\nsubject = 'engine'\n[subject.two]\nsubject = 'engine'\n";
  static constexpr const char* all_results = " --all --json --junit a.xml --sarif a.sarif";
};

TEST_F(Gate, SubjectsShareOneBudget) {
  write("tablefuzz.toml",
        "runs = 30\n" + std::string(two_good) + "[subject.few]\nsubject = 'engine'\nruns = 2\n");
  const auto all = run(0, std::string("tablefuzz check --seed 1") + all_results).json();
  EXPECT_EQ(all.at("status"), "passed");
  EXPECT_EQ(all.at("scripts"), 30);
  EXPECT_EQ(all.at("subjects").at(0).at("scripts"), 2);
  EXPECT_EQ(all.at("subjects").at(1).at("scripts"), 14);
  EXPECT_TRUE(sarif_says_finished());
  EXPECT_TRUE(holds(read("a.xml"), R"(name="two" tests="1" failures="0" errors="0")"));
}

TEST_F(Gate, NeitherAFindingNorAFailedBuildStopsTheRest) {
  const std::string unbuilt = "[subject.gone]\nadapter = 'none.cpp'\n";
  const std::string search = std::string("tablefuzz check --seed 1 --runs 40") + all_results;
  write("tablefuzz.toml", two_good + unbuilt);
  EXPECT_EQ(run(2, search).json().at("status"), "incomplete");

  write("tablefuzz.toml", two_good + unbuilt + "[subject.bad]\nsubject = 'tutorial'\n");
  const auto all = run(1, search).json();
  EXPECT_EQ(all.at("findings").at(0).at("subject"), "bad");
  EXPECT_EQ(all.at("subjects").at(1).at("error"), "no such file: none.cpp");
  EXPECT_EQ(all.at("subjects").at(3).at("status"), "passed");
  EXPECT_TRUE(holds(read("a.xml"), R"(name="bad" tests="1" failures="1")"));
  EXPECT_TRUE(holds(read("a.xml"), R"(name="gone" tests="1" failures="0" errors="1")"));
  EXPECT_EQ(sarif_run().at("results").size(), 1U);
  EXPECT_FALSE(sarif_says_finished());
}

TEST_F(Gate, AFindingGoesToItsOwnSubjectAndAnotherScriptToAll) {
  write("tablefuzz.toml", two_good);
  write("in/any.ops", "set 1 1");
  write("in/own.ops", "# subject: two\nset 1 1");
  const auto subjects = run(0, "tablefuzz replay in --all --json").json().at("subjects");
  EXPECT_EQ(subjects.at(0).at("scripts"), 1);
  EXPECT_EQ(subjects.at(1).at("scripts"), 2);
}

TEST_F(Gate, ABadRunLeavesNoPassingFile) {
  const std::string search = std::string("tablefuzz check --runs 2") + all_results;
  for (const auto& [line, cause] : Files{{search + " --tiem 3", "--tiem"},
                                         {search + " --subject one", "name no other"},
                                         {search + " absent.ops", "absent.ops"},
                                         {"echo '[' > tablefuzz.toml; " + search, "toml:1"},
                                         {"rm tablefuzz.toml; " + search, "--all needs"}}) {
    write("tablefuzz.toml", two_good);
    run(0, search);
    run(2, line);
    EXPECT_FALSE(sarif_says_finished());
    EXPECT_TRUE(holds(read("a.sarif"), cause));
    EXPECT_TRUE(holds(read("a.xml"), "errors=\"1\""));
  }
  run(0, "tablefuzz check --all --runs 2 --sarif a.sarif");
  Child killed({"tablefuzz", "check", "--all", "--time", "600", "--sarif", "a.sarif"});
  await([] { return !sarif_says_finished(); });
  killed.kill();
  EXPECT_TRUE(holds(read("a.sarif"), "did not finish"));
  write("notes", "mine");
  EXPECT_TRUE(holds(run(2, "tablefuzz check --sarif notes").err, "would write over notes"));
  EXPECT_EQ(read("notes"), "mine");
}

TEST_F(Gate, ACrashIsPutOnTheLineThatItsReportNames) {
  write("a.ops", "set 101 1\nset 303 1\nset 1002 1");
  run(1, std::string("tablefuzz replay a.ops --sarif a.sarif") + trapped);
  EXPECT_TRUE(holds(blamed_line(std::getenv("TRAPPED_TABLE")), "trap == overflow"));
}

}  // namespace
}  // namespace tablefuzz
