// The source that the adapter records is a program that makes the same calls.
#include <filesystem>
#include <fstream>
#include <unordered_map>

#include "subject_support.h"
#include "tablefuzz/map.h"
#include "tablefuzz/reproduce/cpp.h"
#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz {
namespace {

void expect_program_runs(Subject& subject, Settings settings) {
  Script script = load_script(TABLEFUZZ_SOURCE_DIR "/properties/subjects/map/every_verb.ops");
  script.settings = settings;
  // libstdc++ 12's merge loses keys between hashers that differ.
  const Plan plan = make_plan(subject.contract(),
                              {.exceptions = Exceptions::basic, .skip = {"merge"}, .strict = true});
  Trace trace;
  const Result result = run(script, subject, plan, {.trace = &trace});
  ASSERT_FALSE(result.failure) << describe(*result.failure, script);
  const TracedRun traced{plan, script, trace, nullptr};

  const std::string file =
      std::filesystem::temp_directory_path() / ("repro" + std::to_string(getpid()));
  const std::string program =
      cpp_program(traced, cpp_syntaxes(subject, traced).back(), {.headers = {"unordered_map"}});
  std::ofstream(file + ".cpp") << program;
  for (const std::vector<std::string>& command :
       {std::vector<std::string>{CXX_COMPILER, "-std=c++20", file + ".cpp", "-o", file}, {file}}) {
    Child child(command);
    EXPECT_TRUE(child.wait().success()) << child.output << program;
  }
  std::filesystem::remove(file + ".cpp");
  std::filesystem::remove(file);
}

TEST(MapReproducer, MakesEveryCallOnATemplate) {
  expect_program_runs(*TABLEFUZZ_MAP_OF(std::unordered_map, Elements::owning), {.modulus = 300});
}

TEST(MapReproducer, MakesEveryCallOnAClassWithKeysThatCollide) {
  expect_program_runs(*TABLEFUZZ_MAP(std::unordered_map<std::string, std::pair<int, double>>),
                      {.hash = {HashKind::last_slots, 1}});
}

}  // namespace
}  // namespace tablefuzz
