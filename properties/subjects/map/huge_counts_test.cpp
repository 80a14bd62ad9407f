#include "tablefuzz/findings/huge_counts.h"

#include <cstring>
#include <set>

#include "sized_maps.h"
#include "subject_support.h"
#include "tablefuzz/findings/habit_trials.h"
#include "tablefuzz/map.h"
#include "tablefuzz/sandbox/linked_backend.h"

namespace tablefuzz {
namespace {

// The first failure of each verb, each with the habit that it names.
std::string huge_verdicts(Subject& subject, faulty::Flaw flaw, const Choices& choices = {}) {
  faulty::flaw = flaw;
  LinkedBackend backend(subject, make_plan(subject.contract(), choices), CrashTriage({"true"}));
  std::string verdicts;
  std::set<Verb> seen;
  for (const Script& script : failing_huge_counts(backend)) {
    const Verb verb = script.operations[2].verb;
    if (!seen.insert(verb).second) continue;
    const Failure failure = backend.judge(script, TimeLimit::brief).failure.value();
    const std::string habit = named_habit(failure);
    verdicts += std::string(info(verb).name) + ": " +
                (habit.empty() ? std::string(name_of(failure.rule())) : habit) + "; ";
  }
  faulty::flaw = faulty::Flaw::none;
  return verdicts;
}

TEST(HugeCounts, AreWrittenInAScriptAsTheyAre) {
  const std::string text =
      "tablefuzz 3\nreserve 2147483647\nrehash 9223372036854775809\n"
      "buckets-new 18446744073709551615\n";
  EXPECT_EQ(to_text(parse_text(text)), text);
  for (const char* line : {"rehash 5000000000", "rehash 18446744073709551616", "rehash 3 huge"})
    EXPECT_THROW(parse_text(line), ScriptError) << line;
}

TEST(HugeCounts, MayBeRefusedButNotMishandled) {
  using enum faulty::Flaw;
  const auto subject = TABLEFUZZ_MAP_OF(faulty::Buckets, Elements::plain);
  EXPECT_EQ(huge_verdicts(*subject, none), "");
  EXPECT_EQ(huge_verdicts(*subject, rounding_never_ends, {.skip = {"reserve", "buckets-new"}}),
            "rehash: hang; ");
  EXPECT_EQ(huge_verdicts(*subject, count_is_cut_to_32_bits),
            "reserve: result; rehash: result; buckets-new: result; ");
  EXPECT_EQ(huge_verdicts(*subject, refusal_empties), "reserve: get; rehash: get; ");
  EXPECT_EQ(huge_verdicts(*subject, count_is_cut_to_32_bits, {.skip = {"huge"}}), "");
}

TEST(HugeCounts, WhatRealTablesDoOnPurposeIsADifference) {
  using enum faulty::Flaw;
  const auto subject = TABLEFUZZ_MAP_OF(faulty::Buckets, Elements::plain);
  const std::vector<std::string> others{"rehash", "buckets-new"};
  for (const auto& [flaw, verdict, habit] :
       {std::tuple{asserts_against_huge_counts, "aborts-on-huge-counts", "aborts-on-huge-counts"},
        {reserve_doubles_to_nothing, "ignores-huge-counts", "ignores-huge-counts"},
        {failed_allocation_empties, "get", "not-exception-safe"}}) {
    EXPECT_EQ(
        huge_verdicts(*subject, flaw, {.skip = {"buckets-new"}}).substr(0, 9 + strlen(verdict)),
        std::string("reserve: ") + verdict);
    EXPECT_EQ(huge_verdicts(*subject, flaw, {.skip = others, .habits = {habit}}), "") << habit;
  }
}

// Its buckets come from operator new, which under ASan cannot fail without ending the process.
TEST(HugeCounts, EndTheScriptOfATableThatTakesItsMemoryElsewhere) {
  const auto subject = TABLEFUZZ_MAP(faulty::Buckets<int, int>);
  LinkedBackend backend(*subject, make_plan(subject->contract()));
  const Result result = backend.judge(parse_text("reserve 2147483648"), TimeLimit::full);
  EXPECT_EQ(result.stop, Stop::table_gave_up);
  EXPECT_EQ(verdict_on(*subject, "reserve 2147483648"), "passed");  // not made in this process
  EXPECT_EQ(
      huge_verdicts(*subject, faulty::Flaw::refusal_empties, {.skip = {"rehash", "buckets-new"}}),
      "reserve: get; ");
}

TEST(BucketCounts, AConstructorGetsAnyThatItsParameterHolds) {
  const auto subject = TABLEFUZZ_MAP(faulty::SizedOnce);
  EXPECT_EQ(subject->contract().largest_count, UINT32_MAX);
  EXPECT_EQ(huge_verdicts(*subject, faulty::Flaw::none), "");
  const std::string script = "buckets-new 0\nset 1 1";
  EXPECT_EQ(verdict_on(*subject, script), "passed");
  faulty::flaw = faulty::Flaw::takes_zero_buckets;
  EXPECT_EQ(verdict_on(*subject, script), "get: missing");
  faulty::flaw = faulty::Flaw::none;
}

TEST(BucketCounts, ATableThatIsFullAtItsCountOnlyDiffers) {
  const auto subject = TABLEFUZZ_MAP(faulty::SizedOnce);
  const std::string script = "buckets-new 16\nfill 1 17";
  faulty::flaw = faulty::Flaw::never_grows;
  const Result result = run(parse_text(script), *subject, make_plan(subject->contract()));
  EXPECT_EQ(named_habit(result.failure.value()), "full-at=2048");
  EXPECT_EQ(verdict_on(*subject, script, {.habits = {"full-at=2048"}}), "passed");
  faulty::flaw = faulty::Flaw::none;
}

TEST(BucketCounts, TheLoadFactorOfNoBucketsIsZero) {
  const auto subject = TABLEFUZZ_MAP_OF(faulty::Buckets, Elements::plain);
  EXPECT_EQ(verdict_on(*subject, "bucket 1"), "passed");
  faulty::flaw = faulty::Flaw::load_of_no_buckets_is_nan;
  EXPECT_EQ(verdict_on(*subject, "bucket 1"), "result: load factor");
  faulty::flaw = faulty::Flaw::none;
}

}  // namespace
}  // namespace tablefuzz
