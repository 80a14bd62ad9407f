// Stale loads, fences, weak exchanges and `volatile`: what is shown, and that all of it is legal.
#include <gtest/gtest.h>

#include <regex>

#include "hunt.h"
#include "litmus.h"
#include "orders.h"
#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/sandbox/step_place.h"
#include "tablefuzz/script/text.h"
#include "tablefuzz/threads/weak_memory.h"
#include "waits.h"

namespace tablefuzz {
namespace {

enum class Outcome : std::uint8_t { forbidden, shown, not_modelled };

struct Litmus {
  const char* name;
  const char* program;
  const char* outcome;
  Outcome expected;
};

// clang-format off
constexpr Litmus litmus_tests[] = {
    {"message passing", "Wx.rlx Wy.rel | Ry.acq Rx.rlx", "10", Outcome::forbidden},
    {"with no release", "Wx.rlx Wy.rlx | Ry.acq Rx.sc", "10", Outcome::shown},
    {"with no acquire", "Wx.rlx Wy.sc | Ry.rlx Rx.rlx", "10", Outcome::shown},
    {"with fences", "Wx.rlx F.rel Wy.rlx | Ry.rlx F.acq Rx.rlx", "10", Outcome::forbidden},
    {"with one fence", "Wx.rlx F.rel Wy.rlx | Ry.acq Rx.rlx", "10", Outcome::forbidden},
    {"with a fence too early", "F.rel Wx.rlx Wy.rlx | Ry.rlx F.acq Rx.rlx", "10", Outcome::shown},
    {"with the other too early", "Wx.rlx Wy.rel | F.acq Ry.rlx Rx.rlx", "10", Outcome::shown},
    {"with the fences swapped", "Wx.rlx F.acq Wy.rlx | Ry.rlx F.rel Rx.rlx", "10", Outcome::shown},
    {"through a third thread", "Wx.rlx | Rx.rlx Wy.rel | Ry.acq Rx.rlx", "110", Outcome::forbidden},
    {"through it weakly", "Wx.rel | Rx.acq Wy.rlx | Ry.acq Rx.acq", "110", Outcome::shown},
    {"store buffering", "Wx.sc Ry.sc | Wy.sc Rx.sc", "00", Outcome::forbidden},
    {"with release and acquire", "Wx.rel Ry.acq | Wy.rel Rx.acq", "00", Outcome::shown},
    {"with one weaker store", "Wx.rel Ry.sc | Wy.sc Rx.sc", "00", Outcome::shown},
    {"with seq_cst fences", "Wx.rlx F.sc Ry.rlx | Wy.rlx F.sc Rx.rlx", "00", Outcome::forbidden},
    {"with one such fence", "Wx.rlx F.sc Ry.rlx | Wy.sc Rx.sc", "00", Outcome::forbidden},
    {"with acq_rel fences", "Wx.rlx F.ar Ry.rlx | Wy.rlx F.ar Rx.rlx", "00", Outcome::shown},
    {"coherence of two loads", "Wx.rlx Wx.rlx | Rx.rlx Rx.rlx", "21", Outcome::forbidden},
    {"of a store and a load", "Wx.rlx | Wx.rlx Rx.rlx", "0", Outcome::forbidden},
    {"of two readers", "Wx.rlx | Wx.rlx | Rx.rlx Rx.rlx | Rx.rlx Rx.rlx", "1221", Outcome::forbidden},
    {"of two exchanges", "Ux.rlx | Ux.rlx", "00", Outcome::forbidden},
    {"IRIW", "Wx.sc | Wy.sc | Rx.sc Ry.sc | Ry.sc Rx.sc", "1010", Outcome::forbidden},
    {"with acquires", "Wx.sc | Wy.sc | Rx.acq Ry.acq | Ry.acq Rx.acq", "1010", Outcome::shown},
    {"with a fence", "Wx.rlx | Wy.rlx | Rx.rlx F.sc Ry.rlx | Ry.sc Rx.sc", "1010", Outcome::forbidden},
    {"a release sequence", "Wx.rlx Wy.rel | Uy.rlx | Ry.acq Rx.rlx", "120", Outcome::forbidden},
    {"that a store ends", "Wx.rlx Wy.rel | Ry.rlx Wy.rlx | Ry.acq Rx.rlx", "120", Outcome::shown},
    {"even its own thread's", "Wx.rlx Wy.rel Wy.rlx | Ry.acq Rx.rlx", "20", Outcome::shown},
    {"load buffering", "Rx.rlx Wy.rlx | Ry.rlx Wx.rlx", "11", Outcome::not_modelled},
    {"with orders", "Rx.acq Wy.rel | Ry.acq Wx.rel", "11", Outcome::forbidden},
    {"stores that cross", "Wx.rlx Wy.rlx Ry.rlx | Wy.rlx Wx.rlx Rx.rlx", "21", Outcome::not_modelled},
};
// clang-format on

TEST(Litmus, OnRealThreadsEachTestShowsJustWhatTheStandardAllowsInOneOrder) {
  threads::require_sanitizer();
  Child child([](int /*messages*/) {
    int wrong = 0;
    for (const Litmus& test : litmus_tests) {
      const litmus::Verdict verdict = litmus::by_the_standard(test.program);
      const litmus::Outcomes shown = litmus::shown_by_the_scheduler(test.program);
      if (shown == verdict.in_one_order &&
          shown.contains(test.outcome) == (test.expected == Outcome::shown) &&
          verdict.allowed.contains(test.outcome) == (test.expected != Outcome::forbidden))
        continue;
      std::fprintf(stderr, "%s: %s shows %s\n", test.name, test.program,
                   testing::PrintToString(shown).c_str());
      ++wrong;
    }
    return wrong;
  });
  EXPECT_TRUE(child.wait().success()) << child.output;
}

TEST(Litmus, RandomProgramsShowJustWhatTheStandardAllowsInOneOrder) {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    const std::string program = litmus::random_program(seed);
    ASSERT_EQ(litmus::shown_by_the_model(program), litmus::by_the_standard(program).in_one_order)
        << program;
  }
}

TEST(WeakMemory, GivesTheLatestValueOfWhatItCannotFollow) {
  const auto memory = std::make_unique<threads::WeakMemory>();
  const auto access = [](int thread, threads::Bits held, std::uintptr_t at = 64,
                         std::uint8_t size = 4) {
    return threads::WeakMemory::Access{thread, at, size, __ATOMIC_RELAXED, held};
  };
  const auto missable_after = [&](const std::function<void()>& event, threads::Bits held = 1) {
    memory->restart();
    memory->store(access(1, 0), 1);
    event();
    return memory->missable(access(2, held));
  };
  EXPECT_EQ(missable_after([&] { memory->store(access(1, 0, 68), 1); }), 1);
  EXPECT_EQ(missable_after([] {}, 5), 0) << "a plain write";
  EXPECT_EQ(missable_after([&] { memory->load(access(3, 0, 66, 2)); }), 0) << "mixed sizes";
  EXPECT_EQ(missable_after([&] { memory->forget(48, 16); }), 1);
  EXPECT_EQ(missable_after([&] { memory->forget(48, 17); }), 0) << "freed memory";
  const auto fill_with_others = [&] {
    for (std::uintptr_t at = 128; at < 8192; at += 4) memory->store(access(1, 0, at), 1);
  };
  EXPECT_EQ(missable_after(fill_with_others), 0) << "too many atomics";
  const auto store_often = [&] {
    for (int stores = 0; stores < 20; ++stores) memory->store(access(1, 1), 1);
  };
  EXPECT_EQ(missable_after(store_often), limits::missed_stores);
}

struct Searched {
  explicit Searched(std::unique_ptr<Subject> given, std::vector<std::string> skip = {})
      : subject(std::move(given)),
        backend(*subject, hunt::plan_for(*subject, 2, std::move(skip)),
                CrashTriage({"addr2line"})) {}

