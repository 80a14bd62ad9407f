// tablefuzz.toml, and `init`.
#include "session.h"

namespace tablefuzz {
namespace {

using ProjectFile = Session;

TEST_F(ProjectFile, ItsPathsHoldFromAFolderBelowAndTheCommandLineWins) {
  write("tablefuzz.toml", "runs = 3\nout = 'results'\n[subject.engine]\nknown = 'bugs'\n");
  write("bugs/a.ops", "set 1 1");
  const std::string below = "mkdir -p below && cd below && tablefuzz check --json";
  EXPECT_EQ(run(0, below).json().at("scripts"), 3);
  EXPECT_TRUE(std::filesystem::exists("results/campaign.json"));
  EXPECT_EQ(run(0, below + " --runs 5").json().at("scripts"), 5);
}

TEST_F(ProjectFile, TheStepsOfGettingStartedEndInAPass) {
  write("include/probe_map.h", read(TABLEFUZZ_SOURCE_DIR "/docs/examples/probe_map.h"));
  run(0, "tablefuzz init --map my::probe_map --include include/probe_map.h --known known");
  const std::string search = "tablefuzz check --seed 1 --runs 900";
  EXPECT_TRUE(holds(run(1, search).out, "FAILED get: missing, after erase"));
  run(0, "cp tablefuzz-out/findings/* known/");
  EXPECT_TRUE(holds(run(0, search).out, "known, and still failing"));
}

TEST_F(ProjectFile, SeveralSubjectsShareItAndEachFindingGoesToItsOwn) {
  write("tablefuzz.toml",
        "[subject.bad]\nsubject = 'tutorial'\n[subject.good]\nsubject = 'engine'\n");
  write("a.ops", overwrite_script);
  EXPECT_TRUE(holds(run(2, "tablefuzz check").err, "give --subject with one of bad, good"));
  run(1, "tablefuzz minimise a.ops --subject bad");
  run(0, "tablefuzz check --subject good --runs 1");
  EXPECT_TRUE(holds(run(1, "tablefuzz replay tablefuzz-out/findings").out, "bad: 0 passed"));
}

TEST_F(ProjectFile, IsReadAsItIsTypedOnWindows) {
  write("tablefuzz.toml",
        "\xef\xbb\xbf[Subject.Mine]\r\nSubject = \"Tutorial\"\r\n  Stable_Reserve = true \r\n");
  const auto listed = run(0, "tablefuzz list --json").json();
  EXPECT_EQ(listed.at("name"), "tutorial");
  EXPECT_EQ(listed.at("stable_reserve"), true);
}

TEST_F(ProjectFile, AMistakeIsNamedWithItsLine) {
  for (const auto& [text, cause] :
       Files{{"[subject.a]\nmap = 'm'\ninclde = 'h'",
              R"(:3: no key is called "inclde"; the nearest is "include")"},
             {"[subject.a]\nmap = m", ":2: "},
             {"[subject.a]\nmap = 'm'\ncost = true\ntime = 'long'", ":4: \"time\""},
             {"[subject.a]\nmap = 'm'\ncost = 'yes'", ":3: \"cost\" takes true or false"},
             {"[subject.a]\nmap = 'm'\nexceptions = 'weak'", ":3: \"exceptions\""},
             {"[subject.a]\nmap = 'm'\nlua = 'l'", ":1: in [subject.a], give only one of"},
             {"[subject.a]\ncost = true", ":1: [subject.a] needs one of the keys"},
             {"map = 'm'", ":1: \"map\" belongs under a heading"}}) {
    write("tablefuzz.toml", text);
    EXPECT_TRUE(holds(run(2, "tablefuzz list").err, "tablefuzz.toml" + cause));
  }
}

TEST_F(ProjectFile, InitPreparesForGitAndAFreshCloneNeedsNoEmptyFolder) {
  write(".gitignore", "build/\r\n*.o");
  run(0, "tablefuzz init --subject engine --known known && tablefuzz init --subject tutorial");
  EXPECT_EQ(read(".gitignore"), "build/\r\n*.o\r\n/tablefuzz-out/\r\n");
  run(0, "rm known/.gitkeep && rmdir known && tablefuzz check --subject engine --runs 1");
  EXPECT_TRUE(holds(run(2, "tablefuzz check --subject engine --known knwon").err, "no such file"));
}

TEST_F(ProjectFile, InitKeepsWhatIsThereAndQuotesWhatItAdds) {
  write("tablefuzz.toml", "# mine\n[subject.engine]\n");
  run(0, R"(tablefuzz init --map 'my::map<int, int>' --include 'a "b".h' -- '-DX=\1')");
  EXPECT_EQ(read("tablefuzz.toml"), R"(# mine
[subject.engine]

[subject.map]
map = "my::map<int, int>"
include = ["a \"b\".h"]
flags = ["-DX=\\1"]
)");
  EXPECT_TRUE(holds(run(2, "tablefuzz init --subject engine").err, "already has a subject"));
}

}  // namespace
}  // namespace tablefuzz
