// `--lua` and `show --as lua`, on the real interpreters. A prelude plants a fault in one.
#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "tablefuzz/findings/finding.h"
#include "tablefuzz/reproduce/lua/printer.h"
#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/script/text.h"
#include "tablefuzz/search/generate/mutator.h"
#include "tablefuzz/subjects/lua_process/backend.h"

namespace tablefuzz {
namespace {

// Ends a search at its first failure, or after so many scripts.
class BoundedWorker final : public Worker {
 public:
  BoundedWorker(const Backend& backend, int scripts, std::int64_t most_bulk)
      : scripts_left(scripts), allowed_(generator_options_for(backend.plan())) {
    allowed_.most_bulk = most_bulk;
  }

  const GeneratorOptions& allowed() const override { return allowed_; }
  std::uint64_t seed() const override { return 1; }
  bool going() const override { return scripts_left > 0 && !failure; }
  void ran(const Script& script, const Result& result) override {
    --scripts_left;
    last_script = script;
    failure = result.failure;
    if (failure && failure->identity().starts_with(known)) failure.reset();
  }

  int scripts_left;
  std::string known = "nothing";  // it goes on past a failure whose identity starts with this
  Script last_script;
  std::optional<Failure> failure;

 private:
  GeneratorOptions allowed_;
};

std::string with_prelude(const std::string& name, const std::string& interpreter = "lua5.4") {
  const std::string file =
      TABLEFUZZ_SOURCE_DIR "/properties/subjects/lua/preludes/" + name + ".lua";
  return interpreter + " -e " + shell_quoted("dofile([==[" + file + "]==])");
}

// As `show --as lua` prints it for this subject.
LuaReproducer reproducer_of(Backend& backend, const Script& script, const Failure& failure) {
  const auto record = [&](Trace& trace) { backend.record(script, failure, trace); };
  const auto fails = [&](const std::string& program) {
    return lua_program_fails(backend.plan().contract.name, program);
  };
  return lua_reproducer(backend.plan(), failure, record, fails, false);
}

struct Planted {
  std::string prelude;
  Rule rule;
  std::size_t most_operations;
};

class PlantedInLua : public testing::TestWithParam<Planted> {};

TEST_P(PlantedInLua, IsFoundAndHasAShortReproducer) {
  const auto& [prelude, rule, most_operations] = GetParam();
  const std::string command = with_prelude(prelude);
  const auto backend = make_lua_backend(command);
  BoundedWorker worker(*backend, 20'000, 100'000);
  backend->search(worker);
  ASSERT_TRUE(worker.failure);
  // The search for memory ends on a script of one operation, and each run of it takes long.
  const Finding finding = rule == Rule::cost_memory
                              ? Finding{worker.last_script, *worker.failure}
                              : minimise(*backend, worker.last_script, *worker.failure);
  EXPECT_EQ(finding.failure.rule(), rule) << finding.failure.identity();
  EXPECT_LE(finding.script.operations.size(), most_operations) << to_text(finding.script);
  EXPECT_EQ(finding.calls.empty(), rule == Rule::cost_memory);

  for (const std::string& program :
       {reproducer_of(*backend, finding.script, finding.failure).program,
        lua_without_subject(finding.script, false, finding.failure.identity())}) {
    EXPECT_LE(std::count(program.begin(), program.end(), '\n'), 15) << program;
    EXPECT_TRUE(lua_program_fails(command, program)) << program;
    EXPECT_FALSE(lua_program_fails("lua5.4", program)) << program;
  }
}

const Planted planted_faults[] = {
    {"skips_zero", Rule::walk, 1},
    {"fails_on_cleared", Rule::walk, 2},
    {"wrong_when_hot", Rule::get, 3},
    {"insert_remembers_length", Rule::library, 3},
    {"handler_leaves_a_key", Rule::walk, 3},
    {"metatable_is_cached", Rule::metatable, 3},
    {"weak_keys_drop_values", Rule::weak, 2},
    {"weak_tables_keep_all", Rule::weak, 2},
    {"remove_leaves_last_item", Rule::library, 2},
    {"weak_values_wear_out", Rule::weak, 2},
    {"constant_key_is_truncated", Rule::get, 1},
    {"long_constructor_is_cut", Rule::get, 1},
    {"collection_breaks_suspended_walk", Rule::walk, 2},
    {"hot_clear_keeps_fields", Rule::get, 1},
    {"hot_pairs_shares_its_place", Rule::walk, 2},
    {"hot_pairs_ends_early", Rule::walk, 2},
    {"hot_store_skips_handler", Rule::metatable, 1},
    {"overwrite_keeps_type", Rule::get, 2},
    {"memory_is_never_returned", Rule::cost_memory, 1},
};
INSTANTIATE_TEST_SUITE_P(Lua, PlantedInLua, testing::ValuesIn(planted_faults),
                         [](const auto& test) { return test.param.prelude; });

TEST(StressJit, ACompiledStoreIsGivenSpecialKeysWithOrWithoutTheOption) {
  const std::string command = with_prelude("compiled_store_takes_nan", "lua5.1");
  const Script script = parse_text("set 0/0 1");
  for (const bool stress_jit : {false, true}) {
    const auto backend = make_lua_backend(command, {}, stress_jit);
    BoundedWorker worker(*backend, 400, 100);
    backend->search(worker);
    EXPECT_EQ(worker.failure.value().rule(), Rule::error);

    const Failure failure = backend->judge(script, TimeLimit::brief).failure.value();
    EXPECT_NE(backend->calls(script, failure).find("hot_store"), std::string::npos);
    for (const std::string& program : {reproducer_of(*backend, script, failure).program,
                                       lua_without_subject(script, stress_jit)}) {
      EXPECT_TRUE(lua_program_fails(command, program)) << program;
      EXPECT_FALSE(lua_program_fails("lua5.1", program)) << program;
    }
  }
}

TEST(StressJit, APlainStoreOfASpecialKeyIsStillMade) {
  // Like a compiler that folds a constant key wrongly.
  const std::string command = "lua5.4 -e " + shell_quoted(R"lua(
    assert(load((io.open(arg[0]):read("a"):gsub("t%[0/0%]", "local _"))))() os.exit(0))lua");
  const Script script = parse_text("set 0/0 1");
  for (const bool stress_jit : {false, true})
    EXPECT_TRUE(make_lua_backend(command, {}, stress_jit)->judge(script, TimeLimit::full).failure);
  EXPECT_TRUE(lua_program_fails(command, lua_without_subject(script)));
}

TEST(Batch, AFailureIsNotDroppedWhenThePassesUseUpTheRuns) {
  const auto backend = make_lua_backend(with_prelude("fails_on_cleared"));
  BoundedWorker worker(*backend, 2, 100);
  backend->search(worker);
  EXPECT_TRUE(worker.failure);
}

TEST(HotLoop, ItIsJudgedHoweverManyRoundsDiffer) {
  // Both 0 and 2 are borders, so every round differs from the last, and legally.
  const std::string wavers =
      " -e " +
      shell_quoted("local length = 0 function rawlen() length = 2 - length return length end");
  const Script script = parse_text("set 2 1\nlength\nget 2 const");
  EXPECT_FALSE(make_lua_backend("lua5.4" + wavers)->judge(script, TimeLimit::brief).failure);
  const auto backend = make_lua_backend(with_prelude("wrong_when_hot") + wavers);
  EXPECT_EQ(backend->judge(script, TimeLimit::brief).failure.value().rule(), Rule::get);
}

TEST(HotLoop, AnIntegerThatTurnsIntoAFloatIsAWrongAnswer) {
  const Script script = parse_text("set 2 1\nget 2 const");
  const std::string command = with_prelude("hot_integer_becomes_float");
  const auto backend = make_lua_backend(command);
  const Failure failure = backend->judge(script, TimeLimit::full).failure.value();
  EXPECT_EQ(failure.rule(), Rule::get);
  const std::string program = reproducer_of(*backend, script, failure).program;
  EXPECT_TRUE(lua_program_fails(command, program)) << program;
  EXPECT_FALSE(lua_program_fails("lua5.4", program)) << program;
}

// The failure of a walk that clears its key, where `next` then runs these statements.
Failure failure_when_next(const std::string& statements) {
  const std::string prelude = "local real = next function next(t, k) if k and not t[k] then " +
                              statements + " end return real(t, k) end";
  return make_lua_backend("lua5.1 -e " + shell_quoted(prelude))
      ->judge(parse_text("set 1 1\nwalk-erase 1 0\nget 1"), TimeLimit::brief)
      .failure.value();
}

TEST(Death, ACrashIsPlacedAtItsStepAndKeepsWhatWasSaid) {
  const Failure failure = failure_when_next("io.stderr:write('last words') os.exit(139)");
  EXPECT_EQ(failure.identity(), "crash: SIGSEGV, after erase");
  EXPECT_EQ(failure.position.step, 1U);
  EXPECT_EQ(failure.log, "last words\n");
}

TEST(Death, AnEarlyExitIsNoSuccess) {
  const Failure failure = failure_when_next("os.exit(0)");
  EXPECT_EQ(failure.identity(), "crash: exit status 0, after erase");
  EXPECT_EQ(failure.log, "");
}

TEST(Death, AnEndlessLoopIsAHang) {
  EXPECT_EQ(failure_when_next("while true do end").identity(), "hang: no return, after erase");
}

TEST(LuaJit, ItCompilesTheHotLoops) {
  // This ends the program once a trace is compiled from its last line, which is the script.
  const std::string prelude = R"(jit.attach(function(what, _, func)
    local info, lines = what == "stop" and debug.getinfo(func, "S"), 0
    if not info then return end
    for _ in io.lines(arg[0]) do lines = lines + 1 end
    if info.source == "=script" or info.linedefined == lines then os.exit(3) end
  end, "trace"))";
  const auto backend = make_lua_backend("luajit -e " + shell_quoted(prelude));
  EXPECT_TRUE(backend->judge(parse_text("set 1 1\nset 0.5 1\nget 1"), TimeLimit::brief).failure);
}

