// fuzz, merge and the bare targets: all that needs libFuzzer.
#include <csignal>
#include <fstream>
#include <set>

#include "session.h"

namespace tablefuzz {
namespace {

namespace fs = std::filesystem;

// A campaign with no end, once it has begun to search.
class Running {
 public:
  explicit Running(const std::string& line) : shell({"sh", "-c", "echo $$ >.pid; exec " + line}) {
    await([] { return fs::exists("out/incoming") && !fs::is_empty("out/incoming"); });
    std::ifstream(".pid") >> pid_;
  }

  void send(int signal) const {
    ASSERT_GT(pid_, 0);
    kill(pid_, signal);
  }

  // Its jobs, and any process that it keeps for running single scripts.
  std::vector<int> children() const {
    const std::string pid = std::to_string(pid_);
    std::ifstream list("/proc/" + pid + "/task/" + pid + "/children");
    return {std::istream_iterator<int>(list), {}};
  }

  Child shell;

 private:
  pid_t pid_ = 0;
};

// A process that has ended has no program, even before it is reaped.
bool is_running(int pid) {
  std::error_code ended;
  return fs::exists("/proc/" + std::to_string(pid) + "/exe", ended);
}

std::set<std::string> identities_in(const Said& said) {
  const auto summary = said.json();
  std::set<std::string> identities;
  for (const auto& finding : summary.at("findings")) {
    EXPECT_TRUE(identities.insert(finding.at("identity").get<std::string>()).second) << finding;
  }
  return identities;
}

using Campaign = Session;

TEST_F(Campaign, ItFindsARealBugInTheTutorialAndSavesAFewLines) {
  const auto summary =
      run(1, "tablefuzz fuzz --subject tutorial --runs 1000 --seed 1 --json").json();
  EXPECT_EQ(summary.at("status"), "failed");
  EXPECT_GT(summary.at("operations"), 0);
  EXPECT_TRUE(summary.at("search_seconds").is_number());
  ASSERT_EQ(summary.at("findings").size(), 1U);
  const auto finding = summary.at("findings")[0];
  EXPECT_LE(finding.at("operations"), 6);
  run(1, finding.at("replay"));
  run(0, "tablefuzz replay --subject engine " + finding.at("script").get<std::string>());
}

TEST_F(Campaign, JobsShareTheRunsAndLeaveACorpusThatPasses) {
  const auto summary = run(0, "tablefuzz fuzz --runs 101 --jobs 2 --seed 1 --json").json();
  EXPECT_EQ(summary.at("status"), "passed");
  EXPECT_EQ(summary.at("scripts"), 101);
  EXPECT_TRUE(summary.at("findings").empty());
  EXPECT_TRUE(fs::is_empty("tablefuzz-out/incoming"));
  run(0, "tablefuzz replay tablefuzz-out/corpus");
}

TEST_F(Campaign, KeepingGoingFoldsDuplicatesAndResumingRechecksThem) {
  const std::string fuzz = "tablefuzz fuzz --subject tutorial --keep-going --seed 1 --json --runs ";
  const std::set<std::string> found = identities_in(run(1, fuzz + "100"));
  EXPECT_GE(found.size(), 2U);
  const Files saved = files_in("tablefuzz-out/findings");
  EXPECT_EQ(saved.size(), found.size());

  const Said resumed = run(1, fuzz + "0");
  EXPECT_EQ(identities_in(resumed), found);
  EXPECT_TRUE(holds(resumed.err, "(found earlier)"));
  EXPECT_FALSE(holds(run(0, "tablefuzz fuzz --subject engine --runs 0").err, "findings/"));
  EXPECT_EQ(files_in("tablefuzz-out/findings"), saved);
}

TEST_F(Campaign, KeepingGoingOutlastsAFindingWhenTheCorpusHoldsOnlyLargeScripts) {
  write("large.ops", "fill 1 20000");
  const Said said = run(1,
                        "tablefuzz fuzz large.ops --cost --skip cost-reinsert,cost-memory "
                        "--keep-going --runs 60 --seed 1 --json");
  EXPECT_EQ(identities_in(said), std::set<std::string>{"cost-churn: grows with size"});
  EXPECT_GE(said.json().at("scripts"), 60);
}

TEST_F(Campaign, WhatAKillLeftIsTakenUpAndNothingOfTheUsersIsRemoved) {
  write("out/pending/get-0000.ops", "set 7 7\nget 7\nset 7 8");
  const std::string cut_input = "out/incoming/" + std::string(40, 'a');
  write(cut_input, "\x89TFZ\x01\x02");
  write("out/incoming/mine.ops", "walk");
  const auto summary = run(1, "tablefuzz fuzz --subject tutorial --runs 0 --out out --json").json();
  EXPECT_EQ(summary.at("findings").at(0).at("operations"), 2);
  EXPECT_TRUE(fs::is_empty("out/pending"));
  EXPECT_TRUE(holds(run(0, "cat out/originals/*").out, "get 7"));
  EXPECT_EQ(files_in("out/incoming"), (Files{{"out/incoming/mine.ops", "walk"}}));
}

TEST_F(Campaign, SeedsAreReplayedFirstAndLeftAsTheyWere) {
  write("seeds/fails.ops", "set 101 1\nset 303 1\nget 5\nset 1003 1");
  write("seeds/passes.ops", "fill 1 9");
  const Files seeds = files_in("seeds");
  const auto summary =
      run(1, std::string("tablefuzz fuzz seeds --runs 0 --keep-going --json") + trapped).json();
  EXPECT_EQ(summary.at("findings").at(0).at("operations"), 3);
  EXPECT_EQ(run(0, "tablefuzz show tablefuzz-out/corpus/*").out, "tablefuzz 1\nfill 1 9\n");
  EXPECT_EQ(files_in("seeds"), seeds);
}

TEST_F(Campaign, ATableThatOutgrowsEachHopelessHashIsStillSearchedWhenLarge) {
  const Said said = run(0, std::string("ODDITY=outgrow-crowds tablefuzz fuzz --runs 5000 --seed 1 "
                                       "--habit gives-up-on-collisions") +
                               trapped);
  EXPECT_TRUE(holds(said.err, "habit: when many keys collide"));
  ASSERT_TRUE(holds(said.out, "ended early"));
  EXPECT_FALSE(holds(said.out, "over 65,536 entries"));
}

TEST_F(Campaign, ATableInAPrebuiltLibraryGetsAWarning) {
  const std::string adapter = TABLEFUZZ_SOURCE_DIR "/properties/cli/prebuilt_table.cpp";
  EXPECT_TRUE(
      holds(run(0, "tablefuzz fuzz --runs 50 --adapter " + shell_quoted(adapter) + " -- -lc").out,
            "prebuilt library"));
  EXPECT_FALSE(holds(run(0, std::string("ODDITY=none tablefuzz fuzz --runs 50") + trapped).out,
                     "prebuilt library"));
}

TEST_F(Campaign, ASecondRunIsKeptOutAndCtrlCEndsTheFirstWithASummary) {
  Running first("tablefuzz fuzz --time 600 --seed 1 --out out --json >summary");
  EXPECT_TRUE(holds(run(2, "tablefuzz fuzz --runs 1 --out out").err, "in use by another run"));
  first.send(SIGINT);
  EXPECT_EQ(first.shell.wait().code, 2);
  EXPECT_EQ(Said{read("summary")}.json().at("status"), "incomplete");
  EXPECT_TRUE(holds(first.shell.output, "Interrupted. engine: nothing found"));
  EXPECT_EQ(Said{read("summary")}.json().at("interrupted"), true);
  EXPECT_FALSE(fs::is_empty("out/corpus"));
}

TEST_F(Campaign, UnderNohupItOutlastsItsTerminal) {
  Running campaign("nohup tablefuzz fuzz --time 600 --seed 1 --out out");
  campaign.send(SIGHUP);
  EXPECT_TRUE(holds(run(2, "tablefuzz fuzz --runs 1 --out out").err, "in use by another run"));
}

TEST_F(Campaign, AKillLeavesNoChildAndAFolderThatResumes) {
  Running campaign("tablefuzz fuzz --time 600 --seed 1 --jobs 2 --out out");
  std::vector<int> children;
  await([&] { return (children = campaign.children()).size() >= 2; });
  for (const int child : children) ASSERT_TRUE(is_running(child));
  campaign.send(SIGKILL);
  EXPECT_EQ(campaign.shell.wait().signal, SIGKILL);
  for (const int child : children) await([child] { return !is_running(child); });
  run(0, "tablefuzz fuzz --runs 0 --out out");
  EXPECT_TRUE(fs::is_empty("out/incoming"));
}

TEST_F(Campaign, CtrlZStopsItsJobsTooUntilItIsContinued) {
  Running campaign("tablefuzz fuzz --time 600 --seed 1 --jobs 2 --out out");
  const auto stopped_jobs = [&campaign] {
    int count = 0;
    for (const int child : campaign.children())
      count += holds(read("/proc/" + std::to_string(child) + "/stat"), ") T ") ? 1 : 0;
    return count;
  };
  await([&] { return campaign.children().size() >= 2; });
  campaign.send(SIGTSTP);
  await([&] { return stopped_jobs() >= 2; });
  await([&] {
    campaign.send(SIGCONT);
    return stopped_jobs() == 0;
  });
}

TEST_F(Campaign, UnderAllEachSubjectKeepsItsOwnCorpus) {
  write("tablefuzz.toml", "[subject.engine]\n[subject.'../two']\nsubject = 'engine'\n");
  run(0, "tablefuzz fuzz --all --runs 20 --seed 1 --out out");
  EXPECT_FALSE(files_in("out/corpus/engine").empty());
  EXPECT_FALSE(files_in("out/corpus/___two").empty());
}

TEST_F(Campaign, SarifPutsAWrongResultOnTheBranchThatCausesIt) {
  write("a.ops", "set 101 1\nset 303 1\nset 1001 1");
  run(1, std::string("tablefuzz replay a.ops --sarif a.sarif") + trapped);
  const auto result = nlohmann::json::parse(read("a.sarif")).at("runs").at(0).at("results").at(0);
  const int line = result.at("locations").at(0).at("physicalLocation").at("region").at("startLine");
  EXPECT_TRUE(holds(run(0, "sed -n " + std::to_string(line) + "p \"$TRAPPED_TABLE\"").out,
                    "if (key == lose_the_key) return;"));
}

TEST_F(Campaign, OurOwnSourceIsNotTakenForAStandardContainersHeader) {
  const Said said = run(0,
                        "tablefuzz fuzz --map 'std::map<int, int>' --include map --runs 50 "
                        "--seed 1");
  EXPECT_TRUE(holds(said.out, "nothing found"));
  EXPECT_FALSE(holds(said.out, "coverage: "));
}

TEST_F(Campaign, AFullDiskSpoilsNothingThatWasSaved) {
  run(0, "tablefuzz fuzz --runs 20 --seed 1 --out out");
  const Files saved = files_in("out");
  const Said said = run(2, "ulimit -f 0; tablefuzz fuzz --runs 100 --seed 2 --out out 2>&1");
  EXPECT_TRUE(holds(said.out, "cannot write out/campaign.json: File too large"));
  EXPECT_EQ(files_in("out"), saved);
}

TEST_F(Campaign, DamagedStatisticsAreNamed) {
  for (const char* damaged :
       {"{\"vers", R"({"version":1,"subjects":{"engine":{"scripts":"x"}}})"}) {
    write("out/campaign.json", damaged);
    EXPECT_TRUE(holds(run(2, "tablefuzz fuzz --runs 0 --out out").err, "campaign.json is damaged"));
  }
}

using Merge = Session;

TEST_F(Merge, OneCallKeepsTheCoverageAndSetsFailuresAside) {
  write("in/one.ops", "set 1 1");
  write("in/the same.ops", "SET 1 1");
  write("in/other.ops", "next nil");
  write("in/fails.ops", overwrite_script);
  const Files inputs = files_in("in");
  const auto first = run(1, "tablefuzz merge in --subject tutorial --out out --json").json();
  EXPECT_EQ(first.at("kept"), 2);
  EXPECT_EQ(first.at("corpus"), "out/merged");
  EXPECT_EQ(files_in("in"), inputs);
  EXPECT_TRUE(
      holds(read(first.at("findings").at(0).at("script").get<std::string>()), overwrite_script));

  const Files merged = files_in("out/merged");
  const auto again =
      run(0, "tablefuzz merge out/merged --subject tutorial --out out --json").json();
  EXPECT_EQ(again.at("kept"), 2);
  EXPECT_EQ(again.at("features"), first.at("features"));
  EXPECT_EQ(again.at("corpus"), "out/merged-2");
  EXPECT_EQ(files_in("out/merged"), merged);
}

TEST_F(Merge, EdgesOnlyDropsAnInputThatOnlyRepeats) {
  write("in/once.ops", "get 1");
  write("in/often.ops", "get 1\nget 1\nget 1\nget 1\nget 1");
  EXPECT_EQ(run(0, "tablefuzz merge in --json").json().at("kept"), 2);
  EXPECT_EQ(run(0, "tablefuzz merge in --edges-only --json").json().at("kept"), 1);
}

TEST_F(Merge, ItGoesOnPastWhatItCannotRead) {
  write("in/good.ops", "set 1 1");
  write("in/wrong.ops", "sett");
  EXPECT_TRUE(holds(run(2, "tablefuzz merge in").err, "passing over in/wrong.ops:1:"));
  EXPECT_EQ(files_in("tablefuzz-out/merged").size(), 1U);
}

using BareTarget = Session;

TEST_F(BareTarget, ItTakesLibFuzzersFlags) {
  const Said said = run(0, "mkdir corpus && fuzz_engine -runs=100 -seed=1 -max_len=512 corpus");
  EXPECT_TRUE(holds(said.err, "Done 100 runs"));
  EXPECT_TRUE(holds(run(0, "tablefuzz show \"$(ls -d corpus/* | head -n 1)\"").out, "tablefuzz 1"));
}

TEST_F(BareTarget, ItRefusesAMistypedScriptButNotAFuzzersBytes) {
  write("typed/a.ops", "sett 1 1\n");
  write("corpus/0f", "sett 1 1\n");
  EXPECT_TRUE(holds(run(2, "fuzz_engine typed/a.ops").err, "typed/a.ops:1"));
  run(2, "fuzz_engine -runs=0 typed");
  run(2, "fuzz_engine corpus/0f");
  run(0, "fuzz_engine -runs=0 corpus");
}

TEST_F(BareTarget, ItPassesALegalBlowUpAsReplayDoes) {
  write("crowd.ops", "hash constant\nfill 1 40");
  const std::string said = run(0, std::string("ODDITY=banner tablefuzz list") + trapped).err;
  const std::string program = said.substr(said.rfind('\n', said.size() - 2) + 1);
  run(0, "ODDITY=outgrow-crowds " + shell_quoted(program.substr(0, program.size() - 1)) +
             " -rss_limit_mb=1000 crowd.ops");
}

TEST_F(BareTarget, ItsCrashFileIsAScriptForTheCommand) {
  constexpr int libfuzzer_error = 77;
  const Said said =
      run(libfuzzer_error, "fuzz_tutorial -runs=1000 -seed=1 -exact_artifact_path=crash");
  EXPECT_TRUE(holds(said.err, "fails at step"));
  run(1, "tablefuzz minimise crash --subject tutorial");
  run(libfuzzer_error, "fuzz_tutorial tablefuzz-out/findings/*");
  run(0, "fuzz_engine tablefuzz-out/findings/*");
}

}  // namespace
}  // namespace tablefuzz
