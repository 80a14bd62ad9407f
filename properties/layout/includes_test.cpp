// All of fuzz/ shares one include root, so the compiler lets any folder include any other. This
// test holds the folders to their layers.

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>

namespace {

namespace fs = std::filesystem;

// The folders that each may include, besides those that they may include in turn. A header directly
// in fuzz/ counts as a folder.
const std::map<std::string, std::set<std::string>> layers{
    {"script", {}},
    {"subject", {"script"}},
    {"search", {"script"}},
    {"check", {"subject"}},
    {"reproduce", {"check"}},
    {"threads", {"check", "search"}},
    {"options", {"check"}},
    {"sandbox", {"options", "reproduce", "threads"}},
    {"findings", {"sandbox"}},
    {"targets", {"findings"}},
    {"campaign", {"targets"}},
    {"mutate", {"build", "campaign"}},
    {"report", {"mutate"}},
    {"build", {"sandbox", "subjects/adapter"}},
    {"cmake", {"build"}},
    {"testing", {"findings"}},
    {"cli", {"build", "report", "subjects/lua_process", "subjects/engine", "subjects/driver"}},
    {"subjects/map", {"subject"}},
    {"subjects/adapter", {"subjects/map", "hooks.h"}},
    {"subjects/engine", {"subject"}},
    {"subjects/tutorial", {"subjects/engine"}},
    {"subjects/lua_api", {"subject", "lua.h"}},
    {"subjects/process", {"sandbox"}},
    {"subjects/driver", {"subjects/process", "subjects/map"}},
    {"subjects/lua_process", {"subjects/process"}},
    {"adapter.h", {"subjects/adapter"}},
    {"gtest.h", {"property.h"}},
    {"property.h", {"map.h", "testing"}},
    {"hooks.h", {}},
    {"lua.h", {"subjects/lua_api"}},
    {"map.h", {"subjects/map"}}};

// Of a path within fuzz/.
std::string folder_of(const fs::path& path) {
  const fs::path first = *path.begin();
  return first == "subjects" ? first / *std::next(path.begin()) : first;
}

void add_allowed(const std::string& folder, std::set<std::string>& allowed) {
  if (!allowed.insert(folder).second) return;
  for (const std::string& lower : layers.at(folder)) add_allowed(lower, allowed);
}

// The #include lines that a file at this path within fuzz/ may not have.
std::vector<std::string> forbidden_includes(const fs::path& path, std::istream& source) {
  constexpr std::string_view root = "tablefuzz/";
  std::set<std::string> allowed;
  add_allowed(folder_of(path), allowed);
  std::vector<std::string> forbidden;
  for (std::string line; std::getline(source, line);) {
    if (!line.starts_with("#include")) continue;
    const std::size_t start = line.find_first_of("\"<") + 1;
    const std::string name = line.substr(start, line.find_first_of("\">", start) - start);
    const bool is_of_engine = name.starts_with("luatable/");
    // The model must share no code with the engine, or one bug could pass on both sides.
    // From fmt 12.2, core.h lacks fmt::format, which a precompiled format.h would hide.
    if (name.starts_with("..") || name == "fmt/core.h" ||
        (is_of_engine && !allowed.contains("subjects/engine") && folder_of(path) != "targets") ||
        (name.starts_with(root) && !allowed.contains(folder_of(name.substr(root.size())))))
      forbidden.push_back(line);
  }
  return forbidden;
}

TEST(Layers, NoFolderIncludesOneThatItMayNot) {
  const fs::path fuzz = fs::path(TABLEFUZZ_SOURCE_DIR) / "fuzz";
  int files = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(fuzz)) {
    const fs::path& file = entry.path();
    if (file.extension() != ".h" && file.extension() != ".cpp") continue;
    ++files;
    const fs::path path = file.lexically_relative(fuzz);
    ASSERT_TRUE(layers.contains(folder_of(path))) << "give a layer to the folder of " << path;
    std::ifstream source(file);
    EXPECT_EQ(forbidden_includes(path, source), std::vector<std::string>()) << path;
  }
  EXPECT_GT(files, 100);
}

TEST(Layers, AnIncludeOfAHigherFolderOrOfTheEngineIsSeen) {
  std::istringstream source(
      "#include \"tablefuzz/script/script.h\"\n#include \"tablefuzz/cli/options.h\"\n"
      "#include <luatable/table.h>\n#include \"../sandbox/wire.h\"\n#include <vector>\n");
  EXPECT_EQ(forbidden_includes("check/model.cpp", source).size(), 3U);
}

}  // namespace
