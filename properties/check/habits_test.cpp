// A table that differs from std::unordered_map in a listed way has a difference, and passes once
// that habit is accepted. What only looks like a habit is a bug.

#include <gtest/gtest.h>

#include <bit>
#include <cstdlib>

#include "plain_table.h"
#include "tablefuzz/findings/differences.h"
#include "tablefuzz/sandbox/linked_backend.h"

namespace tablefuzz {
namespace {

template <class BentTable>
class Probes {
 public:
  explicit Probes(const Contract& contract = plain_contract(), Choices choices = {})
      : subject_(contract), choices_(std::move(choices)) {}

  // Those that a search would report before it begins.
  HabitNames habits() {
    HabitNames names;
    Replayer replayer = replayer_accepting({});
    for (const Difference& each : replayer.trials().probed().differences)
      names.push_back(each.habit);
    return names;
  }

  testing::AssertionResult has_only_habit(const std::string& habit) {
    const HabitNames shown = habits();
    if (shown == HabitNames{habit}) return testing::AssertionSuccess();
    return testing::AssertionFailure() << testing::PrintToString(shown);
  }

  // The habit of the script's difference, or else what verdict_of gives.
  std::string verdict_accepting(const HabitNames& accepted, const std::string& script) {
    Replayer replayer = replayer_accepting(accepted);
    const Verdict verdict = replayer.replay({"script", parse_text(script)});
    return verdict.habit.empty() ? verdict_of(verdict.result) : verdict.habit;
  }
  std::string verdict(const std::string& script) { return verdict_accepting(habits(), script); }
  std::string first_verdict(const std::string& script) { return verdict_accepting({}, script); }

  Replayer replayer_accepting(const HabitNames& accepted) {
    Choices choices = choices_;
    choices.habits = accepted;
    return {{"table"}, choices, [this](const Choices& each, const Checks& /*checks*/) {
              return std::make_unique<LinkedBackend>(subject_,
                                                     make_plan(subject_.contract(), each));
            }};
  }

 private:
  SubjectOf<BentTable> subject_;
  Choices choices_;
};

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

TEST(Habits, AStandardTableHasNone) { EXPECT_TRUE(Probes<Standard>(standard).habits().empty()); }

TEST(Habits, EmplaceMayOverwriteIfItAlwaysDoes) {
  struct Overwriting : Standard {
    bool keeps(const Call& call) override { return call.verb == Verb::insert || size() > 50; }
  };
  const std::string script = "set 1 1\nemplace 1 2\ninsert 1 3";
  Probes<Overwriting> table(standard);
  EXPECT_TRUE(table.has_only_habit("emplace-overwrites"));
  EXPECT_EQ(table.verdict(script), "passed");
  EXPECT_EQ(table.verdict("fill 1 60\nemplace 1 2"), "get: stale, after overwrite");
  EXPECT_EQ(table.first_verdict(script), "emplace-overwrites");
}

TEST(Habits, OverwritingOnlyInASmallTableIsABug) {
  struct Wavering : Standard {
    bool keeps(const Call& call) override { return call.verb != Verb::set && size() > 8; }
  };
  Probes<Wavering> table(standard);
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
  Probes<Throwing> table(standard);
  EXPECT_TRUE(table.has_only_habit("at-throws-other"));
  EXPECT_EQ(table.verdict("at 1"), "passed");
  EXPECT_EQ(table.verdict("fill 2 40\nat 1"), "result: at misreports presence");
  EXPECT_EQ(table.first_verdict("at 1"), "at-throws-other");
}

TEST(Habits, AnAtThatAbortsIsCalledOnlyOnPresentKeys) {
  struct Aborting : Standard {
    Answer at_absent_key() override { std::abort(); }
  };
  Probes<Aborting> table(standard);
  EXPECT_TRUE(table.has_only_habit("at-needs-key"));
  EXPECT_EQ(table.verdict("at 1\nset 1 1\nat 1"), "passed");
  EXPECT_EQ(table.first_verdict("at 1"), "at-needs-key");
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
  Probes<CopyingMerge<false>> table(with({Verb::merge}));
  EXPECT_TRUE(table.has_only_habit("merge-leaves-source"));
  EXPECT_EQ(table.verdict(script), "passed");
  EXPECT_EQ(table.first_verdict(script), "merge-leaves-source");
  EXPECT_NE(Probes<CopyingMerge<true>>(with({Verb::merge})).verdict(script), "passed");
}

enum class LeftBehind : std::uint8_t { nothing, a_copy, its_count, its_index, no_slots };

template <LeftBehind left>
struct Moving : PlainTable {
  bool combine(const Call& /*call*/, Table& table) override {
    auto& other = static_cast<Moving&>(table);
    entries = other.entries;
    other.moved = std::exchange(other.entries, {});
    if (left == LeftBehind::a_copy) other.entries = other.moved;
    moved.clear();
    return true;
  }
  std::int64_t size() override {
    return PlainTable::size() + (left == LeftBehind::its_count ? std::ssize(moved) : 0);
  }
  Answer lookup(const Call& call) override {
    if (left == LeftBehind::no_slots && !moved.empty()) std::abort();
    if (left == LeftBehind::its_index && !moved.empty()) return {1, {}, Datum::integer(1)};
    return PlainTable::lookup(call);
  }
  void adjust(const Call& call) override {
    moved.clear();
    PlainTable::adjust(call);
  }

