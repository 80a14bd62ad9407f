// What the command does with a wrong line, and the commands that save nothing.
#include "session.h"

namespace tablefuzz {
namespace {

using Usage = Session;

TEST_F(Usage, AMistakeExitsWith2AndItsCauseAndWritesNothing) {
  write("good.ops", overwrite_script);
  write("wrong.ops", "set 1 1\r\n\r\nsett 2 2\r\n");
  write("huge.ops", "fill 1 1e15\n");
  for (const char* name : {"README.md", "readme.MD", "Notes.Md", "CMakeLists.txt", "LICENSE"})
    write(std::string("empty/") + name, "Scripts go here.");
  for (const auto& [arguments, cause] :
       Files{{"", "give a command"},
             {"fuz", "no command is called \"fuz\""},
             {"check --subjct engine", "--subjct"},
             {"check --subject nothing", "no subject is called \"nothing\"; this build has engine"},
             {"check --subject engine --lua lua", "give only one of"},
             {"check --include map.h", "--include goes with --map or --set"},
             {"check -- -O2", "compiler arguments after --"},
             {"check --skip nothing", "cannot skip \"nothing\""},
             {"check --exceptions weak", "--exceptions"},
             {"check --time ''", "--time: is empty"},
             {"check --time=-1", "--time takes a number of seconds"},
             {"check --time nan", "--time takes a number of seconds"},
             {"check --jobs 0", "--jobs"},
             {"check --runs=-1", "is not a whole number"},
             {"check --seed 18446744073709551616", "is not a whole number"},
             {"check --out good.ops", "cannot make the folder good.ops"},
             {"check wrong.ops", "wrong.ops:3: unknown operation \"sett\""},
             {"replay", "PATH is required"},
             {"replay good.ops wrong.ops --json", "wrong.ops:3: unknown operation \"sett\""},
             {"replay huge.ops", "huge.ops:1: 1000000000000000 keys are past the limit"},
             {"replay good.ops absent.ops", "absent.ops: no such file or folder"},
             {R"(replay 'empty\a.ops')", "in place of each backslash, as in empty/a.ops"},
             {R"(check --adapter '.\good.ops')", "in place of each backslash"},
             {"check --compile-commands a.json", "--compile-commands goes with --map"},
             {"replay empty", "empty: the folder holds no scripts"},
             {"minimise wrong.ops", "wrong.ops:3:"},
             {"merge empty", "empty: the folder holds no scripts"},
             {"show empty", "empty: a folder, not a file"},
             {"show good.ops --as python", "--as"}}) {
    const Said said = run(2, "tablefuzz " + arguments);
    EXPECT_TRUE(holds(said.err, cause));
    EXPECT_EQ(said.out, "") << arguments;
  }
  EXPECT_FALSE(std::filesystem::exists("tablefuzz-out"));
}

TEST_F(Usage, AResultThatCannotBePrintedIsNoSuccess) {
  write("good.ops", overwrite_script);
  EXPECT_TRUE(holds(run(2, "ulimit -f 0; tablefuzz replay good.ops 2>&1 >result").out,
                    "cannot write to standard output"));
}

TEST_F(Usage, ListGivesWhatASubjectHasAndLacks) {
  const std::string text = run(0, "tablefuzz list --subject TUTORIAL --skip next").out;
  EXPECT_TRUE(holds(text, "will test: get, set, size, walk, fill\n"));
  EXPECT_TRUE(holds(text, "will not test: erase,"));
  const auto engine = run(0, "tablefuzz list --subject engine --json").json();
  EXPECT_EQ(engine.at("name"), "engine");
  EXPECT_EQ(engine.at("exceptions"), "strong");
}

TEST_F(Usage, ShowPrintsBytesAsText) {
  const std::string golden = TABLEFUZZ_SOURCE_DIR "/properties/script/golden/every-verb";
  EXPECT_EQ(run(0, "tablefuzz show " + shell_quoted(golden + ".bin")).out, read(golden + ".ops"));
}

TEST_F(Usage, CheckRepeatsItselfGivenTheSeed) {
  const auto first = run(0, "tablefuzz check --runs 200 --seed 010 --json --out first").json();
  const auto second = run(0, "tablefuzz check --runs 200 --seed 10 --json --out second").json();
  EXPECT_EQ(first.at("status"), "passed");
  EXPECT_EQ(first.at("seed"), 10);
  EXPECT_EQ(first.at("scripts"), 200);
  EXPECT_GT(first.at("operations"), 200);
  EXPECT_EQ(first.at("operations"), second.at("operations"));
  EXPECT_TRUE(
      holds(run(1, "tablefuzz check --subject tutorial --runs 200 --seed 1").out, "FAILED"));
}

}  // namespace
}  // namespace tablefuzz
