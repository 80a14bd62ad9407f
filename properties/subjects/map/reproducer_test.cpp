// The source that the adapter records is a program that makes the same calls.
#include <filesystem>
#include <fstream>
#include <unordered_map>

#include "faulty_map.h"
#include "flat_map.h"
#include "sized_maps.h"
#include "subject_support.h"
#include "tablefuzz/map.h"
#include "tablefuzz/reproduce/cpp.h"
#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz {
namespace {

// The programs for a script, from the simplest to the most faithful.
std::vector<std::string> programs_for(Subject& subject, const Script& script, const char* header) {
  const bool reentrant = (script.operations.back().style & style::reentrant) != 0;
  // libstdc++ 12's merge loses keys between hashers that differ.
  const Plan plan =
      make_plan(subject.contract(), {.skip = {"merge"}, .strict = true, .reentrant = reentrant});
  Trace trace;
  const Result result = run(script, subject, plan, {.trace = &trace, .gives_huge_counts = true});
  const TracedRun traced{plan, script, trace, result.failure ? &*result.failure : nullptr};
  std::vector<std::string> programs;
  for (const detail::CppSyntax& syntax : cpp_syntaxes(subject, traced)) {
    programs.push_back(cpp_program(traced, syntax, {.headers = {header}}));
  }
  return programs;
}

// Compiles the program, and runs it once with each flaw.
std::vector<bool> passes(const std::string& program, const std::vector<faulty::Flaw>& flaws = {{}},
                         const char* flag = "-fexceptions") {
  const std::string file =
      std::filesystem::temp_directory_path() / ("repro" + std::to_string(getpid()));
  std::ofstream(file + ".cpp") << program;
  Child compiler({CXX_COMPILER, "-std=c++20", flag, file + ".cpp", "-o", file});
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
std::string expect_reproduced(Subject& subject, faulty::Flaw flaw, const std::string& script,
                              const std::string& header = "faulty_map.h") {
  faulty::flaw = flaw;
  const std::string path = TABLEFUZZ_SOURCE_DIR "/properties/subjects/map/" + header;
  std::string program = programs_for(subject, parse_text(script), path.c_str()).front();
  faulty::flaw = faulty::Flaw::none;
  const char* flag =
      subject.contract().built_without_exceptions ? "-fno-exceptions" : "-fexceptions";
  EXPECT_EQ(passes(program, {flaw, faulty::Flaw::none}, flag), (std::vector{false, true}))
      << program;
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

TEST(MapReproducer, ReentersAMapThatIsBuiltWithoutExceptions) {
  expect_reproduced(*make_subject(), faulty::Flaw::destroys_before_erasing,
                    "fill 2 4\nerase 3 reentrant", "flat_map.h");
}

TEST(MapReproducer, TriesAnIteratorsArithmetic) {
  expect_reproduced(*TABLEFUZZ_MAP_OF(faulty::Flat, Elements::plain),
                    faulty::Flaw::minus_loses_its_sign, "fill 1 2\nwalk jumping", "flat_map.h");
}

TEST(MapReproducer, LetsACorrectMapRefuseAHugeCount) {
  expect_reproduced(*TABLEFUZZ_MAP_OF(faulty::Buckets, Elements::plain),
                    faulty::Flaw::count_is_cut_to_32_bits, "buckets-new 9223372036854775809",
                    "sized_maps.h");
}

TEST(MapReproducer, ComparesValuesThatHaveNoEquality) {
  expect_reproduced(*TABLEFUZZ_MAP(faulty::Forgetful), faulty::Flaw::keeps_old_value,
                    "set 1 1\nset 1 6");
}

}  // namespace
}  // namespace tablefuzz
