// replay and minimise.
#include "session.h"

namespace tablefuzz {
namespace {

using Replay = Session;

TEST_F(Replay, AListingNamesTheVersionThatItsOperationsNeed) {
  write("a.ops", "set 1 1\nset 1 2\nlist-assign 3 4");
  EXPECT_TRUE(holds(run(1, "tablefuzz replay a.ops --subject tutorial").out, "tablefuzz 3\n"));
}

TEST_F(Replay, AScriptTypedOnWindowsFailsOnlyWhereTheTableIsWrong) {
  write("it's typed.ops", "\xef\xbb\xbfSET\t1 \"a\"\r\n\r\nSet 1\t\"b\"\r\n");
  EXPECT_EQ(run(0, "tablefuzz replay *.ops").out, "engine: 1 passed, 0 failed\n");
  const Said said = run(1, "tablefuzz replay *.ops --subject tutorial --json");
  for (const char* part : {"set 1 \"b\"   # fails here", "fails at step 2",
                           "expected: get 1 is \"b\"", "got:      \"a\""}) {
    EXPECT_TRUE(holds(said.err, part));
  }
  const auto finding = said.json().at("findings").at(0);
  EXPECT_EQ(finding.at("rule"), "get");
  EXPECT_EQ(finding.at("script"), "it's typed.ops");
  EXPECT_EQ(finding.at("operations"), 2);
  run(1, finding.at("replay"));
  EXPECT_FALSE(std::filesystem::exists("tablefuzz-out"));
}

TEST_F(Replay, AScriptOfTooManyOperationsIsRefusedInLittleMemory) {
  // A million of them, kept, would take more than this. The fills pass the limit on steps.
  run(0, "yes size | head -1200000 > long.ops; yes fill 1 4000000 | head -4 >> long.ops");
  EXPECT_TRUE(holds(run(2, "ulimit -d 100000; tablefuzz replay long.ops").err, "past the limit"));
}

TEST_F(Replay, APipeIsAFile) {
  run(1, "printf 'set 1 1\\nset 1 2' | tablefuzz replay /dev/stdin --subject tutorial");
}

TEST_F(Replay, OperationsThatWereSkippedAreNamed) {
  write("a.ops", "set 1 1\nerase 1\ncost-churn 256\nget 1");
  const Said said = run(2, "tablefuzz replay a.ops --subject tutorial --json");
  EXPECT_EQ(said.json().at("skipped").dump(), R"(["erase","cost-churn"])");
  EXPECT_TRUE(holds(said.err, "cost-churn needs --cost"));
}

TEST_F(Replay, AScriptThatDidNotRunToItsEndIsNotCalledPassed) {
  write("a.ops", "hash constant\nset 101 1\nset 303 1\nset 1006 1");
  const Said said =
      run(0, std::string("tablefuzz replay a.ops --junit a.xml --habit gives-up-on-collisions") +
                 trapped);
  EXPECT_TRUE(holds(said.err, "a.ops ended early"));
  EXPECT_TRUE(holds(said.out, "0 passed, 0 failed, 1 ended early"));
  EXPECT_TRUE(holds(read("a.xml"), "<skipped"));

  write("b.ops", "set 1 1");
  EXPECT_TRUE(holds(
      run(0, std::string("tablefuzz replay b.ops --known a.ops --habit gives-up-on-collisions") +
                 trapped)
          .out,
      "the known a.ops was not rechecked"));
}

TEST_F(Replay, AnEmptiedScriptDoesNotPass) {
  for (const char* text : {"", "# leak: memory\n", "# get: missing, after erase\ntablefuzz 1\n"}) {
    write("a.ops", text);
    EXPECT_TRUE(holds(run(2, "tablefuzz replay a.ops").out, "It holds no operations."));
  }
  // A table may have leaked with no call at all, and a corpus may hold settings alone.
  write("a.ops", "# leak: memory\ntablefuzz 1\n");
  run(0, "mkdir c; : >c/0f; tablefuzz replay a.ops c");
}

TEST_F(Replay, AScriptWithOneOperationSkippedDoesNotPass) {
  write("a.ops", "set 1 1\nwalk\nget 1");
  EXPECT_TRUE(holds(run(2, "tablefuzz replay a.ops --skip walk").out, "Its operation walk"));
  EXPECT_TRUE(
      holds(run(2, std::string("tablefuzz replay a.ops --skip key=1") + trapped).out, "Its key 1"));
  run(0, "mv a.ops 0f; tablefuzz replay 0f --skip walk");
}

TEST_F(Replay, AFolderIsSummedUpByDistinctFailureAndInJUnit) {
  write("in/a crash.ops", "set 101 1\nset 303 1\nset 1003 1");
  write("in/b <&\xff>.ops", "set 101 1\nset 303 1\nset 5 5\nset 1001 1");
  write("in/deeper/short", "set 101 1\nset 303 1\nset 1001 1");
  write("in/passes.ops", "set 1003 1");
  write("in/notes.md", "no script");
  write("in/.git/config", "no script");
  const Said said =
      run(1, std::string("tablefuzz replay in --json --junit reports/all.xml") + trapped);
  EXPECT_TRUE(holds(said.err, "1 passed, 3 failed, with 2 distinct failures"));
  const auto findings = said.json().at("findings");
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].at("rule"), "crash");
  EXPECT_EQ(findings[1].at("script"), "in/deeper/short");
  EXPECT_EQ(findings[1].at("inputs").size(), 2U);
  const std::string xml = read("reports/all.xml");
  EXPECT_TRUE(holds(xml, R"(tests="4" failures="3")"));
  EXPECT_TRUE(holds(xml, "name=\"in/b &#60;&#38;\xef\xbf\xbd&#62;.ops\""));
  EXPECT_TRUE(holds(xml, R"(<failure message="get: missing, after insert" type="bug">)"));
}

