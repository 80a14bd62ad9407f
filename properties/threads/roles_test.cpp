// Who may call what beside whom: the declarations, the calls on a whole table beside writers, and
// which of their failures are differences.
#include <gtest/gtest.h>

#include "hunt.h"
#include "shared_table.h"
#include "tablefuzz/findings/habit_trials.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz {
namespace {

using shared_table::Slip;

class SharedBy {
 public:
  explicit SharedBy(int threads, Slip slip, DeclaredRoles roles = {}, bool has_set = true)
      : threads_(threads), subject_(shared_table::make_subject(slip, std::move(roles), has_set)) {}
  SharedBy(int threads, std::vector<std::string> operations, DeclaredRoles roles)
      : threads_(threads),
        subject_(shared_table::make_subject_with(std::move(operations), std::move(roles))) {}

  Backend& backend(const HabitNames& habits = {}) {
    const Plan plan = make_plan(subject_->contract(), {.threads = threads_, .habits = habits});
    return backends_.try_emplace(habits, *subject_, plan).first->second;
  }
  std::optional<hunt::Found> search(std::size_t schedules, const HabitNames& habits = {}) {
    return hunt::first_failure(*subject_, backend(habits), 1, schedules);
  }
  void expect_nothing_in(std::size_t schedules, const HabitNames& habits = {}) {
    if (const auto found = search(schedules, habits))
      ADD_FAILURE() << to_text(found->script) << explain({found->script, found->failure});
  }
  // "passes", or the identity of the failure, and in brackets its habit if it is a difference.
  std::string verdict(const Script& script) {
    const std::optional<Failure> failure = backend().judge(script, TimeLimit::full).failure;
    if (!failure) return "passes";
    const std::optional<std::string> habit = trials.evident_habit_of(script, *failure, {});
    return failure->identity() + (habit ? " [" + *habit + "]" : "");
  }
  std::string verdict(std::string_view text) { return verdict(parse_text(text)); }

  HabitTrials trials{[this](const HabitNames& habits) -> Backend& { return backend(habits); }};

