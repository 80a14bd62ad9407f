// A known bug stands for its own failures and for no others, here without any coverage.
#include "tablefuzz/findings/causes.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

#include "plain_table.h"
#include "tablefuzz/search/generate/mutator.h"
#include "tablefuzz/testing/suite.h"

namespace tablefuzz {
namespace {

// Erasing from a table of one of these sizes drops the least other key too.
template <std::size_t... sizes>
struct DropsAt : PlainTable {
  Answer remove(const Call& call) override {
    const bool drops = holds(call.key) && ((entries.size() == sizes) || ...);
    const Answer answer = PlainTable::remove(call);
    if (drops) entries.erase(entries.begin());
    return answer;
  }
};

// One bug, which strikes each time that the size falls to a power of two from 4 up.
using DropsAsItHalves = DropsAt<4, 8, 16, 32, 64, 128>;

// Erasing a key drops one that shares its slot. It strikes at any size, if the keys are unlucky.
struct DropsANeighbour : PlainTable {
  Answer remove(const Call& call) override {
    const std::uint64_t mask = std::bit_ceil(4 * entries.size() + 8) - 1;
    const Answer answer = PlainTable::remove(call);
    const auto neighbour = std::find_if(entries.begin(), entries.end(), [&](const auto& entry) {
      return ((mix(entry.first) ^ mix(fingerprint(call.key))) & mask) == 0;
    });
    if (answer.matches == 1 && neighbour != entries.end()) entries.erase(neighbour);
    return answer;
  }
};

// Two bugs that lose a new key: a negative one, and any that follows a `clear` of several.
struct LosesNewKeys : PlainTable {
  Answer store(const Call& call) override {
    const bool is_lost = std::exchange(was_cleared, false) || call.key.as_integer() < 0;
    return is_lost ? Answer{} : PlainTable::store(call);
  }
  void adjust(const Call& call) override {
    was_cleared = entries.size() > 1;
    PlainTable::adjust(call);
  }
  bool was_cleared = false;
};

template <class BentTable>
class KnownBug final : public Backend {
 public:
  explicit KnownBug(const Script& script) {
    known = failure_of(script);
    causes.add({.script = script, .failure = known, .known = true});
  }
  explicit KnownBug(const std::string& text) : KnownBug(parse_text(text)) {}

  const Plan& plan() const override { return plan_; }
  Result judge(const Script& script, TimeLimit /*time_limit*/) override {
    return run_and_pinpoint(script, subject_, plan_);
  }
  void record(const Script&, const std::optional<Failure>&, Trace&) override {}
  void search(Worker& /*worker*/) override {}

  Failure failure_of(const Script& script) {
    return judge(script, TimeLimit::full).failure.value();
  }

  bool excuses(const std::string& text, Input input = Input::searched) {
    const Script script = parse_text(text);
    const Failure failure = failure_of(script);
    EXPECT_EQ(failure.identity(), known.identity()) << text;
    return causes.find(script, failure, input) != nullptr;
  }

  void expect_to_excuse_random_scripts() {
    GeneratorOptions options = generator_options_for(plan_);
    options.most_bulk = 200;
    Mutator mutator(options);
    int judged = 0;
    for (std::uint64_t seed = 0; seed < 2000 && judged < 25; ++seed) {
      const Script script = mutator.generate(seed);
      const std::optional<Failure> failure = judge(script, TimeLimit::full).failure;
      if (!failure || failure->identity() != known.identity()) continue;
      ++judged;
      EXPECT_NE(causes.find(script, *failure), nullptr) << to_text(script);
    }
    EXPECT_EQ(judged, 25);
  }

  Failure known;
  Causes causes{*this};

