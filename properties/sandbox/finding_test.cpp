// Minimising a failure, and choosing a corpus.
#include "tablefuzz/findings/finding.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <set>

#include "plain_table.h"
#include "tablefuzz/campaign/merge.h"
#include "tablefuzz/findings/causes.h"
#include "tablefuzz/findings/hangs.h"

namespace tablefuzz {
namespace {

// One bug takes a single operation: key 13 is never stored. The other takes three: key 40 is not
// erased while key 20 is there.
struct TwoBugs : PlainTable {
  Answer store(const Call& call) override {
    return call.key == Datum::integer(13) && !entries.contains(20) ? Answer{}
                                                                   : PlainTable::store(call);
  }
  Answer remove(const Call& call) override {
    return call.key == Datum::integer(40) && entries.contains(20) ? Answer{}
                                                                  : PlainTable::remove(call);
  }
};

// Runs scripts in this process, and lets a failure show in one run of `period`.
class SometimesBackend : public Backend {
 public:
  explicit SometimesBackend(int period) : period_(period) {}

  const Plan& plan() const override { return plan_; }
  Result judge(const Script& script, TimeLimit /*time_limit*/) override {
    Result result = run_and_pinpoint(script, subject_, plan_);
    if (runs_++ % period_ != 0) result.failure.reset();
    return result;
  }
  void record(const Script&, const std::optional<Failure>&, Trace&) override {}
  void search(Worker& /*worker*/) override {}