// A search on Lua 5.4, after these statements, that must find nothing. Returns its notes.
std::string expect_no_alarm(const std::string& prelude, const Choices& choices = {}) {
  const auto backend = make_lua_backend("lua5.4 -e " + shell_quoted(prelude), choices);
  BoundedWorker worker(*backend, 220, 100);
  backend->search(worker);
  EXPECT_FALSE(worker.failure) << to_text(worker.last_script)
                               << describe(*worker.failure, worker.last_script);
  return testing::PrintToString(backend->plan().contract.notes);
}

TEST(Probe, TheDocumentedFunctionsAreEnoughAndTheRestAreNamed) {
  const std::string notes = expect_no_alarm(R"lua(
    local raise, kind = error, type
    local kept = {_G = _G, arg = arg, assert = assert, ipairs = ipairs, next = next, pairs = pairs,
      pcall = pcall, print = print, rawget = rawget, rawset = rawset, type = type,
      string = {byte = string.byte, char = string.char},
      math = {floor = math.floor, type = math.type},
      error = function(text) raise(kind(text) == "string" and text or "cannot raise that") end}
    local globals, each = _G, next
    for name in each, globals do globals[name] = kept[name] end)lua");
  for (const char* lacking : {"metatables", "coroutines", "table.insert", "collectgarbage"})
    EXPECT_NE(notes.find(lacking), std::string::npos) << notes;
}

