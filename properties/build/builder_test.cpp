// --map, --set and --adapter through the command, from a folder with an awkward name.
#include "tablefuzz/build/builder.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "tablefuzz/sandbox/process.h"

namespace tablefuzz {
namespace {

namespace fs = std::filesystem;

struct Reply {
  int status;
  std::string output;
  bool says(std::string_view text) const { return output.find(text) != std::string::npos; }
};

class Builder : public testing::Test {
 protected:
  Builder() {
    std::string name = (fs::temp_directory_path() / "a map's $place #XXXXXX").string();
    folder_ = mkdtemp(name.data());
    fs::current_path(folder_);
    setenv("XDG_CACHE_HOME", TABLEFUZZ_CACHE_DIR, 1);
    write("script.ops", "set 1 2\nset 1 3\nerase 1\n");
  }
  ~Builder() override {
    fs::current_path("/");
    fs::remove_all(folder_);
  }

  static void write(const fs::path& name, const std::string& text) {
    fs::create_directories(fs::absolute(name).parent_path());
    std::ofstream(name) << text;
  }

  static cli::Arguments line(cli::Arguments arguments) {
    arguments.insert(arguments.begin(), {TABLEFUZZ_COMMAND, "replay", "script.ops"});
    return arguments;
  }
  static Reply run(const cli::Arguments& command) {
    Child child(command);
    return {child.wait().code, child.output};
  }
  static Reply replay(const cli::Arguments& arguments) { return run(line(arguments)); }

  // The cause comes before any word of the compiler's.
  static Reply expect_refusal(const cli::Arguments& arguments, std::string_view cause) {
    Reply reply = replay(arguments);
    EXPECT_EQ(reply.status, 2) << reply.output;
    EXPECT_LT(reply.output.find(cause), reply.output.find("error: ")) << reply.output;
    return reply;
  }

