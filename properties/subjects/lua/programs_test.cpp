// `--lua` and `show --as lua`, on the real interpreters. A prelude plants a fault in one.
#include <gtest/gtest.h>

#include <string>

#include "tablefuzz/lua_programs/backend.h"
#include "tablefuzz/lua_programs/reproducer.h"
#include "tablefuzz/sandbox/finding.h"
#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/script/text.h"
#include "tablefuzz/search/mutator.h"

namespace tablefuzz {
namespace {

// Ends a search at its first failure, or after so many scripts.
class BoundedWorker final : public Worker {
 public:
  BoundedWorker(const Backend& backend, int scripts)
      : scripts_left(scripts), allowed_(generator_options_for(backend.plan())) {
    allowed_.most_bulk = 100;
  }

  const GeneratorOptions& allowed() const override { return allowed_; }
  std::uint64_t seed() const override { return 1; }
  bool going() const override { return scripts_left > 0 && !failure; }
  void ran(const Script& script, const Result& result) override {
    --scripts_left;
    last_script = script;
    failure = result.failure;
  }

  int scripts_left;
  Script last_script;
  std::optional<Failure> failure;

 private:
  GeneratorOptions allowed_;
};

std::string with_prelude(const std::string& name) {
  const std::string file =
      TABLEFUZZ_SOURCE_DIR "/properties/subjects/lua/preludes/" + name + ".lua";
  return "lua5.1 -e " + shell_quoted("dofile([==[" + file + "]==])");
}

// What the interpreter says of the script's reproducer: nothing, if it passes.
std::string reproducer_error(const std::string& interpreter, const Script& script,
                             bool stress_jit = false) {
  Child child({"sh", "-c", "printf %s \"$1\" | " + interpreter + " -", "sh",
               lua_reproducer(script, stress_jit)});
  return child.wait().success() ? "" : "failed: " + child.output;
}

void expect_caught(const std::string& prelude, const std::string& identity,
                   const std::string& minimised) {
  const auto backend = make_lua_backend(with_prelude(prelude));
  BoundedWorker worker(*backend, 200);
  backend->search(worker);
  ASSERT_TRUE(worker.failure);
  const Finding finding = minimise(*backend, worker.last_script, *worker.failure);
  EXPECT_EQ(finding.failure.identity(), identity);
  EXPECT_EQ(to_text(finding.script), "tablefuzz 1\n" + minimised);
  EXPECT_NE(reproducer_error(with_prelude(prelude), finding.script), "");
  EXPECT_EQ(reproducer_error("lua5.1", finding.script), "");
}

TEST(PlantedFault, ANextThatSkipsKeyZero) {
  expect_caught("skips_zero", "walk: missing, after insert", "set 0 1\n");
}

TEST(PlantedFault, ANextThatFailsOnAClearedKey) {
  expect_caught("fails_on_cleared", "error: unexpected error, after erase",
                "set 1 1\nwalk-erase 1 0\n");
}

TEST(PlantedFault, ALookupThatGoesWrongOnlyWhenHot) {
  expect_caught("wrong_when_hot", "get: missing", "set 1 1\nget 1 const\n");
}

TEST(PlantedFault, ACompiledStoreThatTakesNaNIsLookedForOnRequest) {
  const std::string command = with_prelude("compiled_store_takes_nan");
  // The second has expectations that a reproducer must work out as it runs.
  for (const char* text : {"set 0/0 1", "fill 1 2\nstep 1\nset 0/0 1"}) {
    const Script script = parse_text(text);
    const auto failure =
        make_lua_backend(command, {}, true)->judge(script, Patience::brief).failure;
    EXPECT_EQ(failure.value().identity(), "error: key accepted in a hot loop, after insert");
    EXPECT_NE(reproducer_error(command, script, true), "");
    EXPECT_FALSE(make_lua_backend(command)->judge(script, Patience::brief).failure);
    EXPECT_FALSE(make_lua_backend("lua5.1", {}, true)->judge(script, Patience::brief).failure);
  }
}

// The failure of a walk that clears its key, where `next` then runs these statements.
Failure failure_when_next(const std::string& statements) {
  const std::string prelude = "local real = next function next(t, k) if k and not t[k] then " +
                              statements + " end return real(t, k) end";
  return make_lua_backend("lua5.1 -e " + shell_quoted(prelude))
      ->judge(parse_text("set 1 1\nwalk-erase 1 0\nget 1"), Patience::brief)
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

TEST(LuaJit, ItCompilesTheHotLoopsAndOnRequestTheChecks) {
  // Each prelude ends the program once a trace is compiled from that part of it.
  const auto compiles = [](const char* comparison, bool stress_jit) {
    const std::string prelude = std::string(R"(
      local lines = 0
      jit.attach(function(what, _, func)
        local info = what == "stop" and debug.getinfo(func, "S")
        if not info then return end
        if lines == 0 then
          for line in io.lines(info.source:sub(2)) do
            if line:find("^begin_script") then break end
            lines = lines + 1
          end
        end
        if info.linedefined )") +
                                comparison + R"( lines then os.exit(3) end
      end, "trace"))";
    return make_lua_backend("luajit -e " + shell_quoted(prelude), {}, stress_jit)
        ->judge(parse_text("set 1 1\nset 0.5 1\nget 1"), Patience::brief)
        .failure.has_value();
  };
  EXPECT_TRUE(compiles(">", false));
  EXPECT_FALSE(compiles("<", false));
  EXPECT_TRUE(compiles("<", true));
}

TEST(LuaCommand, OneThatCannotRunATrivialProgramIsRefused) {
  for (const char* command : {" ", "true", "false", "cat", "/no/such/lua"}) {
    EXPECT_THROW(make_lua_backend(command), std::runtime_error) << command;
  }
}

TEST(LuaReproducer, ItNamesWhatPlainLuaCannotDo) {
  const std::string program =
      lua_reproducer(parse_text("hash constant\nfail-alloc 1\nset 1 1\nswap"));
  EXPECT_NE(program.find("cannot express it: `swap`, failing allocation, forced hashes."),
            std::string::npos)
      << program;
}

class SoundLua : public testing::TestWithParam<std::string> {};

TEST_P(SoundLua, ASearchFindsNothing) {
  const auto backend = make_lua_backend(GetParam());
  EXPECT_EQ(backend->plan().contract.domain,
            GetParam() == "lua5.4" ? Domain::lua54 : Domain::lua51);
  BoundedWorker worker(*backend, 250);
  backend->search(worker);
  ASSERT_FALSE(worker.failure) << to_text(worker.last_script)
                               << describe(*worker.failure, worker.last_script);
  EXPECT_EQ(worker.scripts_left, 0);
}

TEST_P(SoundLua, ReproducersPass) {
  GeneratorOptions allowed = generator_options_for(make_lua_backend(GetParam())->plan());
  allowed.most_bulk = 100;
  Mutator mutator(allowed);
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    Script script = mutator.generate(seed);
    script.operations.resize(std::min<std::size_t>(script.operations.size(), 4 * seed));
    EXPECT_EQ(reproducer_error(GetParam(), script), "") << to_text(script);
  }
}

TEST_P(SoundLua, ANaNKeyIsRefusedAfterManyFractions) {
  const Script script = parse_text("set 0.5 1\nset 1.5 1\nstep 1\nset 0/0 1\nset 0/0 1 moved");
  EXPECT_FALSE(make_lua_backend(GetParam())->judge(script, Patience::full).failure);
  EXPECT_EQ(reproducer_error(GetParam(), script), "");
}

TEST_P(SoundLua, AStringStaysAString) {
  const Script script = parse_text(R"(set "\"]] error() --\n\0\255@tablefuzz|end" "\\")");
  EXPECT_FALSE(make_lua_backend(GetParam())->judge(script, Patience::full).failure);
  EXPECT_EQ(reproducer_error(GetParam(), script), "");
}

INSTANTIATE_TEST_SUITE_P(Lua, SoundLua, testing::Values("lua5.1", "lua5.4", "luajit"),
                         [](const auto& test) {
                           std::string name = test.param;
                           std::erase(name, '.');
                           return name;
                         });

}  // namespace
}  // namespace tablefuzz