TEST(Probe, FaultsThatAreNotTheTablesRaiseNoAlarm) {
  const std::string notes = expect_no_alarm(R"lua(
    local find, byte, read = string.find, string.byte, io.read
    function string.find(text, pattern) return find(text, pattern, 1, true) end
    function string.byte(text, index) return byte(text, index) % 128 end
    function io.read() io.read = error return read() end)lua");
  EXPECT_NE(notes.find("bytes-beyond-ASCII"), std::string::npos) << notes;
}

TEST(Probe, ALuaWithoutWeakTablesFailsUntilItsUserSaysSo) {
  const std::string raises = "function collectgarbage() error('not implemented') end";
  for (const std::string& command :
       {with_prelude("weak_tables_keep_all"), "lua5.4 -e " + shell_quoted(raises)}) {
    const auto backend = make_lua_backend(command);
    BoundedWorker worker(*backend, 220, 100);
    backend->search(worker);
    ASSERT_EQ(worker.failure.value().rule(), Rule::weak) << command;
    EXPECT_NE(describe(*worker.failure, worker.last_script).find("--skip weak"), std::string::npos);
  }
  const std::string notes = expect_no_alarm(raises, {.skip = {"weak"}});
  EXPECT_NE(notes.find("full-collection"), std::string::npos) << notes;
  EXPECT_NE(notes.find("memory is not checked"), std::string::npos) << notes;
}

