// What a table is free to do is never a finding. Each test also takes one step past that freedom,
// to show that the checker was looking.
#include <gtest/gtest.h>

#include "plain_table.h"

namespace tablefuzz {
namespace {

template <int Length>
struct FixedLength : PlainTable {
  std::int64_t length() override { return Length; }
};

template <int Length>
bool is_taken_for_a_border() {
  SubjectOf<FixedLength<Length>> subject(with({Verb::length}, plain_contract(Domain::lua51)));
  return subject.verdict("fill 2 3\nset 6 1\nlength") == "passed";
}

TEST(Legal, AnyBorderIsALength) {
  EXPECT_TRUE(is_taken_for_a_border<0>());
  EXPECT_TRUE(is_taken_for_a_border<3>());
  EXPECT_TRUE(is_taken_for_a_border<6>());
  EXPECT_FALSE(is_taken_for_a_border<2>());
  EXPECT_FALSE(is_taken_for_a_border<4>());
}

TEST(Legal, EachTraversalMayHaveItsOwnOrder) {
  struct Rotating : PlainTable {
    void walk(const Call& /*call*/, Visitor& visitor) override {
      ++walks;
      for (std::int64_t index = 0; index < size(); ++index) {
        const Entry entry = std::next(entries.begin(), (walks + 2 * index) % size())->second;
        if (visitor.visit(entry.key, entry.value) == Visitor::Action::stop) return;
      }
    }
    std::int64_t walks = 0;
  };
  // Steps of two go round a table only if its size is odd.
  EXPECT_EQ(SubjectOf<Rotating>().verdict("fill 1 5\nwalk\nwalk\nwalk"), "passed");
  EXPECT_EQ(SubjectOf<Rotating>().verdict("fill 1 4\nwalk"), "walk: repeated, after insert");
}

TEST(Legal, EntriesMayMoveUnlessReferencesAreDeclaredStable) {
  struct Moving : PlainTable {
    Answer lookup(const Call& call) override {
      Answer answer = PlainTable::lookup(call);
      answer.address = &places[entries.size() % 2];
      return answer;
    }
    std::array<int, 2> places{};
  };
  const std::string script = "set 1 1\nget 1\nset 2 2\nget 1";
  EXPECT_EQ(SubjectOf<Moving>().verdict(script), "passed");
  EXPECT_EQ(SubjectOf<Moving>().verdict(script, {.stable_references = true}),
            "reference: moved, after insert");
}

TEST(Legal, ARehashMayFollowReserveUnlessDeclaredOtherwise) {
  struct Growing : PlainTable {
    std::optional<Shape> shape() override { return Shape{std::bit_ceil(entries.size())}; }
  };
  SubjectOf<Growing> subject(with({Verb::reserve}));
  EXPECT_EQ(subject.verdict("reserve 9\nfill 1 9"), "passed");
  EXPECT_EQ(subject.verdict("reserve 9\nfill 1 9", {.stable_reserve = true}),
            "reserve: rehashed, after insert");
}

TEST(Legal, NextOnAnAbsentKeyMayFailOrGoOn) {
  struct Refusing : PlainTable {
    Entry next(Datum /*key*/) override { throw KeyRefused("invalid key to 'next'"); }
  };
  const Contract contract = with({Verb::next}, plain_contract(Domain::lua51));
  EXPECT_EQ(SubjectOf<PlainTable>(contract).verdict("set 5 1\nnext 4"), "passed");
  EXPECT_EQ(SubjectOf<Refusing>(contract).verdict("set 5 1\nnext 4"), "passed");
  EXPECT_EQ(SubjectOf<Refusing>(contract).verdict("set 5 1\nnext 5"), "next: exception");
}

TEST(Legal, AMovedFromTableMayHoldAnythingUntilItIsCleared) {
  struct Littering : PlainTable {
    bool combine(const Call& /*call*/, Table& other) override {
      entries = static_cast<Littering&>(other).entries;
      other.store({Verb::set, 0, Datum::integer(99), Datum::integer(99)});
      return true;
    }
  };
  SubjectOf<Littering> subject(with({Verb::move, Verb::copy}));
  EXPECT_EQ(subject.verdict("set 1 1\nb: move\nb: get 1\nwalk\nget 99\nset 2 2"), "passed");
  EXPECT_EQ(subject.verdict("set 1 1\nb: copy"), "walk: phantom, after copy");
}

template <bool StaysValid>
struct EmptiedByAFailure : PlainTable {
  Answer store(const Call& call) override {
    if (!Environment::current().fails(Fault::copy)) return PlainTable::store(call);
    uncounted = StaysValid ? 0 : size();
    entries.clear();
    throw InjectedFailure();
  }
  std::int64_t size() override { return PlainTable::size() + uncounted; }
  std::int64_t uncounted = 0;
};

TEST(Legal, AfterAnExceptionAnyValidContentsWillDoUnlessThePromiseIsStrong) {
  const std::string script = "set 1 1\nfail-copy 1\nset 2 2\nset 3 3\nwalk";
  SubjectOf<EmptiedByAFailure<true>> valid(with({Verb::fail_copy}));
  SubjectOf<EmptiedByAFailure<false>> broken(with({Verb::fail_copy}));
  EXPECT_EQ(broken.verdict(script, {.exceptions = Exceptions::none}), "skipped");
  EXPECT_EQ(valid.verdict(script, {.exceptions = Exceptions::basic}), "passed");
  EXPECT_EQ(valid.verdict(script, {.exceptions = Exceptions::strong}),
            "get: missing, after insert");
  const Result result = broken.run(script, {.exceptions = Exceptions::basic});
  ASSERT_TRUE(result.failure);
  EXPECT_EQ(result.failure->rule(), Rule::size);
  EXPECT_TRUE(result.failure->position.injected);
}

TEST(Legal, TheStrongGuaranteeExemptsAHashThatThrowsInARehash) {
  // A failure in an erasure or a rehash empties it.
  struct Emptied : PlainTable {
    void may_fail() {
      Environment& environment = Environment::current();
      for (const Fault fault : {Fault::hash, Fault::equality, Fault::copy}) {
        if (!environment.fails(fault)) continue;
        entries.clear();
        throw InjectedFailure();
      }
    }
    void adjust(const Call& /*call*/) override { may_fail(); }
    Answer remove(const Call& call) override {
      may_fail();
      return PlainTable::remove(call);
    }
  };
  SubjectOf<Emptied> subject(
      with({Verb::rehash, Verb::fail_hash, Verb::fail_equal, Verb::fail_copy}));
  const auto verdict = [&subject](const std::string& failing) {
    return subject.verdict("fill 1 2\n" + failing, {.exceptions = Exceptions::strong});
  };
  EXPECT_EQ(verdict("fail-hash 1\nrehash 14"), "passed");
  EXPECT_EQ(verdict("fail-equal 1\nrehash 14"), "passed");
  EXPECT_EQ(verdict("fail-copy 1\nrehash 14"), "get: missing, after resize");
  EXPECT_EQ(verdict("fail-hash 1\nerase 7"), "get: missing, after erase");
}

struct Scanning : PlainTable {
  Answer remove(const Call& call) override {
    for (std::size_t left = entries.size(); left > 0; --left) {
      Environment::current().count(Fault::equality);
    }
    return PlainTable::remove(call);
  }
};

TEST(Legal, ARunPastItsWorkLimitEndsEarlyAndPasses) {
  SubjectOf<Scanning> subject;
  const Plan plan = make_plan(subject.contract());
  const Script script = parse_text("fill 1 1000\ndrain 1 1000");
  const Result whole = run(script, subject, plan, {.work_limit = 500'500});
  EXPECT_FALSE(whole.stopped_early());
  const Result limited = run(script, subject, plan, {.work_limit = 100'000});
  EXPECT_TRUE(limited.stopped_early());
  EXPECT_FALSE(limited.failure);
  EXPECT_LT(limited.operations, whole.operations);
}

TEST(Legal, SlownessNeedsTheCostRulesAndAGoodHash) {
  SubjectOf<Scanning> subject;
  EXPECT_EQ(subject.verdict("cost-churn 512"), "skipped");
  EXPECT_EQ(subject.verdict("hash few 2\ncost-churn 512", {.cost = true}), "passed");
  EXPECT_EQ(subject.verdict("cost-churn 512", {.cost = true}), "cost-churn: grows with size");
}

TEST(Legal, ACallThatWouldBeUndefinedChangesNothing) {
  struct Declining : PlainTable {
    bool combine(const Call& /*call*/, Table& /*other*/) override { return false; }
  };
  struct Idle : PlainTable {
    bool combine(const Call& /*call*/, Table& /*other*/) override { return true; }
  };
  EXPECT_EQ(SubjectOf<Declining>(with({Verb::swap})).verdict("set 1 1\nswap\nget 1"), "passed");
  EXPECT_NE(SubjectOf<Idle>(with({Verb::swap})).verdict("set 1 1\nswap\nget 1"), "passed");
}

}  // namespace
}  // namespace tablefuzz
