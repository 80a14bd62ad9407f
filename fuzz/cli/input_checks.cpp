#include "tablefuzz/cli/input_checks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tablefuzz/cli/commands.h"
#include "tablefuzz/script/load.h"

namespace tablefuzz::cli {

void check_slashes(const Options& options) {
  Words paths(options.paths.begin(), options.paths.end());
  for (const OptionInfo& option : all_options()) {
    const auto given = options.words.find(option.name);
    if (option.paths == Paths::none || given == options.words.end()) continue;
    for (const std::string& value : given->second)
      paths.push_back(value.substr(value.starts_with("-I") || value.starts_with("-L") ? 2 : 0));
  }
  for (const std::string& path : paths) {
    std::string slashed = path;
    std::replace(slashed.begin(), slashed.end(), '\\', '/');
    if (std::error_code unfit; slashed != path && !std::filesystem::exists(path, unfit) &&
                               std::filesystem::exists(slashed, unfit))
      throw std::runtime_error(no_such_path(path));
  }
}

void check_inputs(const Options& options) {
  check_slashes(options);
  check_together(options);
  make_plan({}, options.choices);
  std::vector<std::filesystem::path> files = known_of(options);
  // A merge goes on past what it cannot read.
  for (const std::filesystem::path& file : inputs_of(options)) {
    if (options.command != Command::merge) files.push_back(file);
  }
  std::vector<std::string> errors;
  for (const std::filesystem::path& file : files) {
    try {
      // A pipe can be read only once.
      if (!std::filesystem::is_fifo(file)) load_script(file);
    } catch (const ScriptError& error) {
      errors.emplace_back(error.what());
    }
  }
  if (!errors.empty())
    throw std::runtime_error(fmt::format("{}", fmt::join(errors, "\ntablefuzz: ")));
}

}  // namespace tablefuzz::cli