 private:
  int threads_;
  std::unique_ptr<Subject> subject_;
  std::map<HabitNames, LinkedBackend> backends_;
};

TEST(Roles, FindNothingInATableWhoseWalksAndCountLag) {
  SharedBy(3, Slip::none).expect_nothing_in(2500);
  DeclaredRoles all;
  for (const char* name : {"size", "for_each", "scan", "erase_if", "clear", "operations"})
    all.members.push_back({name, true});
  SharedBy(3, Slip::none, all, false).expect_nothing_in(2500);
}

TEST(Roles, MakeAFailureThatNeedsAnUndeclaredMemberADifferenceAndOtherwiseABug) {
  const std::tuple<Slip, std::string, std::string> rows[] = {
      {Slip::walk_counts_entries, "for_each", "walk misses a key"},
      {Slip::walk_meets_draft, "for_each", "walk meets what is not there"},
      {Slip::scan_counts_entries, "scan", "scan misses a key"},
      {Slip::size_counts_attempts, "size", "size is too large"},
      {Slip::reserve_hides_entries, "reserve", ""},
      {Slip::maintain_hides_entries, "maintain", ""},
      {Slip::erase_if_erases_next, "erase_if", ""},
      {Slip::bump_hides_entries, "bump", ""}};
  for (const auto& [slip, member, symptom] : rows) {
    SCOPED_TRACE(::testing::Message() << member << ": " << symptom);
    const std::string habit = "unsafe-beside-writers=" + member;
    DeclaredRoles others_alone;
    for (const char* other :
         {"size", "for_each", "scan", "erase_if", "clear", "reserve", "maintain", "bump"}) {
      if (other != member) others_alone.members.push_back({other, false});
    }
    SharedBy undeclared(2, slip, others_alone);
    const auto found = undeclared.search(20'000);
    ASSERT_TRUE(found);
    const std::string identity = found->failure.identity();
    EXPECT_TRUE(identity.ends_with(symptom)) << identity;
    EXPECT_EQ(undeclared.verdict(found->script),
              std::string(identity).append(" [").append(habit).append("]"))
        << to_text(found->script);
    EXPECT_FALSE(undeclared.backend({habit}).judge(found->script, TimeLimit::full).failure);
    EXPECT_EQ(SharedBy(2, slip, {{{member, false}}}).verdict(found->script), "passes");

    SharedBy promised(2, slip, {{{member, true}}});
    EXPECT_EQ(promised.verdict(found->script), identity);
    EXPECT_TRUE(promised.backend({habit}).judge(found->script, TimeLimit::full).failure);
  }
}

TEST(Roles, DoNotExcuseABugBecauseAnUndeclaredMemberIsCalledToo) {
  EXPECT_EQ(SharedBy(2, Slip::insert_looks_first)
                .verdict("t1: insert 1 1\nt1: switch 2\nt2: insert 1 2\nt2: size\n"),
            "linearizable: insert misses a key");
  const std::string alone = SharedBy(2, Slip::clear_forgets_count).verdict("set 1 1\nt1: clear\n");
  EXPECT_TRUE(alone.starts_with("size: ") && !alone.ends_with("]")) << alone;
}

TEST(Roles, DoNotExcuseAnAssertionAfterAReserve) {
  SharedBy table(2, Slip::reserve_breaks_reads, {{{"reserve", true}}});
  EXPECT_TRUE(table.trials.probed().differences.empty());
  EXPECT_FALSE(table.trials.probed().failing.empty());
}

TEST(Roles, LetACountLagOnlyWhileItsCallLasts) {
  // The key is there and found, but not yet counted.
  const char* lagging = "t1: insert 1 1\nt1: switch 2\nt2: get 1\nt2: set 1 2\nt2: size\n";
  EXPECT_EQ(SharedBy(2, Slip::none).verdict(lagging), "passes");
  SharedBy table(2, Slip::size_counts_attempts, {{{"size", true}}});
  EXPECT_EQ(table.verdict("t1: insert 1 1\nt1: switch 1\nt2: size\n"), "passes");
  EXPECT_EQ(table.verdict("set 1 1\nt1: insert 1 1\nt1: switch 1\nt2: size\n"),
            "linearizable: size is too large");
}

TEST(Roles, KeepWritesToTheDeclaredNumberOfThreads) {
  EXPECT_TRUE(SharedBy(3, Slip::insert_looks_first, {.writers = 2}).search(5000));
  SharedBy one(3, Slip::insert_looks_first, {.writers = 1});
  one.expect_nothing_in(1000);
  const Script two_writers = parse_text("t2: insert 1 1\nt2: switch 2\nt1: insert 1 2\n");
  const Result result = one.backend().judge(two_writers, TimeLimit::full);
  EXPECT_FALSE(result.failure);
  EXPECT_TRUE(result.skipped.has(Verb::insert));
  EXPECT_TRUE(SharedBy(2, Slip::walk_counts_entries, {.writers = 1}).search(5000));
  SharedBy(2, Slip::walk_counts_entries, {.writers = 0}).expect_nothing_in(300);
}

TEST(Roles, HoldAnOperationOfTheUsersToTheKeysThatItLeavesAlone) {
  const DeclaredRoles promised{{{"operations", true}}};
  EXPECT_EQ(SharedBy(2, {"compact"}, promised)
                .verdict("t1: call compact 1 1\nt1: switch 2\nt2: set 5 5\n"),
            "linearizable: a key is lost");
  // The model that it is given lacks the key that it rightly erases.
  EXPECT_EQ(
      SharedBy(2, {"erase-below"}, promised).verdict("t2: set 5 5\nt1: call erase-below 9 9\n"),
      "passes");
  for (const char* name : {"erase-below", "pop"}) {
    SCOPED_TRACE(name);
    SharedBy(3, {name}, promised).expect_nothing_in(1200);
  }
}

TEST(Roles, JudgeAnOperationOfTheUsersAfterItsOwnThreadsWrites) {
  SharedBy table(2, {"erase-below", "contains"}, {{{"operations", true}}, 1});
  const Result result = table.backend().judge(
      parse_text(
          "set 2 2\nt1: set 1 1\nt1: call erase-below 2 2\nt1: call contains 1 1\nt2: get 2\n"),
      TimeLimit::full);
  EXPECT_FALSE(result.failure);
  EXPECT_FALSE(result.stopped_early());
  table.expect_nothing_in(600);
}

TEST(Roles, LetAReadOnlyOperationRunBesideTheWriter) {
  const Script script = parse_text("t1: set 1 1\nt2: call contains 1 1\n");
  SharedBy undeclared(2, {"contains"}, {.writers = 1});
  const Plan& plan = undeclared.backend().plan();
  EXPECT_EQ(why_barred(plan, script, Verb::call),
            "Its thread t2 may not call contains, since the adapter declares writers = 1.");
  EXPECT_TRUE(plan.contract.notes.back().ends_with("read_only_NAME: contains"));
  for (const int writers : {0, 1}) {
    SharedBy table(2, {"contains"}, {{{"contains", true}}, writers, {"contains"}});
    EXPECT_FALSE(table.backend().judge(script, TimeLimit::full).skipped.has(Verb::call));
    table.expect_nothing_in(400);
  }
}

TEST(Roles, DoNotSayThatAnExcusedMemberIsTried) {
  SharedBy table(2, Slip::none);
  for (const std::string& note :
       table.backend({"unsafe-beside-writers=scan"}).plan().contract.notes)
    EXPECT_EQ(note.find("scan") != note.npos, note.starts_with("accepted")) << note;
}

TEST(Roles, KeepAMemberThatIsNotConcurrentToTheSetUp) {
  EXPECT_TRUE(SharedBy(2, Slip::erase_looks_first).search(1500));
  SharedBy(2, Slip::erase_looks_first, {{{"erase", false}}}).expect_nothing_in(1500);
}

TEST(Roles, LetATableWithoutSetBeFilledAndSearched) {
  SharedBy table(2, Slip::walk_counts_entries, {{{"for_each", true}}}, false);
  EXPECT_EQ(table.verdict("fill 1 2\nt1: walk\nt1: switch 5\nt2: erase 1\n"),
            "linearizable: walk misses a key");
  EXPECT_TRUE(SharedBy(2, Slip::insert_looks_first, {}, false).search(5000));
}

TEST(Roles, ThatContradictEachOtherAreRefusedWithTheReason) {
  const std::pair<DeclaredRoles, std::string> rows[] = {
      {{{}, -1}, "writers is -1"},
      {{{{"erase", true}}, 0}, "concurrent_erase is true, but writers is 0"},
      {{{{"operations", true}}, 0}, "concurrent_operations is true, but writers is 0"},
      {{{{"update", true}}}, "concurrent_update is true, but it has no update"},
      {{{{"set", false}, {"insert", false}, {"erase", false}}, 2}, "no member that writes"},
      {{{{"get", false}}, 1}, "no two calls may be made at once"},
      {{.misdeclared = {"writers"}}, "static constexpr int writers = 1;"},
      {{.misdeclared = {"concurrent_hits", "concurrent_bump"}}, "bool concurrent_bump = true;"},
      {{{{"earse", false}}}, "the nearest is concurrent_erase"}};
  for (const auto& [roles, reason] : rows) {
    const Contract contract = shared_table::make_subject(Slip::none, roles)->contract();
    EXPECT_NO_THROW(make_plan(contract)) << reason;
    try {
      make_plan(contract, {.threads = 2});
      ADD_FAILURE() << "not refused: " << reason;
    } catch (const std::invalid_argument& error) {
      EXPECT_NE(std::string(error.what()).find(reason), std::string::npos) << error.what();
    }
  }
}

TEST(Schedules, OfMoreThreadsIncludeThoseOfFewer) {
  const std::unique_ptr<Subject> subject = shared_table::make_subject(Slip::none);
  const auto first_scripts = [&subject](int threads, std::size_t count) {
    const Plan plan = hunt::plan_for(*subject, threads);
    threads::Explorer explorer(plan, 1);
    std::vector<Script> scripts;
    while (scripts.size() < count) scripts.push_back(explorer.next());
    return scripts;
  };
  const std::vector<Script> of_four = first_scripts(4, 150);
  for (const int fewer : {2, 3}) {
    for (const Script& script : first_scripts(fewer, 40))
      EXPECT_NE(std::count(of_four.begin(), of_four.end(), script), 0) << to_text(script);
  }
}

}  // namespace
}  // namespace tablefuzz
