// --compile-commands: which entry is chosen, and which of its flags are taken.
#include <gtest/gtest.h>

#include "session.h"
#include "tablefuzz/build/project_flags.h"

namespace tablefuzz {
namespace {

class CompileCommands : public Session {
 protected:
  void SetUp() override {
    Session::SetUp();
    write("include/lib/map.h", "#pragma once\n#include <vector>\n");
    write("src/user.cpp", "#include <lib/map.h>\n");
    write("build/CMakeCache.txt", "");
  }

  void add(const std::string& file, const nlohmann::json& command) {
    entries_.push_back({{"directory", std::filesystem::absolute("build")},
                        {"file", "../" + file},
                        {command.is_string() ? "command" : "arguments", command}});
    write("build/compile_commands.json", entries_.dump());
  }

  // The note, or else the refusal. The working folder is written as ROOT, and quotes are dropped.
  static std::string said(cli::SubjectChoice choice = {.map = "map", .includes = {"lib/map.h"}}) {
    choice.compile_commands = "build/compile_commands.json";
    std::string text;
    try {
      text = cli::project_flags(choice).note;
    } catch (const std::runtime_error& error) {
      text = error.what();
    }
    const std::string root = std::filesystem::current_path();
    for (std::size_t at = 0; (at = text.find(root)) != text.npos;)
      text.replace(at, root.size(), "ROOT");
    std::erase(text, '\'');
    return text;
  }

