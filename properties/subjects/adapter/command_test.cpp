// How the command finds, compiles and reads a user's Adapter.
#include "session.h"
#include "tablefuzz/build/members.h"
#include "tablefuzz/build/request.h"

namespace tablefuzz {
namespace {

class AdapterFile : public Session {
 protected:
  static cli::BuildRequest request_for(const std::string& text, cli::Arguments flags = {}) {
    write("adapter.cpp", text);
    return cli::make_request({.adapter = "adapter.cpp", .compiler_arguments = std::move(flags)});
  }
};

constexpr const char* header_in_cxx14 = R"(
#include <map>
#include <string>
#if __cplusplus != 201402L || defined(__cpp_exceptions) || defined(__cpp_rtti)
#error these are not the flags that were given
#endif
struct Adapter {
  std::map<std::string, std::string> entries;
  void set(const char* key, const char* value) { entries.erase(key), entries.emplace(key, value); }
  const char* get(const char* key) { return entries.count(key) ? entries[key].c_str() : nullptr; }
  bool remove(const char* key) { return entries.erase(key); }
};)";

TEST_F(AdapterFile, InAHeaderIsTestedAndReproducedUnderTheUsersFlags) {
  write("table.h", header_in_cxx14);
  write("adapter.cpp", "// It needs no make_subject() {}.\n#include \"table.h\"\n");
  write("aliased.ops", "fill 1 8\nassign-from 5 5\n");
  const std::string rest =
      " aliased.ops --adapter adapter.cpp -- -std=c++14 -pedantic-errors -fno-exceptions -fno-rtti";
  const Said shown = run(0, "tablefuzz show --as cpp" + rest);
  EXPECT_FALSE(holds(shown.err, "this program does not")) << shown.err;
  EXPECT_FALSE(holds(shown.out, "c++20"));
  EXPECT_TRUE(holds(shown.out, ", a.get(\""));

  const Said replayed = run(1, "tablefuzz replay" + rest);
  EXPECT_TRUE(holds(replayed.out, "no-aliased-arguments"));
#ifdef __clang__
  EXPECT_TRUE(holds(replayed.err, "Adapter::remove, and the Adapter has no erase"));
#endif
}

TEST_F(AdapterFile, IsASubjectOfItsOwnOnlyIfItsCodeSaysSo) {
  for (const char* text : {"/* make_subject() { */", "auto s = \"\\\" make_subject() {\";",
                           "auto s = R\"x(\" make_subject() {)x\";", "#include \"mine.h\""})
    EXPECT_FALSE(request_for(text).wrapper.empty()) << text;
  for (const char* text :
       {"struct Adapter {}; long n = 1'000; Pointer make_subject() { return 'x'; }",
        "// struct Adapter\nauto tablefuzz::make_subject() -> Pointer {}"})
    EXPECT_TRUE(request_for(text).wrapper.empty()) << text;
}

TEST_F(AdapterFile, KeepsTheLastStandardFromCxx14On) {
  EXPECT_EQ(request_for("", {"-std=c++20", "-std=gnu++17"}).cxx_arguments.back(), "-std=gnu++17");
  const cli::BuildRequest older = request_for("", {"-std=c++11"});
  EXPECT_EQ(older.cxx_arguments.back(), "-std=c++14");
  EXPECT_EQ(older.notes.size(), 1);
}

TEST(MisspeltMembers, AreNamedWithTheMemberThatIsMissing) {
  const std::pair<std::string, std::string> rows[] = {
      {"remove", "erase"},     {"foreach", "for_each"}, {"forEach", "for_each"},
      {"Size", "size"},        {"earse", "erase"},      {"reserv", "reserve"},
      {"maxSize", "max_size"}, {"put", "set"},          {"set2", "set_2"}};
  for (const auto& [given, meant] : rows) {
    const std::vector<std::string> warnings = cli::misspelt_members({.functions = {given}});
    ASSERT_EQ(warnings.size(), 1) << given;
    EXPECT_TRUE(holds(warnings.front(), (given + ", and the Adapter has no ").append(meant) + ':'));
    EXPECT_TRUE(cli::misspelt_members({.functions = {given, meant}}).empty()) << given;
  }
  EXPECT_EQ(cli::misspelt_members({.constants = {"writer", "concurent_size", "Size"}}).size(), 2);
  EXPECT_TRUE(cli::misspelt_members({{"get", "place", "erase_below", "set_5", "hash"}}).empty());
}

}  // namespace
}  // namespace tablefuzz