TEST_F(Replay, JUnitReplacesOnlyXml) {
  write("a.ops", overwrite_script);
  write("b.ops", overwrite_script);
  EXPECT_TRUE(holds(run(2, "tablefuzz replay --junit a.ops b.ops").err, "would write over a.ops"));
  EXPECT_EQ(read("a.ops"), overwrite_script);
  run(0, "tablefuzz replay a.ops --junit results && tablefuzz replay b.ops --junit results");
  EXPECT_TRUE(holds(read("results"), "b.ops"));
  run(0, "ln -s results link && tablefuzz replay a.ops --junit link && test -L link");
  EXPECT_TRUE(holds(read("results"), "a.ops"));
}

TEST_F(Replay, JUnitNeverKeepsTheResultsOfAnEarlierRun) {
  write("good.ops", "set 1 1");
  write("bad.ops", "sett 1 1");
  for (const auto& [arguments, cause] :
       Files{{"bad.ops", "bad.ops:1"}, {"good.ops --adapter none.cpp", "no such file: none.cpp"}}) {
    run(0, "tablefuzz replay good.ops --junit a.xml");
    run(2, "tablefuzz replay --junit a.xml " + arguments);
    EXPECT_TRUE(holds(read("a.xml"), R"(tests="1" failures="0" errors="1")"));
    EXPECT_TRUE(holds(read("a.xml"), "<error message=\"" + cause));
  }
}

class Minimise : public Session {
 protected:
  // With the operations that matter spread through it.
  static std::string long_script(int trap) {
    std::string text;
    for (int step = 0; step < 300; ++step) {
      text += (step % 3 == 0 ? "erase " : "get ") + std::to_string(step % 50) + '\n';
      text += "set " + std::to_string(step % 70) + " 9\n";
      if (step == 40) text += "set 101 7\n";
      if (step == 200) text += "set 303 8\n";
    }
    return text + "set " + std::to_string(trap) + " 9\n";
  }

