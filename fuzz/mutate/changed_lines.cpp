#include "tablefuzz/mutate/changed_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <set>
#include <sstream>

#include "tablefuzz/build/request.h"
#include "tablefuzz/build/tools.h"
#include "tablefuzz/sandbox/process.h"

namespace tablefuzz::mutate {
namespace {

struct GitAnswer {
  bool succeeded = false;
  std::string output;
};

GitAnswer ask_git(const std::filesystem::path& folder, const cli::Arguments& arguments) {
  Child git(cli::joined({{"git", "--literal-pathspecs", "-C", folder}, arguments}));
  return {git.wait().success(), std::move(git.output)};
}

// The lines of the new file that a diff without context adds, from its "@@ -3,2 +5,4 @@" lines.
std::set<std::size_t> added_lines(const std::string& diff) {
  std::set<std::size_t> lines;
  std::istringstream rows(diff);
  for (std::string row; std::getline(rows, row);) {
    if (!row.starts_with("@@ ")) continue;
    std::size_t first = 0;
    std::size_t count = 1;
    std::sscanf(row.c_str() + row.find('+'), "+%zu,%zu", &first, &count);
    for (std::size_t line = first; line < first + count; ++line) lines.insert(line);
  }
  return lines;
}

}  // namespace

void keep_changed_lines(Places& places, const std::string& revision) {
  std::string refusal;
  bool is_known = false;
  for (auto& [path, file] : places) {
    const std::filesystem::path folder = path.parent_path();
    // Only this call is given the user's text, where it cannot be an option. The rest get a hash.
    const GitAnswer named =
        ask_git(folder, {"rev-parse", "--verify", "--end-of-options", revision + "^{commit}"});
    if (!named.succeeded) {
      refusal =
          fmt::format("{}: {}", folder.string(), named.output.substr(0, named.output.find('\n')));
      file.places.clear();
      continue;
    }
    is_known = true;
    std::string commit;  // the last word, since warnings may come first
    for (std::istringstream words(named.output); words >> commit;) continue;
    const std::string name = path.filename();
    if (!ask_git(folder, {"cat-file", "-e", fmt::format("{}:./{}", commit, name)}).succeeded)
      continue;
    const GitAnswer diff = ask_git(
        folder, {"diff", "--no-ext-diff", "--no-textconv", "--no-color", "--text", "--unified=0",
                 "--inter-hunk-context=0", "--ignore-cr-at-eol", commit, "--", name});
    if (!diff.succeeded) throw std::runtime_error("--base: git diff failed: " + diff.output);
    const std::set<std::size_t> changed = added_lines(diff.output);
    const std::string& text = file.text;
    std::erase_if(file.places, [&](const Place& place) {
      return !changed.contains(1 + std::count(text.data(), text.data() + place.at, '\n'));
    });
  }
  if (!is_known) {
    throw std::runtime_error(
        fmt::format("--base: {} is no revision of a Git repository that holds the table ({})",
                    cli::in_double_quotes(revision), refusal));
  }
}

}  // namespace tablefuzz::mutate
