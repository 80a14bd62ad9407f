// No live bug passes, and no correct table fails, whatever surrounds the process.
#include <unistd.h>

#include <csignal>

#include "session.h"

namespace tablefuzz {
namespace {

namespace fs = std::filesystem;

// A command on the trapped table, made odd in that way.
std::string odd(const std::string& oddity, const std::string& arguments) {
  return "ODDITY=" + oddity + " tablefuzz " + arguments + trapped;
}

nlohmann::json only_finding(const Said& said) {
  const nlohmann::json findings = said.json().at("findings");
  EXPECT_EQ(findings.size(), 1U) << said.err;
  return findings.at(0);
}

// Sends the signal once the command has said `cue`, and returns its output.
std::string interrupt(const std::string& line, const std::string& cue, int signal, int status) {
  Child shell([&](int messages) {
    dprintf(messages, "%d", getpid());
    return execute({"sh", "-c", "exec env " + line});
  });
  await([&] { return shell.wait_for(std::chrono::milliseconds(1)) || holds(shell.output, cue); });
  kill(std::stoi(shell.messages), signal);
  EXPECT_EQ(shell.wait().code, status) << shell.output;
  return shell.output;
}

using SavedFinding = Session;

TEST_F(SavedFinding, IsRunOnItsOwnSubjectOrNotAtAll) {
  write("a.ops", overwrite_script);
  run(1, "tablefuzz minimise a.ops --subject tutorial");
  EXPECT_TRUE(holds(run(1, "tablefuzz replay tablefuzz-out/findings").out, "tutorial: 0 passed"));
  EXPECT_TRUE(holds(run(0, "tablefuzz replay tablefuzz-out/findings --subject engine").err,
                    "but was found on tutorial"));

  write("mine.ops", "# get: missing\n# subject: my::map\nset 1 1\n");
  EXPECT_TRUE(holds(run(2, "tablefuzz replay mine.ops").err, "was found on my::map"));
}

TEST_F(SavedFinding, IsNotFixedByASearchOfAnotherSubject) {
  write("tablefuzz-out/findings/a.ops", "# get: missing\n# subject: my::map\nset 1 1\n");
  run(0, "tablefuzz check --runs 1");
  // With no cache, no time goes on building for source coverage.
  const auto report = run(0, "XDG_CACHE_HOME=/dev/null tablefuzz report --json").json();
  EXPECT_EQ(report.at("fixed"), 0);
  EXPECT_EQ(report.at("unchecked"), 1);
}

TEST_F(SavedFinding, GetsTheChecksThatFoundIt) {
  write("a.ops",
        "# cost-churn: grows with size\n# subject: engine\n# checks: cost\ncost-churn 256\n");
  EXPECT_EQ(only_finding(run(1, "tablefuzz replay a.ops --json")).at("rule"), "cost-churn");
}

TEST_F(SavedFinding, ThatIsGivenToASearchGetsItsChecksOrLeavesTheSearchIncomplete) {
  write("a.ops",
        "# cost-churn: grows with size\n# subject: engine\n# checks: cost\ncost-churn 256\n");
  EXPECT_EQ(only_finding(run(1, "tablefuzz check a.ops --runs 0 --json")).at("rule"), "cost-churn");
  const Said said = run(2, "tablefuzz check a.ops --runs 0 --skip cost-churn --json");
  EXPECT_EQ(said.json().at("status"), "incomplete");
}

TEST_F(SavedFinding, ThatCannotRunIsSkippedAndNoSuccess) {
  write("a.ops", "# leak: memory\n# subject: engine\nfail-alloc 1\nset 1 1\n");
  const Said said = run(2, "tablefuzz replay a.ops --exceptions none --junit a.xml --json");
  EXPECT_EQ(said.json().at("status"), "incomplete");
  EXPECT_TRUE(holds(said.err, "0 passed, 0 failed, 1 skipped"));
  EXPECT_TRUE(holds(read("a.xml"), "<skipped message=\"Its operation fail-alloc"));
}

TEST_F(SavedFinding, ThatIsFlakyIsTriedUntilAMissIsUnlikely) {
  write("a.ops", "fill 1 6");
  const std::string saved =
      only_finding(run(1, odd("flaky", "minimise a.ops --json"))).at("script");
  ASSERT_TRUE(holds(read(saved), "\n# flaky: "));
  // The next nine draws pass.
  write("draws", "");
  run(1, odd("flaky", "replay " + saved));
  run(0, odd("none", "replay " + saved));
}

TEST_F(SavedFinding, ThatDependsOnASeedOfTheProcessIsSavedAsFlaky) {
  write("a.ops", "fill 1 6");
  const auto finding = only_finding(run(1, odd("seeded", "minimise a.ops --json")));
  EXPECT_LT(finding.at("reproduced"), finding.at("tries"));
  EXPECT_TRUE(holds(read(finding.at("script").get<std::string>()), "\n# flaky: "));
}

using Known = Session;

TEST_F(Known, AFailureIsNamedAndOneThatHasStoppedToo) {
  write("known/lost.ops", "set 101 1\nset 303 1\nset 1001 1");
  write("known/mended.ops", "set 1 1");
  write("again", "set 303 5\nset 101 5\nget 7\nset 1001 5");
  const auto summary =
      run(0, std::string("tablefuzz check again --known known --runs 50 --json") + trapped).json();
  EXPECT_EQ(summary.at("known").at(0).at("script"), "known/lost.ops");
  EXPECT_TRUE(holds(summary.at("warnings").at(0), "known/mended.ops no longer fails"));
  run(0, std::string("tablefuzz replay again --known known --junit a.xml") + trapped);
  EXPECT_TRUE(holds(read("a.xml"), "<skipped message=\"known: get: missing"));
}

TEST_F(Known, NeverExcusesARegressionScript) {
  write("known/lost.ops", "set 101 1\nset 303 1\nset 1001 1");
  write("regressions/lost.ops", read("known/lost.ops"));
  for (const std::string command : {"replay", "check --runs 0"}) {
    run(0, "tablefuzz " + command + " ./known --known known" + trapped);
    run(1, "tablefuzz " + command + " regressions --known known" + trapped);
  }
}

TEST_F(Known, DoesNotHideASecondBugWithItsIdentity) {
  write("known/five.ops", "fill 1 5\nerase 2");
  const std::string search = "check --known known --seed 1 --runs 900 --json";
  EXPECT_GE(run(0, odd("drop-at-5", search)).json().at("scripts"), 900);
  const Said said = run(1, odd("drop-at-5-and-40", search));
  const std::string second = only_finding(said).at("script");
  EXPECT_EQ(only_finding(said).at("identity"), said.json().at("known").at(0).at("identity"));
  run(0, odd("drop-at-5", "replay " + second));

  // The next run, which starts from the saved finding, and a replay of a corpus agree.
  run(1, odd("drop-at-5-and-40", "check --known known --runs 0"));
  write("corpus/first", "fill 11 17\ndrain 17 11");
  run(0, odd("drop-at-5-and-40", "replay corpus --known known"));
  write("corpus/second", "fill 1 50\ndrain 50 1");
  EXPECT_TRUE(holds(run(1, odd("drop-at-5-and-40", "replay corpus --known known")).out,
                    "1 failed, with 1 distinct failure, 1 known"));
}

TEST_F(Known, OtherBugsInTheSameCallAreStillFindings) {
  for (const int trap : {1001, 1002, 1003, 1004}) {
    write((trap == 1002 ? "known/" : "new/") + std::to_string(trap),
          "set 101 1\nset 303 1\nset " + std::to_string(trap) + " 1");
  }
  const Said said = run(1, std::string("tablefuzz replay new --known known --json") + trapped);
  EXPECT_EQ(said.json().at("findings").size(), 3U) << said.err;
}

using SlowScripts = Session;

TEST_F(SlowScripts, RunUnderACountOfScriptsToo) {
  const Said said = run(1, odd("abort-in-a-long-run", "check --runs 1000 --seed 1 --json"));
  EXPECT_TRUE(holds(read(only_finding(said).at("script").get<std::string>()), "fill 1 33000"));
}

using Hang = Session;

TEST_F(Hang, ThatIsReallyABlowUpIsFoundEvenIfHangsAreSkipped) {
  const auto finding =
      only_finding(run(1, odd("double", "check --skip hang --runs 200 --time 5 --seed 1 --json")));
  EXPECT_EQ(finding.at("rule"), "memory");
}

TEST_F(Hang, IsNotExcusedByADripOfMemory) {
  write("a.ops", "fill 1 6");
  EXPECT_EQ(only_finding(run(1, odd("drip", "replay a.ops --json"))).at("rule"), "hang");
}

using Interrupt = Session;

TEST_F(Interrupt, EndsAReplayThatWouldTakeHours) {
  write("in/a.ops", "");
  write("in/b.ops", "hash constant\nfill 1 3000000 7");
  for (const int signal : {SIGINT, SIGTERM}) {
    EXPECT_TRUE(holds(interrupt("tablefuzz replay in --junit a.xml", "no operations", signal, 2),
                      "Interrupted. engine: "));
    EXPECT_TRUE(holds(read("a.xml"), "<skipped message=\"interrupted\""));
  }
}

TEST_F(Interrupt, LeavesMinimisingToTheNextRun) {
  write("a.ops", "set 5 1\nset 101 1\nget 5\nset 303 1\nerase 5\nset 1006 1");
  interrupt(std::string("tablefuzz check a.ops") + trapped, "minimising", SIGINT, 1);
  ASSERT_EQ(files_in("tablefuzz-out/pending").size(), 1U);
  const Said resumed = run(1, std::string("tablefuzz check --runs 0 --json") + trapped);
  EXPECT_EQ(only_finding(resumed).at("operations"), 3);
  EXPECT_EQ(files_in("tablefuzz-out/findings").size(), 1U);
  EXPECT_TRUE(fs::is_empty("tablefuzz-out/pending"));
}

using OddTable = Session;

TEST_F(OddTable, WithThreadsOrACacheOfItsOwnPasses) {
  for (const char* oddity : {"own-thread", "early-thread", "ring"})
    EXPECT_EQ(run(0, odd(oddity, "check --runs 40 --seed 1 --json")).json().at("scripts"), 40);
}

TEST_F(OddTable, MayRefuseKeysThatCollideButNotOthers) {
  write("crowd.ops", "hash constant\nfill 1 40\nerase 1\nset 50 1\nwalk");
  write("spread.ops", "hash identity\nfill 1 6");
  EXPECT_EQ(
      run(0, odd("refuse-crowds", "replay crowd.ops --json --habit gives-up-on-collisions"))
          .json()
          .at("habits")
          .dump(),
      R"x(["when many keys collide, it refuses a key or grows without limit (gives-up-on-collisions)"])x");
  run(1, odd("refuse-crowds", "replay crowd.ops"));
  EXPECT_EQ(only_finding(run(1, odd("throw", "replay spread.ops --json"))).at("rule"), "error");
}

TEST_F(OddTable, ACrashInOurCodeIsNamedAfterItsOwn) {
  write("a.ops", "set 101 1\nget 2002");
  EXPECT_TRUE(holds(run(1, std::string("tablefuzz replay a.ops") + trapped).out,
                    "FAILED crash: heap-use-after-free of memory freed at trapped_table.cpp:"));
}

TEST_F(OddTable, WhatItPrintsBeforeMainStaysOutOfTheJson) {
  EXPECT_EQ(run(0, odd("banner", "check --runs 1 --json")).json().at("status"), "passed");
}

using Surroundings = Session;

TEST_F(Surroundings, AnIgnoredSigchldDoesNoHarm) {
  Child command([](int) {
    std::signal(SIGCHLD, SIG_IGN);
    return execute({"tablefuzz", "list", "--subject", "tutorial"});
  });
  EXPECT_TRUE(command.wait().success()) << command.output;
}

TEST_F(Surroundings, ASanitizerThatCannotStartIsNoFinding) {
  for (const std::string start : {"ASAN_OPTIONS=suppressions=/nonexistent", "ulimit -v 4000000;"})
    EXPECT_TRUE(holds(run(2, start + " tablefuzz check --runs 1").err, "program cannot start"));
}

TEST_F(Surroundings, AClosedStandardOutputIsRefused) {
  EXPECT_TRUE(holds(run(2, "tablefuzz check --runs 1 >&-").err, "standard output is closed"));
  EXPECT_FALSE(fs::exists("tablefuzz-out"));
}

TEST_F(Surroundings, JUnitHoldsOnlyCharactersOfXml) {
  write("in/a\xef\xbf\xbe\x01.ops", "set 1 1");
  run(0, "tablefuzz replay in --junit a.xml");
  EXPECT_TRUE(holds(read("a.xml"), "in/a\xef\xbf\xbd?.ops"));
}

TEST_F(Surroundings, AnUnreadableSubfolderIsNamed) {
  if (geteuid() == 0) GTEST_SKIP() << "root can read any folder";
  const Said said = run(2, "mkdir -p in/shut; chmod 0 in/shut; tablefuzz replay in");
  fs::permissions("in/shut", fs::perms::owner_all);
  EXPECT_TRUE(holds(said.err, "in/shut: Permission denied"));
}

}  // namespace
}  // namespace tablefuzz
