#include "tablefuzz/cli/project.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <toml++/toml.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <tuple>

#include "tablefuzz/build/text_files.h"
#include "tablefuzz/campaign/files.h"
#include "tablefuzz/check/spelling.h"
#include "tablefuzz/cli/habits_in_toml.h"
#include "tablefuzz/cli/subject_selection.h"
#include "tablefuzz/sandbox/process.h"

namespace tablefuzz::cli {
namespace {

namespace fs = std::filesystem;

// The file's path from the working folder, or an empty one.
fs::path find_file() {
  fs::path relative;
  for (fs::path folder = fs::current_path();; folder = folder.parent_path(), relative /= "..") {
    struct stat file {};
    if (stat((folder / project_file_name).c_str(), &file) == 0) {
      // It names programs to run, and others may be able to write in a folder above.
      if (relative.empty() || file.st_uid == geteuid()) return relative / project_file_name;
      fmt::print(stderr, "passing over {}, which another user owns\n",
                 (folder / project_file_name).string());
    }
    if (folder == folder.root_path()) return {};
  }
}

// The last word of the template's name, of the adapter's or the driver's file, or of the
// interpreter.
std::string name_for(const SubjectChoice& subject) {
  if (!subject.name.empty()) return subject.name;
  std::string name = subject.map + subject.set;
  name = name.substr(0, name.find('<'));
  name.erase(0, name.find_last_of(':') + 1);
  if (!subject.adapter.empty()) name = fs::path(subject.adapter).stem();
  if (!subject.lua.empty())
    name = fs::path(subject.lua.substr(0, subject.lua.find(' '))).filename();
  std::istringstream driver_words(subject.driver);
  for (std::string word; driver_words >> word;) {
    std::error_code unreadable;
    if (name.empty() || fs::is_regular_file(word, unreadable)) name = fs::path(word).stem();
  }
  std::replace_if(
      name.begin(), name.end(),
      [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
  return name.empty() ? "mine" : lower_case(name);
}

std::string toml_line(const OptionInfo& option, const Words& values) {
  if (option.kind == OptionInfo::Kind::list) {
    Words items;
    for (const std::string& value : values) items.push_back(toml_string(value));
    return fmt::format("{} = [{}]\n", option.key(), fmt::join(items, ", "));
  }
  const std::string& value = values.back();
  // A number goes in quotes if TOML would refuse it: with a leading zero, or beyond 63 bits.
  constexpr std::size_t most_digits = 18;
  const bool is_number = value.size() <= most_digits &&
                         value.find_first_not_of("0123456789") == value.npos &&
                         !value.starts_with('0');
  const bool is_bare = option.kind == OptionInfo::Kind::flag || is_number;
  return fmt::format("{} = {}\n", option.key(), is_bare ? value : toml_string(value));
}

// Each value must pass as it would on the command line.
void check_keys(const ProjectFile& file, const ProjectFile::Section& section) {
  const auto check = [](OptionWords words) {
    make_plan({}, parsed_again({.command_word = "init", .words = std::move(words)}).choices);
  };
  try {
    return check(section.words);
  } catch (const std::exception&) {
    // Taking the keys one at a time is slower, and finds the line.
  }
  for (const OptionInfo& option : all_options()) {
    const std::string name(option.name);
    if (!section.lines.contains(name)) continue;
    try {
      check({{name, section.words.at(name)}});
    } catch (const std::exception& wrong) {
      throw file.error(section.lines.at(name),
                       fmt::format("\"{}\": {}", option.key(), wrong.what()));
    }
  }
}

void check_subject(const ProjectFile& file, const std::string& name) {
  const ProjectFile::Section& section = file.section(name);
  check_keys(file, section);
  const bool has_no_table = section.words.contains("subject") && !section.lines.contains("subject");
  if (has_no_table && !is_built_in(lower_case(name))) {
    throw file.error(section.heading_line, fmt::format("[subject.{}] needs one of the keys {}",
                                                       name, fmt::join(table_options, ", ")));
  }
  try {
    check_together(with_file({.command_word = "fuzz"}, file, name));
  } catch (const std::runtime_error& wrong) {
    throw file.error(section.heading_line, fmt::format("in [subject.{}], {}", name, wrong.what()));
  }
}

// Adds the campaign's folder to the .gitignore of the working folder, if it lies below that.
void keep_out_of_git(const fs::path& out) {
  const std::string folder =
      (fs::absolute(out) / "").lexically_normal().lexically_relative(fs::current_path());
  if (folder.starts_with("..") || folder == "." || holds(folder, "\n")) return;
  std::string pattern = "/";
  for (const char letter : folder)
    pattern += std::string(holds("*?[\\", {&letter, 1}) ? "\\" : "") + letter;

  const std::string text = read_whole(".gitignore");
  std::istringstream lines{std::string(without_byte_order_mark(text))};
  for (std::string line; std::getline(lines, line);) {
    line = trimmed(line);
    if (!line.starts_with('/')) line.insert(0, "/");
    if (line == pattern || line + '/' == pattern) return;
  }
  const char* const line_end = holds(text, "\r\n") ? "\r\n" : "\n";
  std::ofstream file(".gitignore", std::ios::app | std::ios::binary);
  file << (text.empty() || text.ends_with('\n') ? "" : line_end) << pattern << line_end;
  if (!file.flush()) fmt::print(stderr, "warning: cannot add {} to .gitignore\n", pattern);
}

}  // namespace

ProjectFile find_project_file() {
  const fs::path path = find_file();
  if (path.empty()) return {};
  ProjectFile file(path);
  check_keys(file, file.section(""));
  for (const std::string& name : file.names()) check_subject(file, name);
  return file;
}

Options with_file(Options options, const ProjectFile& file, const std::string& name) {
  if (file.path().empty()) return options;
  options.words = file.merged_with(options.words, name);
  return parsed_again(options);
}

void save_project_file(const fs::path& path, const std::string& text) {
  struct stat before {};
  if (stat(path.c_str(), &before) != 0) return write_file(path, text);
  const fs::path file = fs::canonical(path);
  const fs::path draft =
      file.parent_path() / fmt::format(".{}.new-{}", project_file_name, getpid());
  try {
    // A rename would replace a read-only file too.
    if (access(file.c_str(), W_OK) != 0) throw std::system_error(errno, std::generic_category());
    write_file(draft, text);
    // Only root may give a file away, and for anyone else this changes at most the group.
    std::ignore = chown(draft.c_str(), geteuid() == 0 ? before.st_uid : geteuid(), before.st_gid);
    fs::permissions(draft, fs::status(file).permissions());
    fs::rename(draft, file);
  } catch (const std::system_error& error) {
    unlink(draft.c_str());
    throw std::system_error(error.code(), "cannot write " + path.string());
  }
}

int init_command(const Options& options) {
  Options checked = options;
  const bool is_own = options.subject.needs_compiling() || options.subject.is_a_command();
  if (is_own) checked.subject.name.clear();
  if (!checked.subject.given())
    throw std::runtime_error(
        "init needs a subject: --map, --set, --adapter, --lua, --driver or --subject");
  check_together(checked);
  make_plan({}, options.choices);
  if (!options.subject.adapter.empty() && !fs::exists(options.subject.adapter))
    throw std::runtime_error(options.subject.adapter + ": no such file");

  with_project_flags(options);

  const std::string name = name_for(options.subject);
  std::ostringstream text;
  const ProjectFile before = fs::exists(project_file_name) ? find_project_file() : ProjectFile();
  if (before.find_name(name)) {
    throw std::runtime_error(fmt::format(
        "{} already has a subject called \"{}\"; edit it, or name this one with --subject",
        project_file_name, name));
  }
  if (!before.text().empty()) text << before.text() << '\n';
  const bool is_bare =
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == name.npos;
  text << "[subject." << (is_bare ? name : toml_string(name)) << "]\n";
  for (const OptionInfo& option : all_options()) {
    const auto given = options.words.find(option.name);
    if (given != options.words.end() && option.name != "subject" && option.name != "json")
      text << toml_line(option, given->second);
  }
  try {
    static_cast<void>(toml::parse(text.str()));
  } catch (const toml::parse_error& wrong) {
    throw std::runtime_error(
        fmt::format("{} cannot hold these options: {}", project_file_name, wrong.description()));
  }
  save_project_file(project_file_name, text.str());
  for (const fs::path& known : options.known) {
    // Git keeps no empty folder.
    if (!fs::exists(known) && !known.has_extension()) write_file(known / ".gitkeep", "");
  }
  keep_out_of_git(with_file(options, before).out);
  fmt::print(options.json ? stderr : stdout,
             "wrote [subject.{}] to {}; now run: tablefuzz fuzz{}\n", name, project_file_name,
             before.names().empty() ? "" : " --subject " + shell_quoted(name));
  if (options.json)
    fmt::print("{{\"path\":\"{}\",\"subject\":{}}}\n", project_file_name, toml_string(name));
  return exit_passed;
}

}  // namespace tablefuzz::cli
