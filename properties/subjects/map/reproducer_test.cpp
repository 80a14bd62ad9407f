// The source that the adapter records is a program that makes the same calls.
#include <filesystem>
#include <fstream>
#include <unordered_map>

#include "faulty_map.h"
#include "subject_support.h"
#include "tablefuzz/map.h"
#include "tablefuzz/reproduce/cpp.h"
#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz {
namespace {

// The programs for a script, from the simplest to the most faithful.
std::vector<std::string> programs_for(Subject& subject, const Script& script, const char* header) {
  // libstdc++ 12's merge loses keys between hashers that differ.
  const Plan plan = make_plan(subject.contract(),
                              {.exceptions = Exceptions::basic, .skip = {"merge"}, .strict = true});
  Trace trace;
  const Result result = run(script, subject, plan, {.trace = &trace});
  const TracedRun traced{plan, script, trace, result.failure ? &*result.failure : nullptr};
  std::vector<std::string> programs;
  for (const detail::CppSyntax& syntax : cpp_syntaxes(subject, traced)) {
    programs.push_back(cpp_program(traced, syntax, {.headers = {header}}));
  }
  return programs;
}

// Compiles the program, and runs it once with each flaw.
std::vector<bool> passes(const std::string& program,
                         const std::vector<faulty::Flaw>& flaws = {{}}) {
  const std::string file =
      std::filesystem::temp_directory_path() / ("repro" + std::to_string(getpid()));
  std::ofstream(file + ".cpp") << program;
  Child compiler({CXX_COMPILER, "-std=c++20", file + ".cpp", "-o", file});
  EXPECT_TRUE(compiler.wait().success()) << compiler.output << program;
  std::vector<bool> passed;
  passed.reserve(flaws.size());
  for (const faulty::Flaw flaw : flaws) {
    passed.push_back(
        Child({"env", "FLAW=" + std::to_string(static_cast<int>(flaw)), file}).wait().success());
  }
  std::filesystem::remove(file + ".cpp");
  std::filesystem::remove(file);
  return passed;
}

void expect_every_call_made(Subject& subject, Settings settings) {
  Script script = load_script(TABLEFUZZ_SOURCE_DIR "/properties/subjects/map/every_verb.ops");
  script.settings = settings;
  const std::string program = programs_for(subject, script, "unordered_map").back();
  EXPECT_TRUE(passes(program).front()) << program;
}

// Returns the simplest program, which must fail with the flaw and pass without it.
std::string expect_reproduced(Subject& subject, faulty::Flaw flaw, const std::string& script) {
  faulty::flaw = flaw;
  std::string program = programs_for(subject, parse_text(script),
                                     TABLEFUZZ_SOURCE_DIR "/properties/subjects/map/faulty_map.h")
                            .front();
  faulty::flaw = faulty::Flaw::none;
  EXPECT_EQ(passes(program, {flaw, faulty::Flaw::none}), (std::vector{false, true})) << program;
  return program;
}

TEST(MapReproducer, MakesEveryCallOnATemplate) {
  expect_every_call_made(*TABLEFUZZ_MAP_OF(std::unordered_map, Elements::owning), {.modulus = 300});
}

TEST(MapReproducer, MakesEveryCallOnAClassWithKeysThatCollide) {
  expect_every_call_made(*TABLEFUZZ_MAP(std::unordered_map<std::string, std::pair<int, double>>),
                         {.hash = {HashKind::last_slots, 1}});
}

TEST(MapReproducer, ShowsAMoveWithPlainStrings) {
  const std::string program = expect_reproduced(*TABLEFUZZ_MAP_OF(faulty::Map, Elements::owning),
                                                faulty::Flaw::insert_steals_lvalue, "insert 1 2");
  EXPECT_NE(program.find("faulty::Map<std::string, std::string>;"), std::string::npos) << program;
  EXPECT_LE(std::ranges::count(program, '\n'), 20) << program;
}

TEST(MapReproducer, HoldsOurTypesWhereOnlyTheyCanSeeTheFault) {
  using enum faulty::Flaw;
  const auto subject = TABLEFUZZ_MAP_OF(faulty::Map, Elements::owning);
  for (const auto& [flaw, script] : {std::pair{destroys_twice, "set 1 1\nerase 1"},
                                     {leaks_an_element, "set 1 1\nerase 1"},
                                     {frees_through_default_allocator, "allocators unequal\nclear"},
                                     {frees_null, "size"}}) {
    const std::string program = expect_reproduced(*subject, flaw, script);
    EXPECT_NE(program.find("faulty::Map<Owning, Owning"), std::string::npos) << program;
    EXPECT_EQ(program.find("#include \"tablefuzz/"), std::string::npos) << program;
  }
}

TEST(MapReproducer, ComparesValuesThatHaveNoEquality) {
  expect_reproduced(*TABLEFUZZ_MAP(faulty::Forgetful), faulty::Flaw::keeps_old_value,
                    "set 1 1\nset 1 6");
}

}  // namespace
}  // namespace tablefuzz