  decltype(entries) moved;
};

template <LeftBehind left>
void expect_habits_after_move(const HabitNames& habits) {
  Probes<Moving<left>> table(with({Verb::move}));
  EXPECT_EQ(table.habits(), habits);
  EXPECT_EQ(table.verdict("b: fill 1 3\nmove\nb: set 1 1"), "passed");
}

TEST(Habits, AMovedFromTableMayHoldAnythingButMustAgreeWithItself) {
  expect_habits_after_move<LeftBehind::nothing>({});
  expect_habits_after_move<LeftBehind::a_copy>({});
  expect_habits_after_move<LeftBehind::its_count>({"invalid-after-move"});
  expect_habits_after_move<LeftBehind::its_index>({"invalid-after-move"});
  expect_habits_after_move<LeftBehind::no_slots>({"invalid-after-move"});
}

TEST(Habits, ACrashInAMovesSourceIsThatDifferenceEvenIfNoProbeShowsIt) {
  struct Inline : Moving<LeftBehind::nothing> {
    std::int64_t size() override {
      if (moved.size() == 1) std::abort();
      return Moving::size();
    }
  };
  Probes<Inline> table(with({Verb::move}));
  EXPECT_TRUE(table.habits().empty());
  EXPECT_EQ(table.first_verdict("b: set 1 1\nmove"), "invalid-after-move");
}

TEST(Habits, ATableThatKeepsBothEntriesIsTestedAsAMultimap) {
  Probes<ListTable> table(with({Verb::insert, Verb::count}));
  EXPECT_TRUE(table.has_only_habit("keeps-both"));
  EXPECT_EQ(table.verdict("churn 1 4 1\nset 1 1\ninsert 1 2\ncount 1\nerase 1"), "passed");
}

TEST(Habits, ATableWhoseInsertSaysThatItInsertedIsNoMultimap) {
  struct Forgetful : ListTable {
    Answer store(const Call& call) override { return ListTable::store(call), Answer{0}; }
  };
  Probes<Forgetful> table(with({Verb::insert, Verb::count}));
  EXPECT_TRUE(table.habits().empty());
  EXPECT_NE(table.verdict_accepting({"keeps-both"}, "insert 1 1\ninsert 1 2"), "passed");
}

TEST(Habits, AListMayKeepTheLastOfARepeatedKey) {
  struct KeepingLast : PlainTable {
    Answer store(const Call& call) override {
      if (call.verb != Verb::insert_list) return PlainTable::store(call);
      const auto [first, twin, repeated] = detail::ListItems(call);
      for (const Entry& item : {repeated.value_or(first), twin}) {
        if (!holds(item.key)) PlainTable::store({Verb::set, 0, item.key, item.value});
      }
      return {};
    }
  };
  Contract contract = with({Verb::insert_list});
  contract.styles = style::repeated;
  Probes<KeepingLast> table(contract);
  EXPECT_TRUE(table.has_only_habit("list-keeps-last"));
  EXPECT_EQ(table.verdict("insert-list 2 4 repeated\ninsert-list 2 8 repeated"), "passed");
}

struct CountingFirst : PlainTable {
  Answer store(const Call& call) override {
    if (holds(call.key)) return PlainTable::store(call);
    ++uncounted;
    if (Environment::current().fails(Fault::allocation)) throw std::bad_alloc();
    --uncounted;
    return PlainTable::store(call);
  }
  std::int64_t size() override { return PlainTable::size() + uncounted; }
  int uncounted = 0;
};

TEST(Habits, BreakingAfterAnExceptionIsADifferenceUnlessSafetyIsPromised) {
  const std::string script = "fail-alloc 1\nset 1 1";
  const Contract contract = with({Verb::fail_alloc});
  Probes<CountingFirst> table(contract);
  EXPECT_TRUE(table.has_only_habit("not-exception-safe"));
  EXPECT_EQ(table.first_verdict(script), "not-exception-safe");
  EXPECT_EQ(table.verdict(script), "passed");
  EXPECT_EQ(Probes<CountingFirst>(contract, {.exceptions = Exceptions::basic})
                .verdict_accepting({"not-exception-safe"}, script),
            "size: too large, after insert");
}

TEST(Habits, ABugBesideAnInjectedFailureIsStillABug) {
  struct LosingOne : PlainTable {
    Answer store(const Call& call) override {
      if (Environment::current().fails(Fault::allocation)) throw std::bad_alloc();
      return call.key == Datum::integer(9) && !holds(Datum::integer(1)) ? Answer{}
                                                                        : PlainTable::store(call);
    }
  };
  EXPECT_EQ(
      Probes<LosingOne>(with({Verb::fail_alloc})).first_verdict("fail-alloc 1\nset 1 1\nset 9 1"),
      "get: missing, after insert");
}

TEST(Habits, AMemberThatDoesNotCompileIsADifferenceThatQuotesTheCompiler) {
  Contract contract = plain_contract();
  contract.uncompiled = {{"contains", "no member named fnd", "$table.contains($key);"}};
  Probes<PlainTable> table(contract);
  EXPECT_TRUE(table.has_only_habit("does-not-compile=contains"));
  EXPECT_EQ(table.verdict("set 1 1"), "passed");
  EXPECT_EQ(table.verdict_accepting({"does-not-compile=merge"}, "set 1 1"),
            "does-not-compile=contains");
  EXPECT_EQ(SubjectOf<PlainTable>(contract).run("size").failure.value().violations[0].got,
            "no member named fnd");
}

TEST(Habits, AnAcceptedOneThatTheTableHasLostIsOnlyAWarning) {
  Probes<Standard> table(standard);
  EXPECT_EQ(table.verdict_accepting({"emplace-overwrites"}, "set 1 1\nemplace 1 2"), "passed");
  Replayer replayer = table.replayer_accepting({"emplace-overwrites", "full-at=64"});
  EXPECT_EQ(Differences(replayer).unused_habits().size(), 2U);
}

TEST(Habits, StrictAcceptsNone) {
  struct Overwriting : Standard {
    bool keeps(const Call& call) override { return call.verb == Verb::insert; }
  };
  EXPECT_EQ(Probes<Overwriting>(standard, {.strict = true}).verdict("set 1 1\nemplace 1 2"),
            "emplace-overwrites");
}

TEST(Habits, AWrongNameOrValueIsRefusedWithTheRightOnes) {
  const auto error_for = [](const std::string& habit) -> std::string {
    try {
      make_plan({}, {.habits = {habit}});
    } catch (const std::invalid_argument& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_NE(error_for("emplace-overwrite").find("the nearest are emplace-overwrites"),
            std::string::npos);
  EXPECT_NE(error_for("full-at").find("full-at=64"), std::string::npos);
  EXPECT_NE(error_for("full-at=many").find("full-at=64"), std::string::npos);
  EXPECT_NE(error_for("moves-entries=3").find("takes no value"), std::string::npos);
  EXPECT_EQ(error_for(" Emplace_Overwrites "), "");
}

TEST(Contract, AnEqualityThatIsAlwaysFalseIsABugInAnInsertionOrderToo) {
  struct NeverEqual : PlainTable {
    std::optional<bool> equal(Table& /*other*/) override { return false; }
  };
  EXPECT_EQ(SubjectOf<NeverEqual>(with({Verb::equal}))
                .verdict("fill 1 3\nb: fill 1 3\nequal", {.order = Order::insertion}),
            "result: equal is wrong");
}

// Each erasure keeps 16 more bytes, up to a limit.
template <std::size_t MostBytes>
struct Hoarding : PlainTable {
  Answer remove(const Call& call) override {
    hoard.resize(std::min(hoard.size() + 16, MostBytes));
    return PlainTable::remove(call);
  }
  std::vector<char> hoard;
};

TEST(Contract, MemoryMustBeBoundedAtAConstantSizeWithNoOption) {
  EXPECT_EQ(SubjectOf<Hoarding<SIZE_MAX>>().verdict("cost-memory 256"),
            "cost-memory: grows at a constant size");
  EXPECT_EQ(SubjectOf<Hoarding<400'000>>().verdict("cost-memory 256"), "passed");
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
  Probes<Fixed<64>> table;
  EXPECT_TRUE(table.has_only_habit("full-at=64"));
  EXPECT_EQ(table.verdict(script), "passed");
  EXPECT_EQ((Probes<Fixed<64, WhenFull::says_so>>().verdict(script)), "passed");
  EXPECT_EQ(table.first_verdict(script), "full-at=64");
}

TEST(Habits, BeingFullAtOneSizeDoesNotExcuseAnother) {
  EXPECT_EQ(Probes<Fixed<63>>().verdict_accepting({"full-at=64"}, "fill 1 64"), "full-at=63");
}

TEST(Habits, ACapacityPastTheProbesIsMeasuredWhenItIsReached) {
  EXPECT_EQ(Probes<Fixed<1500>>().first_verdict("compare rarely\nfill 1 1600"), "full-at=1500");
}

TEST(Habits, ATableThatDeclaresItsMaxSizeNeedsNoneToRefuseMore) {
  struct Declaring : Fixed<64> {
    std::size_t max_size() override { return 64; }
  };
  Probes<Declaring> table;
  EXPECT_TRUE(table.habits().empty());
  EXPECT_EQ(table.first_verdict("fill 1 70"), "passed");
}

// As an adapter's `set`, it returns 1, or 0 when it is full.
template <bool LosesKey>
struct ReturningAStatus : PlainTable {
  Answer store(const Call& call) override {
    if (size() < 16) return PlainTable::store(call), Answer{.status = 1};
    if (LosesKey) remove(call);
    return {.status = 0};
  }
};

TEST(Habits, AFullTableMayRefuseAnOverwriteButMustKeepTheKey) {
  const std::string script = "fill 1 17\nset 1 5";
  EXPECT_EQ(Probes<ReturningAStatus<false>>().verdict_accepting({"full-at=16"}, script), "passed");
  EXPECT_EQ(Probes<ReturningAStatus<true>>().verdict_accepting({"full-at=16"}, script),
            "get: missing, after overwrite");
}

TEST(Habits, AResultThatAlwaysVariesIsNoRefusal) {
  struct Dropping : PlainTable {
    Answer store(const Call& call) override {
      if (size() < 8 || Environment::current().settings().hash.kind == HashKind::good)
        PlainTable::store(call);
      return {.status = ++calls};
    }
    std::int64_t calls = 0;
  };
  EXPECT_EQ(
      Probes<Dropping>().verdict_accepting({"gives-up-on-collisions"}, "hash constant 0\nfill 1 9"),
      "get: missing, after insert");
}

TEST(Habits, ARefusedRangeMustLeaveTheOldEntries) {
  struct Wiping : Fixed<8> {
    bool combine(const Call& /*call*/, Table& /*other*/) override {
      entries.clear();
      throw OwnError();
    }
  };
  EXPECT_EQ(Probes<Wiping>(with({Verb::insert_range}))
                .verdict_accepting({"full-at=8"}, "fill 1 5\nb: fill 11 15\ninsert-range"),
            "get: missing, after insert");
}

TEST(Habits, ReserveDoesNotExcuseAnEarlyRefusal) {
  struct Spoilt : Fixed<64> {
    void adjust(const Call& call) override { is_spoilt = call.verb == Verb::reserve; }
    Answer store(const Call& call) override {
      return is_spoilt && size() == 9 ? throw OwnError() : Fixed::store(call);
    }
    bool is_spoilt = false;
  };
  EXPECT_EQ(Probes<Spoilt>(with({Verb::reserve})).verdict("reserve 2\nfill 1 10"),
            "error: exception, after insert");
}

TEST(Habits, ARefusalMustBeSaidAndMustLeaveTheTableWhole) {
  EXPECT_EQ((Probes<Fixed<8, WhenFull::says_nothing>>().verdict("fill 1 9")),
            "get: missing, after insert");
  EXPECT_EQ((Probes<Fixed<8, WhenFull::throws_and_loses_a_key>>().verdict("fill 1 8\nset 99 1")),
            "get: missing, after insert");
}

TEST(Habits, NoTableIsFullAtTwoEntries) {
  EXPECT_EQ(Probes<Fixed<2>>().verdict("fill 1 3"), "error: exception, after insert");
}

TEST(Habits, ATableThatIsFullOfErasedEntriesHasABug) {
  struct Clogging : PlainTable {
    Answer store(const Call& call) override {
      if (!holds(call.key) && ++used_slots > 16) throw std::length_error("full");
      return PlainTable::store(call);
    }
    int used_slots = 0;
  };
  Probes<Clogging> table;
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
  Probes<AssertingRoom<50>> table;
  EXPECT_TRUE(table.has_only_habit("crashes-when-full"));
  EXPECT_EQ(table.verdict("fill 1 60\nset 1 2\nerase 1\nset 70 1\nget 70"), "passed");
  EXPECT_TRUE(Probes<AssertingRoom<51>>().verdict("fill 1 51").starts_with("crash"));
  EXPECT_EQ(table.first_verdict("fill 1 51"), "crashes-when-full");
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
  Probes<GivingUp<false>> table;
  EXPECT_TRUE(table.has_only_habit("gives-up-on-collisions"));
  EXPECT_EQ(table.verdict("hash constant 0\nfill 1 9\nget 9"), "passed");
  EXPECT_EQ(table.verdict("hash identity\nfill 1024 9216 1024"), "passed");
  EXPECT_EQ(table.verdict("hash identity\nfill 1 9"), "error: exception, after insert");
}

TEST(Habits, ATableMayBlowUpOnlyOnKeysThatReallyCollide) {
  Probes<GivingUp<true>> table;
  EXPECT_TRUE(table.has_only_habit("gives-up-on-collisions"));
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
  Probes<PowersOfTwo<false>> throwing(with({Verb::rehash}));
  EXPECT_TRUE(throwing.has_only_habit("rehash-throws"));
  EXPECT_EQ(throwing.verdict(script), "passed");
  Probes<PowersOfTwo<true>> asserting(with({Verb::rehash}));
  EXPECT_TRUE(asserting.has_only_habit("rehash-takes=0..:powers-of-two"));
  EXPECT_EQ(asserting.verdict(script), "passed");
  EXPECT_EQ(asserting.verdict("fill 1 5\nrehash 32"), "error: exception, after resize");
}

TEST(Habits, OnlyTooFewBucketsIsTakenForAClampedArgument) {
  static const char* symptom = nullptr;
  struct Complaining : PlainTable {
    void adjust(const Call& /*call*/) override {
      Environment::current().complain({Rule::result, symptom, "one thing", "another"});
    }
  };
  symptom = "too few buckets";
  EXPECT_EQ(Probes<Complaining>(with({Verb::rehash})).verdict("rehash 9"), "passed");
  symptom = "empty";
  EXPECT_EQ(Probes<Complaining>(with({Verb::rehash})).verdict("rehash 9"),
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
  Probes<ReservingAKey<true>> table;
  EXPECT_TRUE(table.has_only_habit("refuses-keys=9223372036854775807"));
  EXPECT_EQ(table.verdict("set 9223372036854775807 1"), "passed");
}

TEST(Habits, AKeyThatIsSilentlyLostIsAFindingThatNamesTheDeclaration) {
  const Result result = SubjectOf<ReservingAKey<false>>().run("set 9223372036854775807 1");
  ASSERT_TRUE(result.failure);
  EXPECT_TRUE(result.failure->violations.front().got.ends_with("--skip key=9223372036854775807)"));
}

}  // namespace
}  // namespace tablefuzz