  static void expect_cut_down(int trap, const std::string& identity_start) {
    write("long.ops", long_script(trap));
    const auto finding = run(1, std::string("tablefuzz minimise long.ops --json") + trapped)
                             .json()["findings"]
                             .at(0);
    const std::string identity = finding.at("identity");
    EXPECT_EQ(identity.substr(0, identity_start.size()), identity_start);
    EXPECT_EQ(read(finding.at("script").get<std::string>()),
              "# " + identity + "\n# subject: " + std::getenv("TRAPPED_TABLE") +
                  "\ntablefuzz 1\nset 101 1\nset 303 1\nset " + std::to_string(trap) + " 1\n");
    EXPECT_EQ(finding.at("reproduced"), finding.at("tries"));
    EXPECT_EQ(read("long.ops"), long_script(trap));
  }
};

TEST_F(Minimise, AWrongResult) { expect_cut_down(1001, "get: missing, after insert"); }
TEST_F(Minimise, AnOverflow) {
  expect_cut_down(1002, "crash: heap-buffer-overflow at trapped_table.cpp:");
}
TEST_F(Minimise, AnAbort) { expect_cut_down(1003, "crash: abort at trapped_table.cpp:"); }
TEST_F(Minimise, ALeak) { expect_cut_down(1004, "leak: memory"); }
TEST_F(Minimise, AnEndlessLoop) { expect_cut_down(1005, "hang: no return, after insert"); }
TEST_F(Minimise, AMemoryBlowUp) { expect_cut_down(1006, "memory: blow-up, after insert"); }
TEST_F(Minimise, UndefinedBehaviour) {
  expect_cut_down(1007, "crash: undefined behaviour at trapped_table.cpp:");
}
TEST_F(Minimise, AnEndlessRecursion) { expect_cut_down(1008, "crash: stack-overflow"); }

TEST_F(Minimise, ACrashInAReadDoesNotKeepTheChangeBeforeIt) {
  write("read.ops", "set 101 1\nset 5 1\nerase 5\nget 2001");
  const Said said = run(1, std::string("tablefuzz minimise read.ops") + trapped);
  EXPECT_TRUE(holds(said.out, "tablefuzz 1\n    set 101 1\n    get 2001   # fails here"));
}

TEST_F(Minimise, ItKeepsTheCrashItStartedWith) {
  // Without the erasure, the overflow comes first.
  write("two.ops", "set 101 1\nset 303 1\nerase 303\nset 1002 1\nset 303 1\nset 1003 1");
  const Said said = run(1, std::string("tablefuzz minimize two.ops") + trapped);
  EXPECT_TRUE(holds(said.out, "set 101 1\n    set 303 1\n    set 1003 1   # fails here"));
}

TEST_F(Minimise, AScriptThatPassesIsLeftAlone) {
  write("a.ops", overwrite_script);
  EXPECT_TRUE(holds(run(0, "tablefuzz minimise a.ops").out, "nothing to minimise"));
  EXPECT_FALSE(std::filesystem::exists("tablefuzz-out"));
}

TEST_F(Minimise, AFolderGivesOneFindingForEachFailureAndLosesNoInput) {
  write("out/findings/a.ops", "set 7 7\nget 7\nset 7 8");
  write("out/findings/b.ops", "set 9 1\nwalk\nwalk\nset 9 5");
  Files expected = files_in("out/findings");
  const auto findings =
      run(1, "tablefuzz minimise out/findings --out out --subject tutorial --json")
          .json()["findings"];
  ASSERT_EQ(findings.size(), 1U);
  expected[findings[0].at("script")] =
      std::string("# get: stale, after overwrite\n# subject: tutorial\ntablefuzz 1\n") +
      overwrite_script;
  EXPECT_EQ(files_in("out/findings"), expected);
}

TEST_F(Minimise, OnAFullDiskTheScriptIsPrintedAndNoHalfOfItSaved) {
  write("a.ops", "set 7 7\nget 7\nset 7 8");
  const Said said = run(2, "ulimit -f 0; tablefuzz minimise a.ops --subject tutorial 2>&1");
  EXPECT_TRUE(holds(said.out, "File too large"));
  EXPECT_TRUE(holds(said.out, overwrite_script));
  EXPECT_EQ(files_in("tablefuzz-out"), Files{});
}

}  // namespace
}  // namespace tablefuzz