 private:
  fs::path folder_;
};

constexpr const char* adapter_needing_c = R"(
#include <map>
extern "C" int stored(int value);
struct Adapter {
  std::map<int, int> entries;
  void set(int key, int value) { entries[key] = stored(value); }
  int* get(int key) { return entries.count(key) ? &entries[key] : nullptr; }
  void erase(int key) { entries.erase(key); }
  void for_each(auto visit) { for (auto [key, value] : entries) visit(key, value); }
};)";

TEST_F(Builder, CompilesOnceUntilWhatASourceIncludesChanges) {
  write("adapter.cpp", adapter_needing_c);
  // `new` is a name only in C.
  write("table.c", "#include <my/bias.h>\nint stored(int new) { return new + BIAS; }\n");
  write("late/my/bias.h", "#define BIAS 0\n");
  write("older.h", "#define BIAS 1\n");
  const cli::Arguments arguments{"--adapter", "adapter.cpp", "--",   "table.c",         "-std=c99",
                                 "-Iearly",   "-I",          "late", "-D_GLIBCXX_DEBUG"};

  Child rival(line(arguments));
  const Reply first = replay(arguments);
  const Reply second{rival.wait().code, rival.output};
  EXPECT_EQ(first.status, 0) << first.output;
  EXPECT_EQ(second.status, 0) << second.output;
  EXPECT_TRUE(first.says("_GLIBCXX_ASSERTIONS") || second.says("_GLIBCXX_ASSERTIONS"));
  EXPECT_FALSE(replay(arguments).says("compiling"));

  fs::rename("older.h", "late/my/bias.h");
  EXPECT_EQ(replay(arguments).status, 1);
  write("early/my/bias.h", "#define BIAS 0\n");
  EXPECT_EQ(replay(arguments).status, 0) << "the new header hides the one that was compiled";
}

// The exit status of a program that is built from these, through the cache.
int status_of_program(const std::string& source, const cli::Arguments& flags) {
  const cli::Reproducer built = cli::build_reproducer(
      {.map = "Table", .includes = {"table.h"}, .compiler_arguments = flags}, source);
  EXPECT_EQ(built.errors, "");
  return built.errors.empty() ? Child({built.program}).wait().code : -1;
}

TEST_F(Builder, CompilesAgainOnceAHeaderAppearsWhereHasIncludeLooked) {
  write("include/table.h", R"(
#define HAS(name) __has_include(name)
#define CONFIG "../config.h"
#if __has_include(CONFIG)
int main() { return 3; }
#elif defined(NEVER) || \
    HAS(<my/fast>)
int main() { return 2; }
#else
int main() { return 1; }
#endif)");
  const auto status = [] {
    return status_of_program("#include <table.h>", {"-Iinclude", "-Imore"});
  };
  EXPECT_EQ(status(), 1);
  write("more/my/fast", "");
  EXPECT_EQ(status(), 2);
  write("config.h", "");
  EXPECT_EQ(status(), 3);
}

TEST_F(Builder, FollowsTheIncludePathOfAResponseFile) {
  write("flags", "@more-flags\n");
  write("more-flags", "'-Ian early' -I late\n");
  write("late/answer.h", "int main() { return 1; }");
  const auto status = [] { return status_of_program("#include <answer.h>", {"@flags"}); };
  EXPECT_EQ(status(), 1);
  write("an early/answer.h", "int main() { return 2; }");
  EXPECT_EQ(status(), 2);
  write("more-flags", "-I late\n");
  EXPECT_EQ(status(), 1);
}

TEST_F(Builder, LinksAgainOnceALibraryChangesOrIsHidden) {
  const auto make = [](int answer, const cli::Arguments& more) {
    write("answer.cpp", "int answer() { return " + std::to_string(answer) + "; }");
    cli::Arguments command{cli::toolchain().cxx_compiler, "-fPIC", "answer.cpp", "-o"};
    command.insert(command.end(), more.begin(), more.end());
    ASSERT_EQ(run(command).status, 0);
  };
  const auto status = [] {
    return status_of_program("int answer(); int main() { return answer(); }",
                             {"-Llib", "-lb", "-Wl,-rpath,lib"});
  };
  fs::create_directory("lib");
  make(1, {"answer.o", "-c"});
  ASSERT_EQ(run({"ar", "rcT", "lib/libb.a", "answer.o"}).status, 0);
  EXPECT_EQ(status(), 1);
  make(2, {"answer.o", "-c"});
  EXPECT_EQ(status(), 2) << "a thin archive holds only the paths of its members";
  make(3, {"lib/libb.so", "-shared"});
  EXPECT_EQ(status(), 3) << "the linker prefers a shared library";
}

TEST_F(Builder, BuildsAReproducerWithTheSubjectsSourcesAndSanitizers) {
  write("include/table.h", "extern \"C\" int* slot(int index);\n");
  write("table.c", "int slots[SLOTS];\nint* slot(int index) { return slots + index; }\n");
  const cli::SubjectChoice choice{.map = "Table",
                                  .includes = {"include/table.h"},
                                  .compiler_arguments = {"table.c", "-DSLOTS=2"}};
  const cli::Reproducer built = cli::build_reproducer(
      choice, "#include \"include/table.h\"\nint main(int count, char**) { return *slot(count); }");
  ASSERT_EQ(built.errors, "");
  EXPECT_EQ(run({built.program}).status, 0);
  EXPECT_TRUE(run({built.program, "past the end"}).says("global-buffer-overflow"));

  const cli::Reproducer broken = cli::build_reproducer(choice, "int main() { return *slot(0); }");
  EXPECT_EQ(broken.program, "");
  EXPECT_NE(broken.errors.find("slot"), std::string::npos);
}

TEST_F(Builder, LeavesOutAMemberThatCompilesOnlyForIntegers) {
  write("my map.h", R"(
#include <list>
#include <string>
bool not_inline() { return true; }
template <class K, class V> struct Table : std::list<std::pair<K, V>> {
  using List = std::list<std::pair<K, V>>;
  auto find(const K& key) {
    auto at = this->begin();
    while (at != this->end() && at->first != key) ++at;
    return at;
  }
  void insert(const std::pair<K, V>& entry) {
    if (find(entry.first) == this->end()) this->push_back(entry);
  }
  V& at(const K& key) {
    if (find(key) == this->end()) throw std::out_of_range(std::to_string(key));
    return find(key)->second;
  }
  void emplace() = delete;
  void merge() = delete;
};)");
  write("script.ops", "elements owning\nset 1 2\nat 1\nat 2\nerase 1\n");
  const Reply reply = replay({"--map", "Table", "--include", "my map.h", "--", "-O0"});
  EXPECT_EQ(reply.status, 2) << reply.output;
  EXPECT_TRUE(reply.says("Its operation at is left out")) << reply.output;
  EXPECT_TRUE(reply.says("with owning elements, part of it does not compile")) << reply.output;
}

TEST_F(Builder, SaysWhyATemplateCannotBeTested) {
  write("m.h",
        "template <class K> struct Set { K* begin(); K* end(); K* find(K); void erase(K); };");
  EXPECT_TRUE(
      expect_refusal({"--set", "Set", "--include", "m.h"}, "cannot test Set: it has no insert")
          .says("struct Adapter {"));
  expect_refusal({"--map", "Map", "--include", "m.h"}, "no template or class named Map");
  expect_refusal({"--map", "Map", "--include", "n.h"}, "cannot find the header n.h");
}

TEST_F(Builder, SaysWhatALinkLacksInAnyLanguage) {
  setenv("LANGUAGE", "fr", 1);
  setenv("LC_ALL", "C.UTF-8", 1);
  write("adapter.cpp", adapter_needing_c);
  expect_refusal({"--adapter", "adapter.cpp", "--", "-fuse-ld=bfd"}, "that define stored after --");
  write("empty.cpp", "");
  expect_refusal({"--adapter", "empty.cpp"}, "defines neither a struct Adapter nor");
}

TEST_F(Builder, FindsALibraryByItsNamespaceAndAsksOnlyOnce) {
  write("library.cpp", "namespace mine { int answer() { return 42; } }");
  ASSERT_EQ(run({cli::toolchain().cxx_compiler, "-c", "library.cpp"}).status, 0);
  write("mine.pc", "Name: mine\nDescription: mine\nVersion: 1\nLibs: library.o\n");
  setenv("PKG_CONFIG_LIBDIR", ".", 1);
  const cli::SubjectChoice choice{
      .map = "Table", .includes = {"table.h"}, .compiler_arguments = {"-L."}};
  const auto status_of = [&](const std::string& expression) {
    const cli::Reproducer built = cli::build_reproducer(
        choice, "namespace mine { int answer(); }\nint main() { return " + expression + "; }");
    EXPECT_EQ(built.errors, "");
    return run({built.program}).status;
  };
  EXPECT_EQ(status_of("mine::answer()"), 42);
  fs::remove("mine.pc");
  EXPECT_EQ(status_of("mine::answer() + 1"), 43);
  fs::remove("library.o");
  EXPECT_EQ(status_of("7"), 7);
  unsetenv("PKG_CONFIG_LIBDIR");
}

TEST_F(Builder, LetsNoWordOfTheUsersBecomeCode) {
  for (const char* name :
       {"M); int x = (1", "M<int>), f(N<int>", "M<f)(>", "M<[] { return 1; }()>", "M<int> x",
        "M<int /*>", "M<int\n#error>", "M<\"\">", "M<int", "M<%%>"}) {
    expect_refusal({"--map", name, "--include", "map"}, "needs a template's name or a class");
  }
  expect_refusal({"--map", "M", "--include", "map\"\nint x;//"}, "needs a header's name");
}

}  // namespace
}  // namespace tablefuzz
