// The C API adapter, on whichever Lua this program is linked with.
#include <gtest/gtest.h>

#include <algorithm>
#include <string>
#include <vector>

#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/script/text.h"
#include "tablefuzz/search/generate/mutator.h"

namespace tablefuzz {
namespace {

// The parameter only puts the subject's name into each test's.
class LuaApi : public testing::TestWithParam<std::string> {
 protected:
  Result run_text(const std::string& text, const Choices& choices = {}) {
    return run(parse_text(text), *subject_, make_plan(subject_->contract(), choices));
  }

  void expect_passes(const std::string& text) {
    const Result result = run_text(text);
    EXPECT_FALSE(result.failure) << describe(*result.failure, parse_text(text));
    EXPECT_TRUE(result.skipped.empty());
  }

  std::unique_ptr<Subject> subject_ = make_subject();
};

void set(Table& table, Datum key, Datum value) {
  table.store({.verb = Verb::set, .key = key, .value = value});
}

TEST_P(LuaApi, PassesGeneratedScripts) {
  const Plan plan = make_plan(subject_->contract());
  GeneratorOptions allowed = generator_options_for(plan);
  allowed.most_bulk = 2000;
  Mutator mutator(allowed);
  std::uint64_t operations = 0;
  for (std::uint64_t seed = 1; seed <= 500; ++seed) {
    const Script script = mutator.generate(seed);
    const Result result = run(script, *subject_, plan);
    ASSERT_FALSE(result.failure) << to_text(script) << describe(*result.failure, script);
    operations += result.operations;
  }
  EXPECT_GT(operations, 5000U);
}

TEST_P(LuaApi, FollowsItsVersionsKeyRules) {
  expect_passes(
      "set 1 1\nset 1.0 2.0\nget 1\nnext 1.0\nset -0.0 1\nget 0\nset 0/0 1\nset nil 1\n"
      "set 9007199254740993 1\nget 9007199254740992\nwalk\nlength\n");
  Environment environment({});
  const auto table = subject_->make_table(environment, 0);
  set(*table, Datum::real(1), Datum::boolean(true));
  EXPECT_EQ(table->next({}).key.kind(),
            subject_->contract().domain == Domain::lua54 ? Kind::integer : Kind::real);
  EXPECT_THROW(set(*table, {}, Datum::real(1)), KeyRefused);
}

TEST_P(LuaApi, ACursorGoesOnFromAClearedKeyAfterACollection) {
  const std::string padding(60, 'x');
  expect_passes("set \"a" + padding + "\" 1\nset \"b" + padding + "\" 1\nset {1} 1\nset {2} 1\n" +
                "step 1\nerase-cursor 1\ncollect\nstep 1\nerase-cursor 1\ncollect\n"
                "step 1\nerase-cursor 1\ncollect\nstep 1\nerase-cursor 1\ncollect\nstep 1\n");
}

TEST_P(LuaApi, AClearedKeyIsReallyCollected) {
  Environment environment({});
  const auto table = subject_->make_table(environment, 0);
  const std::string text(50'000, 'k');
  set(*table, Datum::string(text), Datum::boolean(true));
  table->adjust({.verb = Verb::collect});
  ASSERT_GT(environment.held_bytes(), text.size());
  table->remove({.verb = Verb::erase, .key = Datum::string(text)});
  table->adjust({.verb = Verb::collect});
  EXPECT_LT(environment.held_bytes(), text.size());
}

TEST_P(LuaApi, MemoryIsBoundedAtAConstantSize) { expect_passes("cost-memory 256"); }

// The subject's Lua, with `weak` doing nothing.
class NeverWeak final : public Subject {
 public:
  Contract contract() const override { return real_->contract(); }
  std::unique_ptr<Table> make_table(Environment& environment, int index) override {
    return std::make_unique<StrongTable>(real_->make_table(environment, index));
  }

 private:
  struct StrongTable final : Table {
    explicit StrongTable(std::unique_ptr<Table> table) : real(std::move(table)) {}
    Answer lookup(const Call& call) override { return real->lookup(call); }
    Answer store(const Call& call) override { return real->store(call); }
    Answer remove(const Call& call) override { return real->remove(call); }
    void walk(const Call& call, Visitor& visitor) override { real->walk(call, visitor); }
    std::vector<Datum> invoke(const Call& call, Table& /*other*/) override {
      return call.verb == Verb::weak ? std::vector<Datum>() : real->invoke(call, *real);
    }
    std::unique_ptr<Table> real;
  };

  std::unique_ptr<Subject> real_ = make_subject();
};

TEST_P(LuaApi, AWeakTableThatKeepsAllFailsUnlessThatIsSkipped) {
  const std::string text = "weak 2\ngarbage 1 1";
  expect_passes(text);
  subject_ = std::make_unique<NeverWeak>();
  const Failure failure = run_text(text).failure.value();
  EXPECT_EQ(failure.rule(), Rule::weak);
  EXPECT_NE(describe(failure, parse_text(text)).find("--skip weak"), std::string::npos);
  EXPECT_FALSE(run_text(text, {.skip = {"weak"}}).failure);
}

TEST_P(LuaApi, TheOrderOfStringsAndObjectsRepeats) {
  const auto order = [&](std::size_t heap_shift) {
    const std::vector<std::string> ballast(heap_shift, std::string(60, ' '));
    Environment environment({});
    const auto table = subject_->make_table(environment, 0);
    for (std::uint32_t number = 1; number <= 20; ++number) {
      set(*table, Datum::object(number), Datum::boolean(true));
      set(*table, Datum::string("key " + std::to_string(number)), Datum::boolean(true));
    }
    std::vector<std::string> keys{to_text(table->step(0, true).key)};
    while (keys.back() != "nil") keys.push_back(to_text(table->step(0, false).key));
    return keys;
  };
  EXPECT_EQ(order(0).size(), 41U);
  EXPECT_EQ(order(0), order(7));
}

TEST_P(LuaApi, ShapeIsThatOfTheRealTable) {
  Environment environment({});
  const auto table = subject_->make_table(environment, 0);
  EXPECT_EQ(table->shape(), (Shape{0, 0}));
  const std::size_t slot_for_zero = GetParam() == "luajit" ? 1 : 0;
  table->adjust({.verb = Verb::presize, .numbers = {64, 5}});
  EXPECT_EQ(table->shape(), (Shape{8, 64 + slot_for_zero}));
  for (int key = 1; key <= 40; ++key) set(*table, Datum::real(key), Datum::boolean(true));
  ASSERT_EQ(table->length(), 40);
  EXPECT_EQ(table->shape(), (Shape{8, 64 + slot_for_zero}));
}

TEST_P(LuaApi, AFailureHitsTheTableAndNotTheArguments) {
  Environment environment({});
  const auto table = subject_->make_table(environment, 0);
  set(*table, Datum::real(1), Datum::boolean(true));
  environment.meters().countdown[0] = 1;
  environment.meters().armed = true;
  set(*table, Datum::real(1), Datum::string("a new string"));
  EXPECT_FALSE(environment.meters().injected);
  EXPECT_THROW(set(*table, Datum::object(1), Datum::real(1)), std::bad_alloc);
  EXPECT_TRUE(environment.meters().injected);
}

TEST_P(LuaApi, OnlyLua54KeepsItsKeysWhenAResizeFails) {
  if (GetParam() == "luajit") GTEST_SKIP() << "its resize fails at other places";
  const Result result =
      run_text("set 2 1\nset 10.5 1\nfail-alloc 2\nset 1 1\n", {.exceptions = Exceptions::strong});
  EXPECT_EQ(result.failure.has_value(), GetParam() == "lua5.1");
}

TEST_P(LuaApi, ItHasAHabitOnlyIfAFailedResizeBreaksIt) {
  const Script script = parse_text("fill -3 -1\nfail-alloc 2\nfill 1 2\n");
  const auto fails = [&](const Contract& contract, const Choices& choices) {
    return run(script, *subject_, make_plan(contract, choices)).failure.has_value();
  };
  Contract contract = subject_->contract();
  const bool has_habit = !contract.habits.empty();
  EXPECT_EQ(has_habit, contract.domain == Domain::lua51);
  EXPECT_FALSE(fails(contract, {}));
  EXPECT_EQ(fails(contract, {.exceptions = Exceptions::strong}), has_habit);
  contract.habits.clear();
  EXPECT_EQ(fails(contract, {}), has_habit);
}

INSTANTIATE_TEST_SUITE_P(Lua, LuaApi, testing::Values(make_subject()->contract().name),
                         [](const auto& test) {
                           std::string name = test.param;
                           std::replace(name.begin(), name.end(), '.', '_');
                           return name;
                         });

}  // namespace
}  // namespace tablefuzz
