// A table that knowingly differs from std::unordered_map passes, and is told how it differs. What
// only looks like a habit is a finding.
#include <gtest/gtest.h>

#include <bit>
#include <cstdlib>

#include "plain_table.h"
#include "tablefuzz/sandbox/linked_backend.h"

namespace tablefuzz {
namespace {

// A table whose habits have been learned, as they are before a search.
template <class BentTable>
class Learned {
 public:
  explicit Learned(const Contract& contract = plain_contract(), const Choices& choices = {})
      : subject_(contract), backend_(subject_, make_plan(contract, choices)) {}

  const std::vector<std::string>& habits() const { return backend_.plan().habits.notes; }
  testing::AssertionResult has_only_habit(const std::string& words) const {
    if (habits().size() == 1 && habits()[0].find(words) != std::string::npos)
      return testing::AssertionSuccess();
    return testing::AssertionFailure() << testing::PrintToString(habits());
  }
  std::string verdict(const std::string& script) {
    return verdict_of(backend_.judge(parse_text(script), Patience::full));
  }

 private:
  SubjectOf<BentTable> subject_;
  LinkedBackend backend_;
};

const Choices strict{.strict = true};
struct OwnError {};

// As the standard has it: `insert` and `emplace` keep what is there, and `at` throws.
struct Standard : PlainTable {
  Answer lookup(const Call& call) override {
    const Answer answer = PlainTable::lookup(call);
    return call.verb == Verb::at && answer.matches == 0 ? at_absent_key() : answer;
  }
  virtual Answer at_absent_key() { throw std::out_of_range("at"); }

