#include "tablefuzz/build/installation.h"

#include <algorithm>
#include <fstream>
#include <stdexcept>

#include "installation_facts.h"

namespace tablefuzz::cli {

namespace fs = std::filesystem;

namespace {

constexpr const char* link_name = "installation";

fs::path if_present(const fs::path& tool) { return fs::exists(tool) ? tool : fs::path(); }

void append(Arguments& arguments, const Arguments& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
}

}  // namespace

const Toolchain& toolchain() {
  static const Toolchain tools{
      .c_compiler = facts::c_compiler,
      .cxx_compiler = facts::cxx_compiler,
      .version = facts::compiler_version,
      .cxx_flags = facts::cxx_flags,
      .subject_flags = facts::subject_flags,
      .sanitizer_flags = facts::sanitizer_flags,
      .thread_flags = facts::thread_flags,
      .fast_linker = fs::exists(facts::lld) ? Arguments{"-fuse-ld=lld"} : Arguments{},
      .is_clang = std::string_view(facts::compiler_version).starts_with("Clang"),
      .coverage_flags = facts::coverage_flags,
      .source_coverage_flags = facts::source_coverage_flags,
      .libfuzzer = facts::libfuzzer,
      .symbolizer = if_present(facts::symbolizer),
      .llvm_cov = if_present(facts::llvm_cov),
      .llvm_profdata = if_present(facts::llvm_profdata)};
  return tools;
}

Installation Installation::of_this_command() {
  const fs::path home = fs::canonical("/proc/self/exe").parent_path();
  if (fs::is_symlink(home / link_name)) return Installation(fs::canonical(home / link_name));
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
  if (!fs::is_symlink(folder / link_name)) fs::create_directory_symlink(root_, folder / link_name);
}

fs::path Installation::subjects_folder() const { return root_ / facts::subjects_folder; }

std::vector<std::string> Installation::subject_names() const { return facts::subjects; }

fs::path Installation::subject_program(std::string_view name) const {
  std::string file = "fuzz_" + std::string(name);
  std::replace(file.begin(), file.end(), '.', '_');
  return subjects_folder() / file;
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

Arguments Installation::include_arguments() const { return {"-I" + include_folder().string()}; }

Arguments Installation::link_arguments(bool threads) const {
  Arguments arguments{"-Wl,--start-group"};
  for (const std::string& name : threads ? facts::threads_archives : facts::archives) {
    arguments.push_back(root_ / facts::archives_folder / name);
  }
  if (!toolchain().libfuzzer.empty()) arguments.push_back(toolchain().libfuzzer);
  arguments.emplace_back("-Wl,--end-group");
  append(arguments, threads ? facts::threads_link_options : facts::link_options);
  return arguments;
}

}  // namespace tablefuzz::cli
