// `show --as cpp`: each program is compiled with nothing of ours on its include path, and run.
#include <filesystem>
#include <fstream>

#include "faulty_map.h"
#include "show_cpp.h"
#include "subject_support.h"
#include "tablefuzz/map.h"
#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz {
namespace {

namespace fs = std::filesystem;

// Lets one program run with and without the flaw that it was written for.
constexpr const char* planting = R"(
const auto planted = faulty::flaw = faulty::Flaw(std::atoi(std::getenv("FLAW")));
)";

class Reproducer : public testing::Test {
 protected:
  Reproducer() {
    std::string name = (fs::temp_directory_path() / "reproducer-XXXXXX").string();
    folder_ = mkdtemp(name.data());
  }
  ~Reproducer() override {
    fs::remove_all(folder_);
    faulty::flaw = faulty::Flaw::none;
  }

  static std::string program_for(Subject& subject, const std::string& header, const Script& script,
                                 const Choices& choices = {}) {
    const Contract contract = subject.contract();
    const Plan plan = make_plan(contract, cli::choices_to_show(choices, contract));
    return cli::cpp_reproducer(
        script, {.map = contract.name, .includes = {header}}, subject, plan,
        [&](const Script& tried) { return run_and_pinpoint(tried, subject, plan, {}).failure; });
  }

  void compile(const std::string& program) {
    const fs::path source = folder_ / "program.cpp";
    std::ofstream(source) << program;
    Child compiler({TABLEFUZZ_COMPILER, "-std=c++20", source, "-o", folder_ / "program"});
    ASSERT_TRUE(compiler.wait().success()) << compiler.output;
  }

  int status_with(faulty::Flaw flaw) {
    Child program({"env", "FLAW=" + std::to_string(static_cast<int>(flaw)), folder_ / "program"});
    return program.wait().code;
  }

 private:
  fs::path folder_;
};

TEST_F(Reproducer, EveryVerbPassesOnACorrectMap) {
  const auto subject = TABLEFUZZ_MAP_OF(std::unordered_map, Elements::owning);
  Script script = load_script(TABLEFUZZ_SOURCE_DIR "/properties/subjects/map/every_verb.ops");
  script.settings.elements = Elements::owning;
  // libstdc++ 12's merge loses keys between hashers that differ.
  const std::string program = program_for(*subject, "unordered_map", script, {.skip = {"merge"}});
  EXPECT_NE(program.find("which passes it"), std::string::npos);
  ASSERT_NO_FATAL_FAILURE(compile(program));
  EXPECT_EQ(status_with(faulty::Flaw::none), 0);
}

TEST_F(Reproducer, AFindingFailsOnlyWhileItsFlawIsThere) {
  using enum faulty::Flaw;
  const auto subject = TABLEFUZZ_MAP_OF(faulty::Map, Elements::owning);
  for (const auto& [flaw, script] :
       {std::pair{erase_returns_begin, "fill 1 3\nerase-at 2\nerase-at 1"},
        {destroys_twice, "set 1 1\nerase 1"}}) {
    faulty::flaw = flaw;
    const std::string program = program_for(
        *subject, TABLEFUZZ_SOURCE_DIR "/properties/subjects/map/faulty_map.h", parse_text(script));
    ASSERT_NO_FATAL_FAILURE(compile(program + planting));
    EXPECT_EQ(status_with(flaw), 1) << script;
    EXPECT_EQ(status_with(none), 0) << script;
  }
}

}  // namespace
}  // namespace tablefuzz
