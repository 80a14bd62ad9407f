// The command with --driver, on flawed_driver.py.
#include <csignal>
#include <sstream>

#include "session.h"

namespace tablefuzz {
namespace {

class Driver : public Session {
 protected:
  void SetUp() override {
    Session::SetUp();
    write("flawed.py", read(TABLEFUZZ_SOURCE_DIR "/properties/subjects/driver/flawed_driver.py"));
    write("a.ops", "fill 1 8\nerase 4\nerase 5\nget 6\n");
  }

  static std::string with(const std::string& flaws) {
    return " --driver '" TABLEFUZZ_PYTHON " -S flawed.py " + flaws + "'";
  }
  static nlohmann::json first_finding(const std::string& line) {
    return run(1, line + " --json").json().at("findings").at(0);
  }
  static std::string refusal_of(const std::string& driver) {
    return run(2, "tablefuzz replay a.ops" + driver).err;
  }

  // Whether every process that the drivers have listed has ended.
  static bool all_have_ended() {
    std::istringstream pids(read("pids"));
    for (pid_t pid = 0; pids >> pid;) {
      if (kill(pid, 0) == 0) return false;
    }
    return true;
  }
};

TEST_F(Driver, PassesWhateverItsLineEndsAndHoweverFewItsCalls) {
  for (const char* flaws : {"crlf logs", "bare"}) {
    const nlohmann::json result =
        run(0, "tablefuzz check --runs 60 --seed 1 --json" + with(flaws)).json();
    EXPECT_EQ(result["scripts"], 60) << flaws;
  }
}

TEST_F(Driver, HasItsBugFoundCutDownAndShownAsATestThatFailsByItself) {
  run(0, "tablefuzz init" + with("drops"));
  EXPECT_TRUE(holds(read("tablefuzz.toml"), "[subject.flawed]"));
  const nlohmann::json finding = first_finding("tablefuzz fuzz --runs 500 --seed 1");
  EXPECT_LE(finding["operations"], 4);
  const std::string script = finding["script"];
  run(0, "tablefuzz show --as test " + script + " >test.sh");
  EXPECT_TRUE(holds(run(1, "sh test.sh").out, "expected"));
  run(0, "sed 's/ drops//' test.sh | sh");

  EXPECT_TRUE(holds(run(0, "tablefuzz replay " + script + " --known " + script).out, "known"));
  run(0, "tablefuzz report");
  EXPECT_TRUE(holds(read("tablefuzz-out/report.html"), finding["identity"]));
}

TEST_F(Driver, ThatIsFullDiffersUntilThatIsAccepted) {
  run(0, "tablefuzz init --runs 40 --seed 1" + with("full"));
  EXPECT_EQ(first_finding("tablefuzz fuzz")["habit"], "full-at=6");
  run(0, "tablefuzz accept");
  run(0, "tablefuzz fuzz");
}

TEST_F(Driver, OfACacheIsHeldToItsPolicy) {
  write("a.ops", "fill 1 4\nget 1\nfill 5 20\nset 30 1\nget 18\nset 31 1\nwalk\n");
  run(0, "tablefuzz replay a.ops --evicts lru" + with("cache"));
  run(1, "tablefuzz replay a.ops --evicts fifo" + with("cache"));
  // No guess foresees these evictions.
  run(0, "tablefuzz replay a.ops --evicts any" + with("cache any"));
  run(1, "tablefuzz replay a.ops --evicts lru" + with("cache any"));
}

TEST_F(Driver, WithOneTableRunsAScriptWithTwo) {
  write("a.ops", "fill 1 8\nb: fill 21 29\nerase 2\nb: get 21\n");
  run(0, "tablefuzz replay a.ops" + with("drops"));
  write("a.ops", "fill 1 8\nb: fill 21 29\nerase 2\nb: erase 21\n");
  EXPECT_EQ(first_finding("tablefuzz replay a.ops" + with("drops"))["step"], 4);
}

TEST_F(Driver, HasEachPanicNamedByItsPlace) {
  write("a.ops", "set 3 1");
  write("b.ops", "set 4 1");
  const nlohmann::json findings =
      run(1, "tablefuzz replay a.ops b.ops --json" + with("panics")).json()["findings"];
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0]["identity"], "error: exception at table.rs:30, after insert");
  EXPECT_EQ(findings[1]["identity"], "error: exception at table.rs:40, after insert");
  EXPECT_EQ(findings[1]["got"], "panicked at src/table.rs:40: key 4");
}

