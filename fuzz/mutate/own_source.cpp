#include "tablefuzz/mutate/own_source.h"

#include <algorithm>

#include "tablefuzz/build/builder.h"
#include "tablefuzz/build/text_files.h"

namespace tablefuzz::mutate {
namespace {

using Path = std::filesystem::path;

bool is_under(const Path& file, const Path& folder) {
  return file == folder || file.native().starts_with((folder / "").native());
}

bool is_installed(const Path& file) {
  return is_under(file, "/usr/include") || is_under(file, "/usr/local/include") ||
         is_under(file, "/usr/lib");
}

bool is_standard(const Path& file) {
  for (const char* part : {"/include/c++/", "/lib/clang/", "/lib/gcc/", "-linux-gnu/", "/linux/"}) {
    if (cli::holds(file.native(), part) && (is_installed(file) || part[1] == 'i')) return true;
  }
  return is_installed(file) && cli::holds(cli::read_whole(file).substr(0, 1000), "GNU C Library");
}

// Of the built-in subjects, only the tutorial's folder holds a table.
bool is_of_harness(const Path& file) {
  static const Path headers =
      weakly_canonical(cli::Installation::of_this_command().include_folder() / "tablefuzz");
  return (is_under(file, headers) || cli::holds(file.native(), "/share/tablefuzz/subjects/")) &&
         file.filename() != "tutorial_table.h";
}

// The user's files, and the installed libraries that they or the command line include.
std::vector<Path> likely_files(const std::vector<Inclusion>& inclusions) {
  std::vector<Path> libraries;
  for (const auto& [file, includer] : inclusions) {
    if (!is_installed(file) || is_installed(includer) || is_of_harness(includer) ||
        is_standard(file))
      continue;
    libraries.push_back(file.parent_path().filename() == "include" ? file : file.parent_path());
  }
  std::vector<Path> files;
  for (const Inclusion& each : inclusions) {
    const auto holds_it = [&](const Path& library) { return is_under(each.file, library); };
    if (is_installed(each.file) && std::none_of(libraries.begin(), libraries.end(), holds_it))
      continue;
    if (is_regular_file(each.file) && !is_of_harness(each.file) && !is_standard(each.file))
      files.push_back(each.file);
  }
  return files;
}

std::vector<Path> files_under(const std::vector<Path>& only,
                              const std::vector<Inclusion>& inclusions) {
  std::vector<Path> files;
  for (const Inclusion& each : inclusions) {
    const auto holds_it = [&](const Path& path) { return is_under(each.file, path); };
    if (std::any_of(only.begin(), only.end(), holds_it) && !is_of_harness(each.file) &&
        !is_standard(each.file))
      files.push_back(each.file);
  }
  return files;
}

}  // namespace

std::size_t count_of(const Places& places) {
  std::size_t count = 0;
  for (const auto& [path, file] : places) count += file.places.size();
  return count;
}

Places own_places(const cli::SubjectChoice& subject, const std::vector<Path>& only) {
  std::vector<Path> wanted;
  for (const Path& path : only) {
    if (!exists(path)) throw std::runtime_error("--only: no such file or folder: " + path.string());
    wanted.push_back(canonical(path));
  }
  // A macro's places are found where it is used, which may be in a file that is not wanted.
  const ChooseFiles choose = [&wanted](const std::vector<Inclusion>& inclusions) {
    std::vector<Path> files = likely_files(inclusions);
    for (Path& file : files_under(wanted, inclusions)) files.push_back(std::move(file));
    return files;
  };
  Places places;
  for (const cli::Arguments& command : cli::parse_commands(subject))
    add_places(parse(command, choose), places);

  if (!wanted.empty()) {
    std::erase_if(places, [&wanted](const auto& file) {
      return files_under(wanted, {{file.first, {}}}).empty();
    });
    return places;
  }
  auto adapter = places.extract(weakly_canonical(absolute(Path(".") / subject.adapter)));
  const auto installed = [](const auto& file) { return is_installed(file.first); };
  if (!std::all_of(places.begin(), places.end(), installed)) std::erase_if(places, installed);
  if (adapter && adapter.mapped().places.size() >= count_of(places))
    places.insert(std::move(adapter));
  return places;
}

}  // namespace tablefuzz::mutate