  std::optional<hunt::Found> search(std::size_t schedules) {
    return hunt::first_failure(*subject, backend, 1, schedules);
  }
  std::optional<Failure> judge(std::string_view text) {
    return backend.judge(parse_text(text), TimeLimit::full).failure;
  }

  std::unique_ptr<Subject> subject;
  LinkedBackend backend;
};

std::unique_ptr<Subject> weakened(planted::Design design, planted::Order order) {
  std::unique_ptr<Subject> subject = planted::make_subject(design);
  planted::weakened_order = order;
  return subject;
}

TEST(WeakenedOrders, AreFoundUnlessTheyAreHarmless) {
  for (const planted::Weakening& each : planted::weakenings) {
    const bool is_bug = each.harmless_since.empty();
    const std::unique_ptr<Subject> subject = weakened(each.design, each.order);
    LinkedBackend backend(*subject, hunt::plan_for(*subject, 2));
    EXPECT_EQ(hunt::first_failure(*subject, backend, 1, is_bug ? 50'000 : 300).has_value(), is_bug)
        << each.name;
  }
}

TEST(StaleLoads, AreExplainedByTheStoreSeenAndTheStoreMissed) {
  Searched table(weakened(planted::Design::seqlock, planted::Order::reader_loads_sequence));
  const auto failure =
      table.judge("set 1 5\nerase 1\nt1: get 1\nt1: stale 3\nt1: switch 0\nt2: set 1 7\n");
  ASSERT_TRUE(failure);
  const std::string log = std::regex_replace(failure->log, std::regex(":[0-9]+"), ":N");
  EXPECT_NE(log.find("  loads a stale value at seqlock_table.h:N\n  -> found 5\n"), log.npos)
      << log;
  EXPECT_NE(log.find("t1's load at seqlock_table.h:N is stale, as C++ allows:\n"
                     "  it sees   5, which the set-up stored at seqlock_table.h:N\n"
                     "  it misses 7, which t2 stored at seqlock_table.h:N\n"),
            log.npos)
      << log;
}

TEST(StaleLoads, MissNothingOfACallThatReturnedBeforeTheirsBegan) {
  Searched table(weakened(planted::Design::seqlock, planted::Order::reader_loads_sequence));
  EXPECT_FALSE(
      table.judge("t2: set 1 7\nt1: get 1\nt1: stale 1 8\nt1: stale 2 8\nt1: stale 3 8\n"));
}

TEST(StaleLoads, AreMinimisedAwayUnlessTheFailureNeedsThem) {
  Searched table(weakened(planted::Design::seqlock, planted::Order::reader_loads_sequence));
  const Script script = parse_text(
      "t1: get 1\nt1: stale 3\nt1: stale 9 2\nt1: switch 0\nt2: set 1 7\nt2: fail-exchange 1\n");
  const std::optional<Failure> failure = table.backend.judge(script, TimeLimit::full).failure;
  ASSERT_TRUE(failure);
  const Finding finding = minimise(table.backend, script, *failure, std::chrono::minutes(5));
  EXPECT_EQ(finding.script.operations,
            parse_text("t1: get 1\nt1: stale 3\nt1: switch 0\nt2: set 1 1\n").operations)
      << to_text(finding.script);
  EXPECT_TRUE(finding.reproduction.steady());
}

TEST(StaleLoads, CanBeSkipped) {
  EXPECT_FALSE(
      Searched(weakened(planted::Design::seqlock, planted::Order::reader_loads_sequence), {"stale"})
          .judge("t1: get 1\nt1: stale 3\nt1: switch 0\nt2: set 1 7\n"));
}

TEST(WeakExchanges, FailSpuriouslyAndStrongOnesDoNot) {
  for (const char* lock : {"weak_exchange_once", "wide_weak_exchange_once"}) {
    const auto found = Searched(waits::make_subject(lock)).search(200);
    ASSERT_TRUE(found) << lock;
    EXPECT_NE(found->failure.log.find("a weak exchange fails spuriously at waits.cpp:"),
              std::string::npos)
        << found->failure.log;
  }
  EXPECT_FALSE(Searched(waits::make_subject("strong_exchange_once"))
                   .judge("t1: set 1 1\nt1: fail-exchange 1\n"));
}

TEST(Locks, ThatAreWrongUnderWeakMemoryOrFairQueuesAreFound) {
  for (const auto& [lock, rule] : {std::pair("fence_too_early", Rule::race),
                                   {"volatile_test_then_set", Rule::crash},
                                   {"read_lock_twice", Rule::deadlock}}) {
    const std::unique_ptr<Subject> subject = waits::make_subject(lock);
    std::vector<std::string> skip;
    if (rule != Rule::race) skip.emplace_back("race");
    LinkedBackend backend(*subject, hunt::plan_for(*subject, 2, skip));
    const auto found = hunt::first_failure(*subject, backend, 1, 5000);
    ASSERT_TRUE(found) << lock;
    EXPECT_EQ(found->failure.rule(), rule) << lock;
  }
}

TEST(Findings, BlameTheCallThatIsStuckAndNotTheLastToRun) {
  // The reader never leaves the lock's loop, and the writer is let go on without it.
  const auto failure =
      Searched(waits::make_subject("endless_loop")).judge("t1: set 1 1\nt1: switch 1\nt2: get 1\n");
  ASSERT_TRUE(failure);
  EXPECT_EQ(failure->position.step, 2U);
}

TEST(Findings, NameTheCallerOfAWrapperOfAnAtomic) {
  const std::string load = "    #0 in load /usr/include/c++/12/bits/atomic_base.h:488";
  const std::string table = "    #1 in folly::AtomicHashMap::find /src/table.h:88";
  EXPECT_EQ(step_place_of({load, table}), "table.h:88");
  for (const std::string wrapper :
       {"Word::loadAcquire", "AO_load", "SpinLock::try_lock", "Word::operator="}) {
    EXPECT_EQ(step_place_of({load, "    #0 in " + wrapper + " /src/word.h:12", table}),
              "table.h:88 (in word.h:12)");
  }
}

}  // namespace
}  // namespace tablefuzz