TEST_F(Driver, ThatDiesOrFallsSilentIsBlamedAtThatCallAlthoughEarlierAnswersAreLost) {
  const nlohmann::json crash = first_finding("tablefuzz replay a.ops" + with("dies"));
  EXPECT_EQ(crash["identity"], "crash: SIGSEGV, after erase");
  EXPECT_EQ(crash["step"], 3);
  EXPECT_TRUE(holds(first_finding("tablefuzz replay a.ops" + with("raises"))["identity"],
                    "crash: exit status 1 at flawed.py:16"));
  const nlohmann::json hang = first_finding("tablefuzz replay a.ops" + with("sleeps"));
  EXPECT_EQ(hang["rule"], "hang");
  EXPECT_EQ(hang["step"], 3);
  EXPECT_TRUE(holds(hang["got"], " s asleep"));
}

TEST_F(Driver, ThatDiesInNewIsBlamedForThatAndIsNotProbed) {
  write("dies.sh", "echo >>starts; echo tablefuzz-driver 1 set get erase; read call; exit 3\n");
  run(1, "tablefuzz replay a.ops --driver 'sh dies.sh'");
  EXPECT_LT(read("starts").size(), 30U);
  EXPECT_TRUE(holds(run(1, "tablefuzz fuzz --runs 5 --seed 1 --driver 'sh dies.sh'").out,
                    "fails as the table is made"));
}

TEST_F(Driver, ThatAnswersInsertWithAnotherNumberIsRefused) {
  write("a.ops", "insert 1 1");
  write("minus.sh",
        "echo tablefuzz-driver 1 insert get\nwhile read call rest; do case $call in\n"
        "new) echo ok;; insert) echo -1;; get) echo absent;; esac; done\n");
  EXPECT_TRUE(holds(refusal_of(" --driver 'sh minus.sh'"), "came back: -1\n  expected:  1 or 0"));
}

TEST_F(Driver, WithStringKeysIsListedSo) {
  EXPECT_TRUE(holds(
      run(0, "tablefuzz list --driver 'echo tablefuzz-driver 1 set get string_keys; cat'").out,
      "takes: string keys and integer values"));
}

TEST_F(Driver, ThatDoesNotGreetIsRefused) {
  EXPECT_TRUE(holds(refusal_of(" --driver ./missing"), "not found"));
  EXPECT_TRUE(holds(refusal_of(" --driver 'echo hello; cat'"), "came back: hello"));
  EXPECT_TRUE(holds(refusal_of(" --driver 'echo tablefuzz-driver 2 set get; cat'"), "version 1"));
  EXPECT_TRUE(holds(refusal_of(" --driver 'echo tablefuzz-driver 1 set; cat'"), "must serve get"));
}

TEST_F(Driver, ThatPrintsOtherTextIsRefusedWithBothLines) {
  EXPECT_TRUE(holds(refusal_of(" --driver 'echo tablefuzz-driver 1 set get; cat'"),
                    "sent:      new\n  came back: new\n"));
  EXPECT_TRUE(holds(refusal_of(with("chatters")), "sent:      erase 5\n  came back: erasing\n"));
  // This line passes for a wrong answer, and must not be reported as a bug.
  EXPECT_TRUE(holds(refusal_of(with("counts-aloud")), "came back: "));
  EXPECT_TRUE(holds(refusal_of(with("endless")), "limit of 16 MiB"));
  EXPECT_TRUE(holds(run(2, "tablefuzz fuzz --seed 1 --runs 500" + with("chatters")).err,
                    "came back: erasing"));
}

TEST_F(Driver, IsRefusedAPromiseThatCannotBeCheckedThroughIt) {
  EXPECT_TRUE(holds(refusal_of(" --stable-references" + with("")), "does not go with --driver"));
}

TEST_F(Driver, LeavesNoProcessBehind) {
  run(0, "tablefuzz fuzz --runs 5" + with("forks"));
  EXPECT_NE(read("pids"), "");
  EXPECT_TRUE(all_have_ended());
  for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
    write("pids", "");
    Child command({"sh", "-c", "echo $$ >own; exec tablefuzz replay a.ops" + with("forks sleeps")});
    await([] { return !read("pids").empty(); });
    kill(std::stoi(read("own")), signal);
    command.wait();
    if (signal == SIGKILL) await(all_have_ended);
    EXPECT_TRUE(all_have_ended()) << signal;
  }
}

}  // namespace
}  // namespace tablefuzz