Plan plan_after(const std::string& prelude) {
  return make_lua_backend("lua5.4 -e " + shell_quoted(prelude))->plan();
}

TEST(Probe, AFunctionThatMisbehavesIsStillCalled) {
  for (const char* body : {"error('no room')", "return {1}"}) {
    const std::string prelude = std::string("function table.create() ") + body + " end";
    EXPECT_TRUE(make_lua_backend("lua5.4 -e " + shell_quoted(prelude))
                    ->judge(parse_text("create 4 4"), TimeLimit::brief)
                    .failure)
        << body;
  }
  EXPECT_FALSE(plan_after("function table.create(_, value) return {value} end")
                   .contract.verbs.has(Verb::create));
}

TEST(Probe, ALongerVersionKeepsItsPromises) {
  EXPECT_TRUE(plan_after("_VERSION = 'Lua 5.4.6 (fork)'").contract.ephemerons);
  EXPECT_FALSE(plan_after("_VERSION = 'Lua 5.1.5'").contract.ephemerons);
}

TEST(Probe, ACountOfMemoryThatNeverMovesIsNamed) {
  const Plan plan =
      plan_after("local real = collectgarbage function collectgarbage() real() return 0 end");
  EXPECT_FALSE(plan.contract.verbs.has(Verb::cost_memory));
  EXPECT_NE(testing::PrintToString(plan.contract.notes).find("memory is not checked"),
            std::string::npos);
}

// A correct Lua whose table library starts at another border for each `turn`.
std::string taking_turns(int turn) {
  return with_prelude("borders_take_turns", "lua5.4 -e TURN=" + std::to_string(turn));
}

constexpr const char* list_with_holes = "fill 4 2\nlist-move 1 3 6\nlist-insert 1 1\n";

TEST(Borders, TheLibraryMayGoByOneThatTheLengthDidNotGive) {
  const auto backend = make_lua_backend(taking_turns(0));
  for (const char* last : {"list-remove 1", "list-remove", "list-insert 1 9", "list-append 9"}) {
    const Script script = parse_text(std::string(list_with_holes) + last);
    const Result result = backend->judge(script, TimeLimit::brief);
    EXPECT_FALSE(result.failure) << describe(*result.failure, script);
  }
}

