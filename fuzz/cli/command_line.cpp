// Turns Options back into a command line, for a subject's program or for the user to paste.
#include <algorithm>
#include <cstdlib>

#include "tablefuzz/cli/options.h"
#include "tablefuzz/sandbox/process.h"

namespace tablefuzz::cli {
namespace {

void append(Words& arguments, const OptionInfo& option, const Words& values) {
  const std::string name = "--" + std::string(option.name);
  const bool is_flag = option.kind == OptionInfo::Kind::flag;
  for (const std::string& value : values) {
    if (is_flag && value == "true") {
      arguments.push_back(name);
    } else if (is_flag || value.starts_with('-')) {
      arguments.push_back(name + '=');
      arguments.back() += value;
    } else {
      arguments.insert(arguments.end(), {name, value});
    }
  }
}

std::string path_word(const std::filesystem::path& path) {
  return path.string().starts_with('-') ? "./" + path.string() : path.string();
}

}  // namespace

std::vector<std::string> arguments_of(const Options& options) {
  Words arguments{options.command_word};
  for (const std::filesystem::path& path : options.paths) arguments.push_back(path_word(path));
  Words flags;
  for (const OptionInfo& option : all_options()) {
    const auto given = options.words.find(option.name);
    if (given == options.words.end() || !option.is_taken_by(options.command_word)) continue;
    if (option.name == "flags") {
      flags = given->second;
    } else {
      append(arguments, option, given->second);
    }
  }
  if (!flags.empty()) arguments.emplace_back("--");
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  return arguments;
}

Options parsed_again(const Options& options) {
  return parse_command_line(arguments_of(options)).value();
}

std::string label_of(const SubjectChoice& subject) {
  if (!subject.lua.empty()) return "--lua " + shell_quoted(subject.lua);
  if (!subject.driver.empty()) return "--driver " + shell_quoted(subject.driver);
  for (const std::string* name : {&subject.name, &subject.map, &subject.set, &subject.adapter}) {
    if (!name->empty()) return *name;
  }
  return "engine";
}

std::vector<std::string> subject_names(const Options& options) {
  std::vector<std::string> names{label_of(options.subject)};
  if (!options.name_in_file.empty()) names.insert(names.begin(), options.name_in_file);
  // The same file may be reached by another path.
  if (const std::filesystem::path adapter = options.subject.adapter; !adapter.empty())
    names.insert(names.end(), {adapter.lexically_normal(), absolute(adapter).lexically_normal(),
                               proximate(adapter)});
  return names;
}

std::string own_command() {
  // main sets this, unless a script that runs the command has put its own name there.
  const char* called_as = std::getenv("TABLEFUZZ_COMMAND");
  return shell_quoted(called_as != nullptr ? called_as : "tablefuzz");
}

std::string command_line_for(const Options& options, std::string_view command,
                             const std::filesystem::path& file) {
  Options printed{.paths = {file}, .command_word = std::string(command)};
  for (const OptionInfo& option : all_options()) {
    const auto given = options.words.find(option.name);
    if (given == options.words.end() || !option.describes_subject()) continue;
    // What came from tablefuzz.toml will be found there again. Of habits and flags, to which the
    // command line adds, that is the first few.
    Words values = given->second;
    const auto in_file =
        std::count(options.from_file.begin(), options.from_file.end(), option.name);
    if (in_file != 0 && !adds_up(option.name)) continue;
    values.erase(values.begin(), values.begin() + std::min(in_file, std::ssize(values)));
    printed.words[given->first] = values;
  }
  if (!options.name_in_file.empty()) printed.words["subject"] = {options.name_in_file};

  std::string line = own_command();
  for (const std::string& argument : arguments_of(printed)) line += ' ' + shell_quoted(argument);
  return line;
}

}  // namespace tablefuzz::cli
