// Scripts with threads, on tables that are linked in: the search, the scheduler and the judgement.
#include <gtest/gtest.h>

#include <regex>

#include "hunt.h"
#include "plain_table.h"
#include "planted.h"
#include "tablefuzz/script/text.h"
#include "tablefuzz/threads/linearizability.h"
#include "waits.h"

namespace tablefuzz {
namespace {

using planted::Design;
using planted::Fault;

struct Hunted {
  explicit Hunted(std::unique_ptr<Subject> given, int threads = 2,
                  std::vector<std::string> skip = {}, CrashTriage triage = CrashTriage())
      : subject(std::move(given)),
        backend(*subject, hunt::plan_for(*subject, threads, std::move(skip)), std::move(triage)) {}

  std::optional<hunt::Found> search(std::size_t schedules) {
    return hunt::first_failure(*subject, backend, 1, schedules);
  }
  std::optional<Failure> judge(std::string_view text) {
    return backend.judge(parse_text(text), TimeLimit::full).failure;
  }
  void expect_nothing_in(std::size_t schedules) {
    if (const auto found = search(schedules))
      ADD_FAILURE() << to_text(found->script) << explain({found->script, found->failure});
  }

  std::unique_ptr<Subject> subject;
  LinkedBackend backend;
};

bool matches(const std::string& text, const char* pattern) {
  return std::regex_search(text, std::regex(pattern));
}

TEST(Schedules, FindThePlantedFaults) {
  for (const planted::Planted& planted : planted::catalogue) {
    // These take tens of thousands of schedules, and are left to the benchmark.
    if (planted.fault == Fault::third_push_is_a_store ||
        planted.fault == Fault::shards_share_sequence)
      continue;
    Hunted table(make_subject(planted.design, planted.fault), planted.threads);
    const auto found = table.search(100'000);
    ASSERT_TRUE(found) << planted.name;
    planted::active_fault = Fault::none;
    EXPECT_FALSE(table.backend.judge(found->script, TimeLimit::full).failure) << planted.name;
  }
}

TEST(Schedules, FindNothingInTheCorrectTables) {
  for (const Design design : {Design::striped, Design::lock_free, Design::seqlock})
    Hunted(make_subject(design), 4).expect_nothing_in(1500);
}

TEST(Schedules, FindNothingUnderAnyWayToWait) {
  for (const std::string_view lock : waits::controlled()) {
    SCOPED_TRACE(lock);
    Hunted(waits::make_subject(lock), 3).expect_nothing_in(100);
  }
}

TEST(Schedules, MinimisingRemovesCallsThreadsAndSwitches) {
  Hunted table(make_subject(Design::lock_free, Fault::erase_loads_then_stores), 4);
  const Script script = parse_text(
      "fill 1 9\nt2: get 3\nt2: switch 1\nt4: erase 5\nt4: switch 2\nt1: set 20 1\nt3: erase 5\n"
      "t2: get 4\n");
  const std::optional<Failure> failure = table.backend.judge(script, TimeLimit::full).failure;
  ASSERT_TRUE(failure);
  const Finding finding = minimise(table.backend, script, *failure, std::chrono::minutes(5));
  EXPECT_EQ(finding.script.operations,
            parse_text("set 1 1\nt1: erase 1\nt1: switch 2\nt2: erase 1\n").operations)
      << to_text(finding.script);
  EXPECT_TRUE(finding.reproduction.steady());
}

TEST(Schedules, MinimisingBeginsACallLaterInPlaceOfStoppingIt) {
  Hunted table(make_subject(Design::lock_free, Fault::third_push_is_a_store));
  const Script script = parse_text(
      "hash identity\nt1: set 8 1\nt1: switch 0\nt2: set 16 1\nt2: switch 1\nt1: set 24 1\n"
      "t1: switch 0\nt2: switch 1\nt1: set 32 1\nt1: switch 0\nt2: switch 1\n");
  const std::optional<Failure> failure = table.backend.judge(script, TimeLimit::full).failure;
  ASSERT_TRUE(failure);
  const Script minimised =
      minimise(table.backend, script, *failure, std::chrono::minutes(5)).script;
  EXPECT_EQ(minimised.operations.size(), 7U) << to_text(minimised);  // four calls, three switches
}

TEST(Findings, ShowTheThreadsSideBySideWithTheLineOfEachSwitch) {
  Hunted table(make_subject(Design::lock_free, Fault::erase_loads_then_stores), 2, {},
               CrashTriage({"addr2line"}));
  EXPECT_FALSE(table.judge("set 1 1\nt1: erase 1\nt2: erase 1\n"));
  const auto failure = table.judge("set 1 1\nt1: erase 1\nt1: switch 2\nt2: erase 1\n");
  ASSERT_TRUE(failure);
  EXPECT_EQ(failure->identity(), "linearizable: erase finds what is not there");
  EXPECT_TRUE(matches(failure->log,
                      "^t1 +t2\nerase 1\n  stops at lock_free_table.h:[0-9]+\n +erase 1 -> "
                      "present\n  goes on, -> present\n"))
      << failure->log;
}

TEST(Findings, AreNamedAfterTheirKindAndHaveAPicture) {
  const std::tuple<Design, Fault, const char*, const char*> rows[] = {
      {Design::striped, Fault::value_read_after_unlock, "set 1 1\nt1: get 1\nt2: set 1 1\n",
       "^race: data race"},
      {Design::striped, Fault::growth_locks_own_stripe_first,
       "fill 1 8\nt1: set 9 1\nt1: switch 2\nt2: reserve 0\n", "^deadlock: waiting for a mutex$"},
      {Design::striped, Fault::retry_keeps_old_size,
       "fill 1 4\nt1: update 3 1\nt1: switch 1\nt2: set 5 1\n", "^livelock: no call returns$"},
      {Design::seqlock, Fault::growth_frees_old_slots,
       "fill 1 5\nt1: get 5\nt1: switch 2\nt2: set 5 1\n", "^crash: heap-use-after-free"}};
  for (const auto& [design, fault, script, identity] : rows) {
    // Otherwise the freeing is reported first, as a race with a read.
    std::vector<std::string> skip;
    if (design == Design::seqlock) skip.emplace_back("race");
    const auto failure = Hunted(make_subject(design, fault), 2, skip).judge(script);
    ASSERT_TRUE(failure) << identity;
    EXPECT_TRUE(matches(failure->identity(), identity)) << failure->identity();
    EXPECT_TRUE(matches(failure->log, "^t1 +t2\n")) << failure->log;
  }
}

TEST(Findings, OfADataRaceRepeatInANewProcess) {
  // The sanitizer forgets an access to this node in some runs.
  EXPECT_TRUE(
      Hunted(make_subject(Design::striped, Fault::value_read_after_unlock), 2, {"erase", "clear"})
          .search(5000));
}

TEST(Findings, OfADataRaceDoNotDependOnWhatTheSanitizerForgets) {
  for (const char* script : {"set 1 1\nt1: get 1\nt2: set 1 1", "set 1 1\nt2: get 1\nt1: set 1 2",
                             "fill 1 3\nt1: get 2\nt2: update 2 1"}) {
    EXPECT_TRUE(Hunted(make_subject(Design::striped, Fault::value_read_after_unlock)).judge(script))
        << script;
  }
}

TEST(Waits, ThatAreWrongAreFound) {
  for (const auto& [lock, rule] : {std::pair("wait_without_loop", Rule::race),
                                   {"fence_missing", Rule::race},
                                   {"endless_loop", Rule::hang}}) {
    const auto found = Hunted(waits::make_subject(lock)).search(5000);
    ASSERT_TRUE(found) << lock;
    EXPECT_EQ(found->failure.rule(), rule) << lock;
  }
}

TEST(Waits, ForAPassOverALargeTableAreNoLivelock) {
  EXPECT_FALSE(Hunted(waits::make_subject("long_scan")).judge("t1: set 1 1\nt2: set 1 2\n"));
}

TEST(Waits, ThatCannotBeControlledAreNoFinding) {
  for (const auto& [lock, words] :
       {std::pair("pipe", "sleeps in the kernel"), {"unseen_spin", "spins on memory"}}) {
    try {
      Hunted(waits::make_subject(lock)).search(5000);
      ADD_FAILURE() << lock << " was judged";
    } catch (const std::runtime_error& error) {
      EXPECT_TRUE(matches(error.what(), words)) << error.what();
    }
  }
}

// One call on a key that starts absent. `said` is the value found, 0 for absent, or -1 for nothing.
struct Span {
  int thread;
  Verb verb;
  int value;
  int said;
  std::uint64_t began;
  std::uint64_t ended;
};

bool is_legal(const std::vector<Span>& spans, const Plan& plan = {}) {
  std::vector<Call> calls(spans.size());
  std::vector<threads::Event> events(spans.size());
  std::vector<const threads::Event*> history;
  for (std::size_t index = 0; index < spans.size(); ++index) {
    const Span& span = spans[index];
    calls[index] = {span.verb, 0, Datum::integer(1), Datum::integer(span.value)};
    threads::Event& event = events[index] = {
        .call = &calls[index], .thread = span.thread, .began = span.began, .ended = span.ended};
    if (span.said >= 0) event.reply.matches = span.said > 0 ? 1 : 0;
    if (span.said > 0 && span.verb == Verb::get) event.reply.value = Datum::integer(span.said);
    history.push_back(&event);
  }
  PlainTable table;
  check::NodePool nodes;
  return threads::is_linearizable(history, {}, *check::make_model(plan, table, nodes));
}

TEST(Histories, MayOrderOverlappingCallsEitherWayButNoOthers) {
  const Span set{1, Verb::set, 7, -1, 1, 10};
  EXPECT_TRUE(is_legal({set, {2, Verb::get, 0, 0, 2, 11}}));
  EXPECT_TRUE(is_legal({set, {2, Verb::get, 0, 7, 2, 3}}));
  EXPECT_FALSE(is_legal({set, {2, Verb::get, 0, 8, 2, 3}}));
  EXPECT_FALSE(is_legal({set, {2, Verb::get, 0, 0, 11, 12}}));
  // Once one thread has seen the key, a later read by another must too.
  EXPECT_TRUE(is_legal({set, {2, Verb::get, 0, 7, 2, 5}, {3, Verb::get, 0, 0, 4, 6}}));
  EXPECT_FALSE(is_legal({set, {2, Verb::get, 0, 7, 2, 3}, {3, Verb::get, 0, 0, 4, 6}}));
}

TEST(Histories, LetOneOfTwoInsertionsWinUnlessAClearComesBetween) {
  const Span first{1, Verb::insert, 7, 0, 1, 10};
  EXPECT_TRUE(is_legal({first, {2, Verb::insert, 8, 1, 2, 11}}));
  EXPECT_FALSE(is_legal({first, {2, Verb::insert, 8, 0, 2, 11}}));
  EXPECT_TRUE(is_legal({first, {2, Verb::insert, 8, 0, 2, 11}, {3, Verb::clear, 0, -1, 3, 4}}));
}

TEST(Histories, LetAnInsertionThatOverwritesByHabitSayAnything) {
  const std::vector<Span> spans{
      {1, Verb::insert, 7, 0, 1, 2}, {2, Verb::insert, 8, 0, 3, 4}, {1, Verb::get, 0, 8, 5, 6}};
  Plan overwrites;
  overwrites.habits.overwriting.add(Verb::insert);
  EXPECT_TRUE(is_legal(spans, overwrites));
  EXPECT_FALSE(is_legal(spans));
}

}  // namespace
}  // namespace tablefuzz