TEST(Borders, AReproducerPassesWhicheverACorrectLuaGoesBy) {
  const std::string removes_nothing =
      "lua5.4 -e " + shell_quoted("function table.remove() return 0 end");
  const std::pair<std::string, const char*> cases[] = {
      {with_prelude("remove_leaves_last_item"), "list-remove 1"},
      {with_prelude("remove_leaves_last_item"), "list-remove\nlist-append 9\nlist-remove 1"},
      {with_prelude("wrong_when_hot"), "list-remove\nget 3 const"},
      {removes_nothing, "list-remove"}};
  for (const auto& [command, rest] : cases) {
    const auto backend = make_lua_backend(command);
    const Script script = parse_text(std::string(list_with_holes) + rest);
    const std::optional<Failure> failure = backend->judge(script, TimeLimit::full).failure;
    ASSERT_TRUE(failure) << command << '\n' << rest;
    const std::string program = reproducer_of(*backend, script, *failure).program;
    EXPECT_TRUE(lua_program_fails(command, program)) << program;
    for (const std::string& correct :
         {std::string("lua5.3"), std::string("lua5.4"), std::string("luajit"), taking_turns(0),
          taking_turns(1), taking_turns(2)})
      EXPECT_FALSE(lua_program_fails(correct, program)) << correct << '\n' << program;
  }
}

TEST(LuaReproducer, ItStopsWhereARepeatedKeyHasItsOtherValue) {
  const std::string command =
      "lua5.4 -e " + shell_quoted("function rawget(t, key) if key ~= 1 then return t[key] end end");
  const auto backend = make_lua_backend(command);
  const Script script = parse_text("construct 1 1 0 0 7\nget 1 const");
  const Failure failure = backend->judge(script, TimeLimit::brief).failure.value();
  const std::string program = reproducer_of(*backend, script, failure).program;
  EXPECT_TRUE(lua_program_fails(command, program)) << program;
  // As a Lua that makes the assignments in the other order would build it.
  std::string other_order = program;
  other_order.replace(program.find("{[1] = 7, 1}"), 12, "{7}");
  EXPECT_FALSE(lua_program_fails("lua5.4", other_order)) << other_order;
}

TEST(Skip, NoWalkClearsAKeyWhenBothVerbsAreSkipped) {
  const auto backend =
      make_lua_backend(with_prelude("fails_on_cleared"), {.skip = {"walk-erase", "erase-cursor"}});
  const Script script = parse_text("fill 1 2\nwalk-set 1 1 nil\nstep 1\nset-cursor 1 nil\nstep 1");
  EXPECT_FALSE(backend->judge(script, TimeLimit::brief).failure);
  EXPECT_TRUE(
      make_lua_backend(with_prelude("fails_on_cleared"))->judge(script, TimeLimit::brief).failure);
}

TEST(Death, ALoopOfSlowStoresIsNoHang) {
  // Each store takes far less than the limit, and all of them more.
  const std::string prelude = R"(local last_line = 0
  for _ in io.lines(arg[0]) do last_line = last_line + 1 end
  debug.sethook(function()
    local info, stop = debug.getinfo(2, "l"), os.clock() + 0.002
    while (info.currentline == last_line or info.currentline == 1) and os.clock() < stop do end
  end, "", 10))";
  const auto backend = make_lua_backend("lua5.4 -e " + shell_quoted(prelude));
  const Result result = backend->judge(parse_text("compare rarely\nfill 1 300"), TimeLimit::brief);
  EXPECT_FALSE(result.failure) << result.failure->identity() << "\n" << result.failure->log;
}

TEST(LuaCommand, OneThatCannotRunATrivialProgramIsRefused) {
  for (const char* command : {" ", "true", "false", "cat", "/no/such/lua"}) {
    EXPECT_THROW(make_lua_backend(command), std::runtime_error) << command;
  }
}

TEST(LuaReproducer, ItNamesWhatPlainLuaCannotDo) {
  const std::string program =
      lua_without_subject(parse_text("hash constant\nfail-alloc 1\nset 1 1\nswap"));
  EXPECT_NE(program.find("cannot express it: `swap`, failing allocation, forced hashes."),
            std::string::npos)
      << program;
}

