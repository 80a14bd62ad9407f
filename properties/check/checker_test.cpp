// How much the checker looks, and what it says of what it sees.
#include <gtest/gtest.h>

#include "plain_table.h"

namespace tablefuzz {
namespace {

struct Counting : PlainTable {
  Answer lookup(const Call& call) override {
    ++reads;
    return PlainTable::lookup(call);
  }
  void walk(const Call& call, Visitor& visitor) override {
    reads += size();
    PlainTable::walk(call, visitor);
  }
  std::optional<Shape> shape() override { return Shape{std::bit_ceil(entries.size())}; }

  static inline std::int64_t reads = 0;
};

TEST(Checker, ItsOwnReadsAreAFewForEachOperationAtAnySize) {
  for (const char* setting : {"compare often\n", "compare rarely\n"}) {
    for (const int size : {300, 3'000}) {
      // Growth in single operations, then changes at a constant size.
      std::string text = setting;
      for (int key = 1; key <= size; ++key) text += "set " + std::to_string(key) + " 1\n";
      text += "churn 1 " + std::to_string(size) + ' ' + std::to_string(2 * size);
      Counting::reads = 0;
      const Result result = SubjectOf<Counting>().run(text);
      EXPECT_FALSE(result.failure);
      EXPECT_EQ(result.operations, 5U * size);
      EXPECT_GE(Counting::reads, 2 * size);
      EXPECT_LE(Counting::reads, 6 * 5 * size) << setting << size;
    }
  }
}

// Setting key 777 loses key 5.
struct Losing : PlainTable {
  Answer store(const Call& call) override {
    if (call.key == Datum::integer(777)) entries.erase(5);
    return PlainTable::store(call);
  }
};

TEST(Checker, ASmallTableIsComparedAfterEveryStep) {
  const Script script = parse_text("set 5 1\nset 777 1\nset 5 1");
  SubjectOf<Losing> subject;
  const Result result = run(script, subject, make_plan(subject.contract()));
  ASSERT_TRUE(result.failure);
  EXPECT_EQ(describe(*result.failure, script),
            "fails at step 2: set 777 1\n"
            "  rule get (missing)\n    expected: get 5 is 1\n    got:      absent\n"
            "  rule walk (missing)\n    expected: to meet key 5\n"
            "    got:      the end, with 1 not met\n"
            "  rule size (too small)\n    expected: size 2\n    got:      size 1\n");
}

TEST(Checker, AFailureThatIsSeenLateIsTracedToItsStep) {
  const std::string text = "compare rarely\nfill 1 700\nget 1\nset 777 1\ndrain 600 650\nerase 9";
  SubjectOf<Losing> subject;
  const Result seen = run(parse_text(text), subject, make_plan(subject.contract()));
  ASSERT_TRUE(seen.failure);
  ASSERT_GT(seen.failure->position.step, 2U);
  const Result traced = subject.run(text);
  ASSERT_TRUE(traced.failure);
  EXPECT_EQ(traced.failure->position.step, 2U);
  EXPECT_EQ(traced.failure->identity(), "get: missing, after insert");
}

TEST(Checker, AFailureInsideABulkOperationIsTracedToItsKey) {
  const Result result = SubjectOf<Losing>().run("fill 1 2000");
  ASSERT_TRUE(result.failure);
  EXPECT_EQ(result.failure->position.tick, 777U);
}

TEST(Checker, ClearingALargeTableHidesNothing) {
  EXPECT_EQ(SubjectOf<Losing>().verdict("compare rarely\nfill 1 777\nclear"),
            "get: missing, after insert");
}

TEST(Checker, AnOperationOutsideThePlanIsPassedOverAndNamed) {
  const Result result = SubjectOf<Losing>().run(
      "set 5 1\nlength\nfill 777 778\nerase 5\ndrain 1 9\nget 5", {.skip = {"FILL", "erase"}});
  EXPECT_FALSE(result.failure);
  EXPECT_EQ(result.operations, 2U);
  EXPECT_TRUE(result.skipped == VerbSet({Verb::length, Verb::fill, Verb::erase, Verb::drain}));
}

TEST(Checker, SkippingARuleLeavesTheOthers) {
  SubjectOf<Losing> subject;
  const std::string text = "set 5 1\nset 777 1";
  EXPECT_EQ(subject.verdict(text, {.skip = {"get"}}), "walk: missing, after insert");
  EXPECT_EQ(subject.verdict(text, {.skip = {"get", "walk", "size"}}), "passed");
  EXPECT_THROW(subject.run(text, {.skip = {"nothing"}}), std::invalid_argument);
}

TEST(Checker, AnyLiteralRunsOnATableOfIntegers) {
  struct Strict : PlainTable {
    Answer store(const Call& call) override {
      EXPECT_TRUE(call.key.kind() == Kind::integer && call.value.kind() == Kind::integer);
      return PlainTable::store(call);
    }
  };
  EXPECT_EQ(SubjectOf<Strict>().verdict(
                "set \"a\" true\nset 0.5 {1}\nset 0/0 @1\nset nil 1\nset 1e300 1.0\nset \"a\" nil"),
            "passed");
}

TEST(Pinpoint, ItLooksBackPastACallOfSeveralTicks) {
  const auto failing_at = [](std::uint64_t tick) {
    Failure failure;
    failure.position.tick = tick;
    return failure;
  };
  // The damage is done at tick 5. The last call takes ticks 9 and 10.
  const Failure found = pinpoint(failing_at(10), [&](std::uint64_t stop) -> std::optional<Failure> {
    if (stop < 5) return std::nullopt;
    return failing_at(stop == 9 ? 10 : stop);
  });
  EXPECT_EQ(found.position.tick, 5U);
}

}  // namespace
}  // namespace tablefuzz
