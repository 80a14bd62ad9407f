// --map, --set and --adapter through the command, from a folder with an awkward name.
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
    write("script.ops", "set 1 2\nset 1 3\nerase 1\n");
  }
  ~Builder() override { fs::remove_all(folder_); }

  void write(const std::string& name, const std::string& text) {
    std::ofstream(folder_ / name) << text;
  }

  std::vector<std::string> line(const std::vector<std::string>& arguments) {
    std::vector<std::string> words{
        "env",    "-C",        folder_, "XDG_CACHE_HOME=" + folder_.string(), TABLEFUZZ_COMMAND,
        "replay", "script.ops"};
    words.insert(words.end(), arguments.begin(), arguments.end());
    return words;
  }
  Reply replay(const std::vector<std::string>& arguments) {
    Child child(line(arguments));
    return {child.wait().code, child.output};
  }

  // The cause comes before any word of the compiler's.
  void expect_refusal(const std::vector<std::string>& arguments, std::string_view cause) {
    const Reply reply = replay(arguments);
    EXPECT_EQ(reply.status, 2) << reply.output;
    EXPECT_LT(reply.output.find(cause), reply.output.find("error: ")) << reply.output;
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

TEST_F(Builder, CompilesOnceUntilAHeaderOfASourceChanges) {
  write("adapter.cpp", adapter_needing_c);
  // `new` is a name only in C.
  write("table.c", "#include \"bias.h\"\nint stored(int new) { return new + BIAS; }\n");
  write("bias.h", "#define BIAS 0\n");
  const std::vector<std::string> arguments{"--adapter", "adapter.cpp", "--", "table.c", "-std=c99"};

  Child rival(line(arguments));
  const Reply first = replay(arguments);
  const Reply second{rival.wait().code, rival.output};
  EXPECT_EQ(first.status, 0) << first.output;
  EXPECT_EQ(second.status, 0) << second.output;
  EXPECT_NE(first.says("compiling"), second.says("compiling"));

  write("bias.h", "#define BIAS 1\n");
  EXPECT_EQ(replay(arguments).status, 1);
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
  EXPECT_EQ(reply.status, 0) << reply.output;
  EXPECT_TRUE(reply.says("with owning elements, part of it does not compile")) << reply.output;
}

TEST_F(Builder, SaysWhyATemplateCannotBeTested) {
  write("m.h",
        "template <class K> struct Set { K* begin(); K* end(); K* find(K); void insert(K); };");
  expect_refusal({"--set", "Set", "--include", "m.h"}, "cannot test Set: it has no erase");
  expect_refusal({"--map", "Map", "--include", "m.h"}, "no template named Map");
  expect_refusal({"--map", "Map", "--include", "n.h"}, "cannot find the header n.h");
}

TEST_F(Builder, SaysWhatALinkLacks) {
  write("adapter.cpp", adapter_needing_c);
  expect_refusal({"--adapter", "adapter.cpp"}, "that define stored after --");
  write("empty.cpp", "");
  expect_refusal({"--adapter", "empty.cpp"}, "defines neither a struct Adapter nor");
}

TEST_F(Builder, LetsNoWordOfTheUsersBecomeCode) {
  expect_refusal({"--map", "M); int x = (1", "--include", "map"}, "needs a template's name");
  expect_refusal({"--map", "M", "--include", "map\"\nint x;//"}, "needs a header's name");
}

}  // namespace
}  // namespace tablefuzz
