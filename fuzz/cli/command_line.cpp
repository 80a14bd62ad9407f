// Options, turned back into words.
#include <algorithm>
#include <cstdlib>

#include "tablefuzz/cli/options.h"
#include "tablefuzz/sandbox/process.h"

namespace tablefuzz::cli {
namespace {

void append(std::vector<std::string>& arguments, const OptionWords& option) {
  const std::string name = "--" + option.name;
  const bool is_flag = option.kind == OptionWords::Kind::flag;
  for (const std::string& value : option.values) {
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

void append_flags(std::vector<std::string>& arguments, std::span<const std::string> flags) {
  if (!flags.empty()) arguments.emplace_back("--");
  arguments.insert(arguments.end(), flags.begin(), flags.end());
}

std::string path_word(const std::filesystem::path& path) {
  return path.string().starts_with('-') ? "./" + path.string() : path.string();
}

}  // namespace

OptionWords* Options::words_of(std::string_view name) {
  const auto found = std::find_if(words.begin(), words.end(),
                                  [&](const OptionWords& each) { return each.name == name; });
  return found == words.end() ? nullptr : &*found;
}

std::vector<std::string> arguments_of(const Options& options) {
  std::vector<std::string> arguments{options.command_word};
  for (const std::filesystem::path& path : options.paths) arguments.push_back(path_word(path));
  for (const OptionWords& option : options.words) append(arguments, option);
  append_flags(arguments, options.subject.compiler_arguments);
  return arguments;
}

Options parsed_again(const Options& options) {
  return parse_command_line(arguments_of(options)).value();
}

std::string label_of(const SubjectChoice& subject) {
  if (!subject.lua.empty()) return "--lua " + shell_quoted(subject.lua);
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

std::string command_line_for(const Options& options, std::string_view command,
                             const std::filesystem::path& file) {
  const auto from_file = [&](const std::string& name) {
    return std::count(options.from_file.begin(), options.from_file.end(), name);
  };
  std::vector<std::string> arguments{std::string(command), path_word(file)};
  if (!options.name_in_file.empty())
    arguments.insert(arguments.end(), {"--subject", options.name_in_file});
  for (OptionWords option : options.words) {
    if (option.name == "habit") {
      // The file's come first, and the command line adds to them.
      const auto in_file = std::min(from_file("habit"), std::ssize(option.values));
      option.values.erase(option.values.begin(), option.values.begin() + in_file);
    } else if (from_file(option.name) != 0) {
      continue;
    }
    if (option.describes_subject) append(arguments, option);
  }
  const std::span flags(options.subject.compiler_arguments);
  append_flags(arguments, flags.subspan(std::min<std::size_t>(from_file("flags"), flags.size())));

  const char* called_as = std::getenv("TABLEFUZZ_COMMAND");
  std::string line = shell_quoted(called_as != nullptr ? called_as : "tablefuzz");
  for (const std::string& argument : arguments) line += ' ' + shell_quoted(argument);
  return line;
}

}  // namespace tablefuzz::cli
