#include "tablefuzz/build/installation.h"

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "installation_facts.h"
#include "tablefuzz/build/tools.h"

namespace tablefuzz::cli {

namespace fs = std::filesystem;

constexpr const char* installation_link = "installation";

const Toolchain& toolchain() {
  static const Toolchain tools = facts::toolchain();
  return tools;
}

Installation Installation::of_this_command() {
  const fs::path home = fs::canonical("/proc/self/exe").parent_path();
  if (fs::is_symlink(home / installation_link))
    return Installation(fs::canonical(home / installation_link));
  for (fs::path root = home;; root = root.parent_path()) {
    if (fs::exists(root / facts::archives_folder / facts::archives.front())) {
      return Installation(root);
    }
    if (!root.has_relative_path()) {
      throw std::runtime_error(std::string("cannot find ") + facts::archives_folder + " above " +
                               home.string());
    }
  }
}

void Installation::link_from(const fs::path& folder) const {
  if (!fs::is_symlink(folder / installation_link))
    fs::create_directory_symlink(root_, folder / installation_link);
}

std::vector<std::string> Installation::subject_names() const { return facts::subjects; }

fs::path Installation::subject_program(std::string_view name) const {
  std::string file = "fuzz_" + std::string(name);
  std::replace(file.begin(), file.end(), '.', '_');
  return root_ / facts::subjects_folder / file;
}

Recipe Installation::recipe(std::string_view name) const {
  const fs::path data = root_ / facts::data_folder;
  const fs::path file = data / "recipes" / (std::string(name) + ".txt");
  std::ifstream lines(file);
  if (!lines) throw std::runtime_error("cannot read " + file.string());

  // Each line is a word, a space and a value.
  Recipe recipe;
  for (std::string word, value; lines >> word && std::getline(lines >> std::ws, value);) {
    if (word == "source") recipe.sources.push_back(data / value);
    if (word == "include") recipe.compile_arguments.push_back("-I" + (data / value).string());
    if (word == "compile") recipe.compile_arguments.push_back(value);
    if (word == "link") recipe.link_arguments.push_back(value);
  }
  return recipe;
}

fs::path Installation::include_folder() const { return root_ / facts::include_folder; }

Arguments Installation::link_arguments(bool threads) const {
  Arguments arguments{"-Wl,--start-group"};
  for (const std::string& name : threads ? facts::threads_archives : facts::archives) {
    arguments.push_back(root_ / facts::archives_folder / name);
  }
  if (!toolchain().libfuzzer.empty()) arguments.push_back(toolchain().libfuzzer);
  arguments.emplace_back("-Wl,--end-group");
  return joined({arguments, threads ? facts::threads_link_options : facts::link_options});
}

}  // namespace tablefuzz::cli