 private:
  SubjectOf<TwoBugs> subject_;
  Plan plan_ = make_plan(subject_.contract());
  int period_;
  int runs_ = 0;
};

// Without its first operation, it fails sooner and by the other bug.
constexpr const char* two_bug_script = "set 20 5\nget 3\nset 13 5\nset 40 5\nwalk\nerase 40";
constexpr const char* the_longer_bug = "tablefuzz 1\nset 20 1\nset 40 1\nerase 40\n";

Finding minimised(int period) {
  SometimesBackend backend(period);
  const Script script = parse_text(two_bug_script);
  return minimise(backend, script, backend.judge(script, TimeLimit::full).failure.value());
}

TEST(Finding, MinimisingKeepsTheBugItStartedWith) {
  ASSERT_EQ(SubjectOf<TwoBugs>().verdict("set 13 5"), "get: missing, after insert");
  const Finding finding = minimised(1);
  EXPECT_EQ(to_text(finding.script), the_longer_bug);
  EXPECT_EQ(finding.failure.identity(), SubjectOf<TwoBugs>().verdict(two_bug_script));
  EXPECT_EQ(finding.original_operations, 6U);
  EXPECT_TRUE(finding.reproduction.steady());
}

TEST(Finding, AFlakyFailureIsMinimisedAndReportedAsKOfN) {
  const Finding finding = minimised(3);
  EXPECT_EQ(to_text(finding.script), the_longer_bug);
  EXPECT_EQ(finding.reproduction.tries, 20);
  EXPECT_EQ(finding.reproduction.failures, 7);
}

TEST(Finding, AFailureTooSlowForABriefRunIsStillMinimised) {
  struct SlowToFail final : SometimesBackend {
    SlowToFail() : SometimesBackend(1) {}
    Result judge(const Script& script, TimeLimit time_limit) override {
      Result result = SometimesBackend::judge(script, time_limit);
      if (result.failure && time_limit == TimeLimit::brief)
        result.failure->violations = {{Rule::hang}};
      return result;
    }
  } backend;
  const Script script = parse_text(two_bug_script);
  const Failure failure = backend.judge(script, TimeLimit::full).failure.value();
  EXPECT_EQ(to_text(minimise(backend, script, failure).script), the_longer_bug);
}

TEST(Finding, AFailureThatNeverComesBackIsKeptWhole) {
  const Finding finding = minimised(1'000'000);
  EXPECT_TRUE(finding.script == parse_text(two_bug_script));
  EXPECT_EQ(finding.reproduction.tries, 400);
  EXPECT_EQ(finding.reproduction.failures, 1);
}

TEST(SuspectedHang, InALargeTableIsCutDownOrLeftUndecidedAndNeverWaitedFor) {
  // The loop needs `least` keys. A backend gives up on a table of over 100, as WaitLimit makes it.
  struct Looping final : SometimesBackend {
    explicit Looping(std::int64_t keys) : SometimesBackend(1), least(keys) {}
    Result judge(const Script& script, TimeLimit time_limit) override {
      std::int64_t keys = 0;
      for (const Operation& operation : script.operations) keys += step_count(operation);
      if (keys < least) return {};
      if (time_limit == TimeLimit::brief || keys <= 100) return {Failure{{{Rule::hang}}}};
      WaitedTooLong waited;
      waited.was_in_one_call = true;
      throw waited;
    }
    std::int64_t least;
  };
  const Script script = parse_text("fill 1 100000");
  Looping small(20);
  const SuspectedHang cut = judge_suspected_hang(small, script, Seconds(1000));
  EXPECT_EQ(to_text(cut.script), "tablefuzz 1\nfill 1 20\n");
  EXPECT_EQ(cut.failure.value().rule(), Rule::hang);
  Looping large(5000);
  const SuspectedHang whole = judge_suspected_hang(large, script, Seconds(1000));
  EXPECT_TRUE(whole.is_undecided && !whole.failure && whole.script == script);
}

TEST(WaitLimit, EndsACallThatIsStillWithinItsOwnLimit) {
  Progress progress;
  progress.running = true;
  Supervisor supervisor(progress, {.seconds = 600}, [](int) { return pause(); });
  const WaitLimit limit(Seconds(0.05));
  EXPECT_THROW(supervisor.wait(), WaitedTooLong);
}

TEST(Evidence, CodeThatNoPassingScriptRunsJoinsFailuresOrKeepsThemApart) {
  const auto lost_after = [](Change change, Places suspect) {
    Evidence evidence{{{{Rule::get, "missing"}}, {.change = change}}};
    evidence.identities = {evidence.failure.identity()};
    evidence.run = evidence.last_step = {"map.h:1:1", "map.h:2:1"};
    evidence.run.insert(suspect.begin(), suspect.end());
    evidence.suspect = std::move(suspect);
    return evidence;
  };
  EXPECT_TRUE(shows_one_cause(lost_after(Change::insert, {}), lost_after(Change::resize, {})));
  EXPECT_FALSE(
      shows_one_cause(lost_after(Change::insert, {"map.h:9:1"}), lost_after(Change::resize, {})));

  Evidence crash = lost_after(Change::erase, {});
  crash.failure.violations = {{Rule::crash, "abort"}};
  EXPECT_FALSE(shows_one_cause(lost_after(Change::insert, {}), crash));
  crash.suspect = {"map.h:9:1"};
  crash.run.insert("map.h:9:1");
  EXPECT_TRUE(shows_one_cause(lost_after(Change::insert, {"map.h:9:1"}), crash));

  // One special key joins two findings, but does not excuse a failure in other code as known.
  Evidence known = lost_after(Change::insert, {"map.h:5:1"});
  known.special_key = crash.special_key = parse_text("get -0.0").operations[0].key;
  EXPECT_TRUE(shows_one_cause(known, crash));
  EXPECT_FALSE(shows_one_cause(known, crash, true));
}

TEST(Causes, ASecondIdentityIsListedUnderItsCauseAndASecondBugIsNot) {
  SometimesBackend backend(1);
  Causes causes(backend);
  const auto add = [&](const char* text, Change change) {
    const Script script = parse_text(text);
    Failure failure = backend.judge(script, TimeLimit::full).failure.value();
    failure.position.change = change;
    return causes.add({script, failure}).second;
  };
  EXPECT_TRUE(add("set 13 1", Change::insert));
  EXPECT_TRUE(add(the_longer_bug, Change::erase));
  // As if it had been seen only after a later change.
  EXPECT_FALSE(add("set 2 1\nset 13 1", Change::resize));
  EXPECT_EQ(causes.findings().at(0).also, std::vector<std::string>{"get: missing, after resize"});
}

using Features = std::vector<std::vector<std::uint32_t>>;
using Indexes = std::vector<std::size_t>;

TEST(Cover, TheEarlierOfEqualsIsTakenAndAGreedyChoiceCanBeUndone) {
  EXPECT_EQ(choose_cover({}), Indexes{});
  EXPECT_EQ(choose_cover({{}, {1, 2}, {1, 2}, {2}}), Indexes{1});
  EXPECT_EQ(choose_cover({{1, 2, 3, 4}, {1, 2, 5}, {3, 4, 6}}), (Indexes{1, 2}));
}

TEST(Cover, ItHasEveryFeatureAndNoInputThatCanGo) {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    Features features(20);
    std::set<std::uint32_t> all;
    for (std::size_t input = 0; input < features.size(); ++input) {
      for (std::uint32_t feature = 0; feature < 30; ++feature) {
        if (mix(mix(mix(seed) + input) + feature) % 5 != 0) continue;
        features[input].push_back(feature);
        all.insert(feature);
      }
    }
    const Indexes chosen = choose_cover(features);
    const auto covered_without = [&](std::size_t left_out) {
      std::set<std::uint32_t> covered;
      for (const std::size_t input : chosen) {
        if (input != left_out) covered.insert(features[input].begin(), features[input].end());
      }
      return covered.size();
    };
    EXPECT_EQ(covered_without(features.size()), all.size()) << seed;
    for (const std::size_t input : chosen) EXPECT_LT(covered_without(input), all.size()) << seed;
  }
}

}  // namespace
}  // namespace tablefuzz