TEST(LuaReproducer, WithoutASubjectItAssertsNothingThatDependsOnOrder) {
  for (const char* edit : {"erase-if 2 1", "walk-erase 1 2", "walk-set 2 3 true\nlist-concat"}) {
    const std::string program = lua_without_subject(parse_text(std::string("fill 1 99\n") + edit));
    EXPECT_NE(program.find("assert(met == "), std::string::npos) << program;
    EXPECT_FALSE(lua_program_fails("lua5.4", program)) << program;
  }
}

TEST(LuaReproducer, WithoutASubjectItPassesWhereCorrectLuasDiffer) {
  for (const char* text : {"fill 2 4\nlist-append 9", "fill 2 96\nlist-sort", "erase nil",
                           R"(construct "k1" 4 3 9 "k2" repeated)"}) {
    const std::string program = lua_without_subject(parse_text(text));
    for (const char* lua : {"lua5.1", "lua5.2", "lua5.4"})
      EXPECT_FALSE(lua_program_fails(lua, program)) << lua << '\n' << program;
  }
}

// LuaJIT is sound but for the bugs in its compiler that docs/found-bugs.md lists.
class SoundLua : public testing::TestWithParam<std::string> {};

Choices without_known_bugs(const std::string& lua) {
  return lua == "luajit" ? Choices{.skip = {"walk-hot", "alias-newindex"}} : Choices{};
}

TEST_P(SoundLua, ASearchFindsNothing) {
  const auto backend = make_lua_backend(GetParam(), without_known_bugs(GetParam()));
  EXPECT_EQ(backend->plan().contract.domain,
            GetParam() == "lua5.3" || GetParam() == "lua5.4" ? Domain::lua54 : Domain::lua51);
  BoundedWorker worker(*backend, 400, 100);
  if (GetParam() == "luajit") worker.known = "error: key not refused";
  backend->search(worker);
  ASSERT_FALSE(worker.failure) << to_text(worker.last_script)
                               << describe(*worker.failure, worker.last_script);
  EXPECT_EQ(worker.scripts_left, 0);
}

TEST_P(SoundLua, ReproducersPass) {
  GeneratorOptions allowed =
      generator_options_for(make_lua_backend(GetParam(), without_known_bugs(GetParam()))->plan());
  allowed.verbs.remove(Verb::walk_hot);  // it is slow, and the planted faults test it
  allowed.most_bulk = 100;
  Mutator mutator(allowed);
  for (std::uint64_t seed = 1; seed <= 40; ++seed) {
    Script script = mutator.generate(seed);
    script.operations.resize(std::min<std::size_t>(script.operations.size(), 4 * (1 + seed % 8)));
    if (GetParam() == "luajit")
      std::erase_if(script.operations,
                    [](const Operation& each) { return each.key.view().is_nan(); });
    EXPECT_FALSE(lua_program_fails(GetParam(), lua_without_subject(script))) << to_text(script);
  }
}

TEST_P(SoundLua, AStringStaysAStringAndNaNIsRefusedAfterFractions) {
  const Script script = parse_text(R"(set "\"]] error() --\n\0\255@tablefuzz|end" "\\"
set 0.5 1
set 1.5 1
step 1
set 0/0 1
set 0/0 1 moved)");
  // Only LuaJIT's interpreter refuses NaN in every release.
  const std::string command = GetParam() == "luajit" ? "luajit -joff" : GetParam();
  EXPECT_FALSE(make_lua_backend(command)->judge(script, TimeLimit::full).failure);
  EXPECT_FALSE(lua_program_fails(command, lua_without_subject(script)));
}

INSTANTIATE_TEST_SUITE_P(Lua, SoundLua,
                         testing::Values("lua5.1", "lua5.2", "lua5.3", "lua5.4", "luajit"),
                         [](const auto& test) {
                           std::string name = test.param;
                           std::erase(name, '.');
                           return name;
                         });

}  // namespace
}  // namespace tablefuzz