  Answer store(const Call& call) override {
    return keeps(call) && holds(call.key) ? Answer{1} : PlainTable::store(call);
  }
  virtual bool keeps(const Call& call) { return call.verb != Verb::set; }
};

const Contract standard = with({Verb::at, Verb::insert, Verb::emplace, Verb::rehash});

TEST(Habits, AStandardTableHasNone) { EXPECT_TRUE(Learned<Standard>(standard).habits().empty()); }

TEST(Habits, EmplaceMayOverwriteIfItAlwaysDoes) {
  struct Overwriting : Standard {
    bool keeps(const Call& call) override { return call.verb == Verb::insert || size() > 50; }
  };
  const std::string script = "set 1 1\nemplace 1 2\ninsert 1 3";
  Learned<Overwriting> table(standard);
  EXPECT_TRUE(table.has_only_habit("emplace overwrites"));
  EXPECT_EQ(table.verdict(script), "passed");
  EXPECT_EQ(table.verdict("fill 1 60\nemplace 1 2"), "get: stale, after overwrite");
  EXPECT_EQ(Learned<Overwriting>(standard, strict).verdict(script), "get: stale, after overwrite");
}

TEST(Habits, OverwritingOnlyInASmallTableIsABug) {
  struct Wavering : Standard {
    bool keeps(const Call& call) override { return call.verb != Verb::set && size() > 8; }
  };
  Learned<Wavering> table(standard);
  EXPECT_TRUE(table.habits().empty());
  EXPECT_EQ(table.verdict("set 1 1\ninsert 1 2"), "get: stale, after overwrite");
}

TEST(Habits, AtMayThrowATypeOfItsOwn) {
  struct Throwing : Standard {
    Answer at_absent_key() override {
      if (size() < 30) throw OwnError();
      return {.matches = 1, .value = Datum::integer(0)};
    }
  };
  Learned<Throwing> table(standard);
  EXPECT_TRUE(table.has_only_habit("other than std::out_of_range"));
  EXPECT_EQ(table.verdict("at 1"), "passed");
  EXPECT_EQ(table.verdict("fill 2 40\nat 1"), "result: at misreports presence");
  EXPECT_EQ(Learned<Throwing>(standard, strict).verdict("at 1"), "get: exception");
}

TEST(Habits, AnAtThatAbortsIsCalledOnlyOnPresentKeys) {
  struct Aborting : Standard {
    Answer at_absent_key() override { std::abort(); }
  };
  Learned<Aborting> table(standard);
  EXPECT_TRUE(table.has_only_habit("does not throw"));
  EXPECT_EQ(table.verdict("at 1\nset 1 1\nat 1"), "passed");
  EXPECT_TRUE(Learned<Aborting>(standard, strict).verdict("at 1").starts_with("crash"));
}

template <bool LosesOwnValue>
struct CopyingMerge : PlainTable {
  bool combine(const Call& /*call*/, Table& other) override {
    for (const auto& entry : static_cast<CopyingMerge&>(other).entries) {
      if (!entries.insert(entry).second && LosesOwnValue) entries.erase(entry.first);
    }
    return true;
  }
};

TEST(Habits, MergeMayLeaveItsSourceButMustNotLoseAKey) {
  const std::string script = "b: set 1 1\nmerge\nb: get 1\nmerge";
  Learned<CopyingMerge<false>> table(with({Verb::merge}));
  EXPECT_TRUE(table.has_only_habit("merge leaves"));
  EXPECT_EQ(table.verdict(script), "passed");
  EXPECT_NE(Learned<CopyingMerge<false>>(with({Verb::merge}), strict).verdict(script), "passed");
  EXPECT_NE(Learned<CopyingMerge<true>>(with({Verb::merge})).verdict(script), "passed");
}

TEST(Habits, ATableThatKeepsBothEntriesIsTestedAsAMultimap) {
  Learned<ListTable> table(with({Verb::insert, Verb::count}));
  EXPECT_TRUE(table.has_only_habit("multimap"));
  EXPECT_EQ(table.verdict("churn 1 4 1\nset 1 1\ninsert 1 2\ncount 1\nerase 1"), "passed");
}

enum class WhenFull : std::uint8_t { throws, says_so, says_nothing, throws_and_loses_a_key };

template <int Capacity, WhenFull Response = WhenFull::throws>
struct Fixed : PlainTable {
  Answer store(const Call& call) override {
    if (size() < Capacity || holds(call.key)) return PlainTable::store(call);
    if (Response == WhenFull::says_so) return {.may_be_refusal = true};
    if (Response == WhenFull::says_nothing) return {};
    if (Response == WhenFull::throws_and_loses_a_key && call.key == Datum::integer(99))
      entries.erase(entries.begin());
    throw OwnError();
  }
};

TEST(Habits, AFullTableMayRefuseAndTheScriptGoesOn) {
  const std::string script = "fill 1 65\nget 65\nerase 1\nset 65 1\nset 66 1\nset 2 0";
  Learned<Fixed<64>> table;
  EXPECT_TRUE(table.has_only_habit("it is full at 64 entries, and refuses more"));
  EXPECT_EQ(table.verdict(script), "passed");
  EXPECT_EQ((Learned<Fixed<64, WhenFull::says_so>>().verdict(script)), "passed");
  EXPECT_EQ(Learned<Fixed<64>>(plain_contract(), strict).verdict(script),
            "error: exception, after insert");
}

TEST(Habits, ACapacityPastTheProbesIsMeasuredWhenItIsReached) {
  const Result result = SubjectOf<Fixed<1500>>().run("compare rarely\nfill 1 1600");
  EXPECT_EQ(verdict_of(result), "passed");
  EXPECT_EQ(result.full_at, 1500U);
}

TEST(Habits, ARefusalMustBeSaidAndMustLeaveTheTableWhole) {
  EXPECT_EQ((Learned<Fixed<8, WhenFull::says_nothing>>().verdict("fill 1 9")),
            "get: missing, after insert");
  EXPECT_EQ((Learned<Fixed<8, WhenFull::throws_and_loses_a_key>>().verdict("fill 1 8\nset 99 1")),
            "get: missing, after insert");
}

TEST(Habits, NoTableIsFullAtTwoEntries) {
  EXPECT_EQ(Learned<Fixed<2>>().verdict("fill 1 3"), "error: exception, after insert");
}

TEST(Habits, ATableThatIsFullOfErasedEntriesHasABug) {
  struct Clogging : PlainTable {
    Answer store(const Call& call) override {
      if (!holds(call.key) && ++used_slots > 16) throw std::length_error("full");
      return PlainTable::store(call);
    }
    int used_slots = 0;
  };
  Learned<Clogging> table;
  EXPECT_EQ(table.verdict("fill 1 17"), "passed");
  EXPECT_EQ(table.verdict("fill 1 4\nchurn 1 4 20"), "error: exception, after insert");
}

template <std::size_t Declared>
struct AssertingRoom : PlainTable {
  Answer store(const Call& call) override {
    if (size() == 50) std::abort();
    return PlainTable::store(call);
  }
  std::size_t max_size() override { return Declared; }
};

TEST(Habits, ATableMayCrashOnlyPastTheSizeThatItDeclares) {
  Learned<AssertingRoom<50>> table;
  EXPECT_TRUE(table.has_only_habit("max_size() of 50"));
  EXPECT_EQ(table.verdict("fill 1 60\nset 1 2\nerase 1\nset 70 1\nget 70"), "passed");
  EXPECT_TRUE(Learned<AssertingRoom<51>>().verdict("fill 1 51").starts_with("crash"));
  EXPECT_TRUE(Learned<AssertingRoom<50>>(plain_contract(), strict)
                  .verdict("fill 1 51")
                  .starts_with("crash"));
}

// Under any hash but the good one, it gives up at its ninth key.
template <bool ByGrowing>
struct GivingUp : PlainTable {
  Answer store(const Call& call) override {
    Environment& environment = Environment::current();
    if (size() < 8 || environment.settings().hash.kind == HashKind::good)
      return PlainTable::store(call);
    if (!ByGrowing) throw OwnError();
    for (std::size_t bytes = 1 << 20;; bytes *= 2)
      environment.deallocate(environment.allocate(bytes, 8), bytes);
  }
};

TEST(Habits, ATableMayGiveUpOnlyOnKeysThatReallyCollide) {
  Learned<GivingUp<false>> table;
  EXPECT_TRUE(table.has_only_habit("it refuses a key when many collide"));
  EXPECT_EQ(table.verdict("hash constant 0\nfill 1 9\nget 9"), "passed");
  EXPECT_EQ(table.verdict("hash identity\nfill 1024 9216 1024"), "passed");
  EXPECT_EQ(table.verdict("hash identity\nfill 1 9"), "error: exception, after insert");
}

TEST(Habits, ATableMayBlowUpOnlyOnKeysThatReallyCollide) {
  Learned<GivingUp<true>> table;
  EXPECT_TRUE(table.has_only_habit("it grows without limit"));
  EXPECT_EQ(table.verdict("hash constant 0\nfill 1 9"), "cut short");
  EXPECT_EQ(table.verdict("hash identity\nfill 1 9"), "memory: blow-up, after insert");
}

template <bool Asserts>
struct PowersOfTwo : PlainTable {
  void adjust(const Call& call) override {
    if (call.verb != Verb::rehash) return PlainTable::adjust(call);
    const bool is_wrong = std::popcount<std::uint64_t>(call.numbers[0]) > 1;
    if (is_wrong && Asserts) std::abort();
    if (is_wrong || (size() == 5 && call.numbers[0] == 32)) throw OwnError();
  }
};

TEST(Habits, AnArgumentMayBeRefusedIfAnEmptyTableRefusesItToo) {
  const std::string script = "set 1 1\nrehash 3\nrehash 77\nrehash 32";
  Learned<PowersOfTwo<false>> throwing(with({Verb::rehash}));
  EXPECT_TRUE(throwing.has_only_habit("rehash throws"));
  EXPECT_EQ(throwing.verdict(script), "passed");
  Learned<PowersOfTwo<true>> asserting(with({Verb::rehash}));
  EXPECT_TRUE(asserting.has_only_habit("rehash asserts"));
  EXPECT_EQ(asserting.verdict(script), "passed");
  EXPECT_EQ(asserting.verdict("fill 1 5\nrehash 32"), "error: exception, after resize");
}

TEST(Habits, OnlyTooFewBucketsIsTakenForAClampedArgument) {
  static const char* symptom = nullptr;
  struct Complaining : PlainTable {
    void adjust(const Call& /*call*/) override {
      Environment::current().complain({"result", symptom, "one thing", "another"});
    }
  };
  symptom = "too few buckets";
  EXPECT_EQ(Learned<Complaining>(with({Verb::rehash})).verdict("rehash 9"), "passed");
  symptom = "empty";
  EXPECT_EQ(Learned<Complaining>(with({Verb::rehash})).verdict("rehash 9"),
            "result: empty, after resize");
}

template <bool Asserts>
struct ReservingAKey : PlainTable {
  Answer store(const Call& call) override {
    if (call.key != Datum::integer(INT64_MAX)) return PlainTable::store(call);
    if (Asserts) std::abort();
    return {};
  }
};

TEST(Habits, AKeyThatIsRefusedIsLeftOut) {
  Learned<ReservingAKey<true>> table;
  EXPECT_TRUE(table.has_only_habit("refuses the key 9223372036854775807"));
  EXPECT_EQ(table.verdict("set 9223372036854775807 1"), "passed");
}

TEST(Habits, AKeyThatIsSilentlyLostIsAFindingThatNamesTheDeclaration) {
  const Result result = SubjectOf<ReservingAKey<false>>().run("set 9223372036854775807 1");
  ASSERT_TRUE(result.failure);
  EXPECT_TRUE(result.failure->violations.front().got.ends_with("--skip key=9223372036854775807)"));
}

}  // namespace
}  // namespace tablefuzz