 private:
  SubjectOf<BentTable> subject_;
  Plan plan_ = make_plan(subject_.contract());
};

TEST(KnownBug, ThatNeedsOneSizeDoesNotHideABugAtAnother) {
  KnownBug<DropsAt<5, 7, 40>> table("fill 1 5\nerase 2");
  EXPECT_TRUE(table.excuses("fill 101 106\nget 3\ndrain 106 101"));
  EXPECT_FALSE(table.excuses("fill 1 7\nerase 2"));
  EXPECT_FALSE(table.excuses("fill 1 40\nerase 2"));
  EXPECT_FALSE(table.excuses("fill 1 500\ndrain 500 1"));
  EXPECT_FALSE((KnownBug<DropsAt<5, 40>>("fill 1 40\nerase 2").excuses("fill 1 5\nerase 2")));
}

TEST(KnownBug, DoesNotDrawTheScriptOfAnotherIntoItsOwn) {
  KnownBug<DropsAt<5, 40>> table("fill 1 5\nerase 2");
  const Script script = parse_text("get 7\nfill 1 60\ndrain 60 1");
  const Finding finding = table.causes.minimise(script, table.failure_of(script));
  EXPECT_EQ(finding.script.operations.size(), 2U);
  EXPECT_EQ(step_count(finding.script.operations.at(0)), 40);
  EXPECT_TRUE(table.causes.add(finding).second);
  EXPECT_FALSE(table.causes.add(finding).second);
}

TEST(KnownBug, StaysKnownHoweverItIsReached) {
  KnownBug<DropsAt<5>>("fill 1 5\nerase 2").expect_to_excuse_random_scripts();
  KnownBug<DropsAsItHalves>("fill 1 4\nerase 2").expect_to_excuse_random_scripts();

  KnownBug<DropsANeighbour> unminimised("fill 1 30\ndrain 1 30");
  unminimised.expect_to_excuse_random_scripts();
  const Finding known = unminimised.causes.findings(true).at(0);
  KnownBug<DropsANeighbour>(minimise(unminimised, known.script, known.failure).script)
      .expect_to_excuse_random_scripts();
}

TEST(KnownBug, ThatNeedsAKindOfKeyOrARareCallDoesNotHideOneThatLacksIt) {
  constexpr const char* after_clear = "fill 1 2\nclear\nset 1 1";
  KnownBug<LosesNewKeys> negative("set -1 1");
  EXPECT_TRUE(negative.excuses("fill 1 9\nset -77 1"));
  EXPECT_FALSE(negative.excuses(after_clear));
  KnownBug<LosesNewKeys> cleared(after_clear);
  EXPECT_TRUE(cleared.excuses("fill 1 90\nclear\nget 4\nset 500 1"));
  EXPECT_FALSE(cleared.excuses("fill 1 2\nset -1 1"));
}

TEST(KnownBug, NeverExcusesARegression) {
  KnownBug<DropsAt<5>> table("fill 1 5\nerase 2");
  EXPECT_FALSE(table.excuses("fill 1 5\nerase 2", Input::regression));
}

TEST(KnownBug, DoesNotHideASecondFromGoogleTest) {
  const std::filesystem::path known = testing::TempDir() + std::to_string(getpid()) + ".ops";
  std::ofstream(known) << "fill 1 5\nerase 2\n";
  const auto search = [&known](std::unique_ptr<Subject> subject) {
    detail::Suite suite(std::move(subject), {.known = {known}});
    std::optional<std::string> report;
    for (std::uint64_t seed = 0; seed < 12 && !report; ++seed)
      report = suite.search(detail::Length::long_sequences, mix(seed), 10);
    return report.value_or("");
  };
  EXPECT_EQ(search(std::make_unique<SubjectOf<DropsAt<5>>>()), "");
  EXPECT_NE(search(std::make_unique<SubjectOf<DropsAt<5, 40>>>()).find("missing, after erase"),
            std::string::npos);
  std::filesystem::remove(known);
}

TEST(Conditions, AListIsNoChangeOfOneKey) {
  for (const Verb verb : {Verb::set, Verb::insert_two, Verb::erase})
    EXPECT_TRUE(changes_one_key(info(verb))) << info(verb).name;
  for (const Verb verb : {Verb::insert_list, Verb::list_new, Verb::list_assign, Verb::call})
    EXPECT_FALSE(changes_one_key(info(verb))) << info(verb).name;
}

TEST(RepeatSampler, ChoosesEachNewSizeAndFewOfTheRest) {
  RepeatSampler sampler;
  const Failure failure{{{Rule::get, "missing"}}, {.step = 1, .tick = 100}};
  const Script small = parse_text("fill 1 5\nerase 2");
  int chosen = 0;
  for (std::uint64_t scripts = 0; scripts < 10'000; ++scripts)
    chosen += sampler.chooses(small, failure, scripts) ? 1 : 0;
  EXPECT_GT(chosen, 5);
  EXPECT_LT(chosen, 20);
  EXPECT_TRUE(sampler.chooses(parse_text("fill 1 40\nerase 2"), failure, 10'000));
}

}  // namespace
}  // namespace tablefuzz