 private:
  nlohmann::json entries_ = nlohmann::json::array();
};

TEST_F(CompileCommands, TakesWhatChangesTheSourcesMeaningAndNamesWhatItLeavesOut) {
  add("src/user.cpp",
      R"(ccache /usr/bin/g++-12 -I../include -isystem ../third\ party -DNAME=\"a\" -D 'TWO=1 + 1' )"
      "-DNDEBUG -Wp,-D_FORTIFY_SOURCE=2,-UOLD -O3 -Wall -Werror -std=gnu++14 -fno-exceptions "
      "-funsigned-char -fconcepts-diagnostics-depth=2 -fno-sanitize=all -ffast-math -MD -MF -Ia "
      "-o -Ib -c ../src/user.cpp && rm -Ic");
  EXPECT_EQ(said(),
            "flags from the entry for src/user.cpp in build/compile_commands.json\n"
            "  taken: -IROOT/include -isystemROOT/third party -DNAME=\"a\" -DTWO=1 + 1 -UOLD "
            "-std=gnu++14 -fno-exceptions -funsigned-char\n"
            "  left out: -DNDEBUG -D_FORTIFY_SOURCE=2 -fconcepts-diagnostics-depth=2 "
            "-fno-sanitize=all -ffast-math\n");
}

TEST_F(CompileCommands, TakesNothingThatRunsOrLoadsAProgram) {
  write("build/more.rsp", "\xef\xbb\xbf-I ../include\r\n-fplugin=a.so @more.rsp @inner.rsp\r\n");
  write("build/inner.rsp", "\"-DX=$(touch ran)\" -B tools");
  add("src/user.cpp", {"sh", "-c", "touch ran", "c++", "@more.rsp", "-Xclang", "-load", "-Xclang",
                       "b.so", "-wrapper", "c", "-specs=d", "--config", "e", "-fpass-plugin=f",
                       "-include@more.rsp", "-march=none-such", "@user.modmap"});
  EXPECT_TRUE(holds(said(), "  taken: -IROOT/include -DX=$(touch ran)\n"));
  EXPECT_FALSE(std::filesystem::exists("ran") || std::filesystem::exists("build/ran"));
}

TEST_F(CompileCommands, ChoosesAnEntryThatReachesTheTableThroughOtherHeaders) {
  write("src/comment.cpp", "// #include <lib/map.h>\n/* \"\n#include <lib/map.h>\n*/\n");
  write("src/namesake.cpp", "#include <lib/map.h>\n");
  write("other/lib/map.h", "");
  write("src/far.cpp", "const char* all = \"src/*\";\r\n  #  include \"near.h\"\r\n");
  write("src/near.h",
        "#ifndef NEAR\n#define NEAR\n#include \"near.h\"\n#include <lib/map.h>\n#endif\n");
  add("src/comment.cpp", "c++ -I../include");
  add("src/namesake.cpp", "c++ -I../other");
  add("src/far.cpp", "c++ -I../include");
  EXPECT_TRUE(holds(said({.map = "map", .includes = {"include/lib/map.h"}}), "for src/far.cpp"));
}

TEST_F(CompileCommands, AsksThePreprocessorAboutAConditionOrAMacro) {
  write("src/off.cpp", "#ifdef ON\n#include <lib/map.h>\n#endif\n");
  write("src/macro.cpp", "#include \"not_generated_yet.h\"\n#include TABLE\n");
  add("src/off.cpp", "c++ -I../include");
  EXPECT_TRUE(holds(said(), "no entry uses lib/map.h"));
  add("src/macro.cpp", "c++ -I../include '-DTABLE=<lib/map.h>'");
  EXPECT_TRUE(holds(said(), "for src/macro.cpp"));
  add("src/off.cpp", "c++ -I../include -DON");
  EXPECT_TRUE(holds(said(), "-DON"));
}

TEST_F(CompileCommands, GivesAnAdapterTheFlagsOfItsTablesOwnSource) {
  write("adapter.cpp", "#include <vector>\n#include \"wrapper.h\"\n");
  write("wrapper.h", "#include \"table.h\"\n");
  write("src/table.h", "");
  write("src/main.c", "#include \"table.h\"\n");
  write("src/table.c", "#include \"table.h\"\n");
  add("src/user.cpp", "c++ -I../include");
  add("src/main.c", "cc");
  add("src/table.c", "cc -std=c99 -fno-exceptions -DSLOTS=8");
  EXPECT_TRUE(holds(said({.adapter = "adapter.cpp"}),
                    "for src/table.c in build/compile_commands.json\n"
                    "  taken: -DSLOTS=8 -std=c99 -idirafterROOT/src\n"));
}

TEST_F(CompileCommands, SaysWhatIsWrongWithTheFile) {
  EXPECT_TRUE(holds(said(), "no such file; CMake writes one"));
  for (const auto& [text, cause] :
       Files{{"[", "not JSON: "},
             {"{}", "not a list of compile commands"},
             {"\xef\xbb\xbf[]\r\n", "it has no entries"},
             {"[1]", "entry 1 has no string called \"directory\""},
             {R"([{"directory": ".", "file": "a.cpp", "arguments": [1]}])", "no list of strings"},
             {R"([{"directory": "/gone", "file": "a.cpp", "command": ""}])", "such as /gone/a.cpp"},
             {R"([{"directory": "..", "file": "src/user.cpp", "command": "c++ @flags.rsp"}])",
              "are in flags.rsp, which does not exist"}}) {
    write("build/compile_commands.json", text);
    EXPECT_TRUE(holds(said(), cause));
  }
}

TEST_F(CompileCommands, InitSavesTheFileAndEachRunReadsItAgain) {
  write("include/lib/map.h", "#if LEVEL == 2 && !defined NDEBUG\n#error both arrived\n#endif\n");
  add("src/user.cpp", "c++ -I../include -DLEVEL=1");
  EXPECT_TRUE(
      holds(run(0, "tablefuzz init --map map --include lib/map.h --compile-commands build").err,
            "flags from the entry for src/user.cpp"));
  EXPECT_TRUE(holds(read("tablefuzz.toml"), "compile-commands = \"build\"\n"));
  write("build/compile_commands.json", R"([{"directory": ".", "file": "../src/user.cpp",
      "command": "c++ -I../include -DLEVEL=2 -DNDEBUG -std=c++14"}])");
  const std::string errors = run(2, "cd src && tablefuzz list").err;
  EXPECT_TRUE(holds(errors, "both arrived"));
  EXPECT_TRUE(holds(errors, "-std=c++20 takes the place of -std=c++14"));
  EXPECT_TRUE(holds(errors, "--adapter"));
}

}  // namespace
}  // namespace tablefuzz
