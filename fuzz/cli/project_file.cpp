#include "tablefuzz/cli/project_file.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <toml++/toml.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>
#include <tuple>

#include "tablefuzz/campaign/files.h"
#include "tablefuzz/check/spelling.h"
#include "tablefuzz/cli/habits_in_toml.h"
#include "tablefuzz/cli/subject_selection.h"
#include "tablefuzz/sandbox/process.h"

namespace tablefuzz::cli {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using Kind = OptionWords::Kind;

constexpr const char* file_name = "tablefuzz.toml";
const Words subject_keys{"subject", "map", "set", "adapter", "lua"};

bool is_among(const Words& words, std::string_view word) {
  return std::count(words.begin(), words.end(), word) != 0;
}

std::string lower_case(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

// The file's keys are the options' names, but for this plural.
std::string key_for(const std::string& option) { return option == "habit" ? "habits" : option; }
std::string option_for(const std::string& key) { return key == "habits" ? "habit" : key; }

// Those of a search by their keys, with "flags" for what follows `--`.
Options all_options() {
  Options options = parse_command_line({"init"}).value();
  options.words.push_back({"flags", Kind::list});
  for (OptionWords& option : options.words) option.name = key_for(option.name);
  std::erase_if(options.words, [](const OptionWords& each) {
    return is_among({"name-in-file", "from-file", "preview"}, each.name);
  });
  return options;
}

// Turns paths that are relative to the file into ones that hold in the working folder.
class Rebaser {
 public:
  explicit Rebaser(fs::path folder) : folder_(std::move(folder)) {}

  void rebase(const std::string& key, Words& values) const {
    if (folder_.empty()) return;
    for (std::size_t index = 0; index < values.size(); ++index) {
      std::string& value = values[index];
      if (is_among({"adapter", "known", "out"}, key)) value = folder_ / value;
      if (key == "include") value = if_there(value);
      if (key == "lua") value = command(value);
      if (key == "flags") value = flag(value);
    }
  }

 private:
  // A word that names nothing beside the file is no path, or one that a search path resolves.
  std::string if_there(const std::string& word) const {
    std::error_code ignored;
    return !word.empty() && fs::exists(folder_ / word, ignored) ? (folder_ / word).string() : word;
  }

  std::string flag(const std::string& word) const {
    for (const std::string prefix :
         {"-I", "-L", "-isystem", "-iquote", "-idirafter", "-include", "-Wl,-rpath,", "@"}) {
      if (word.starts_with(prefix)) return prefix + if_there(word.substr(prefix.size()));
    }
    return if_there(word);
  }

  std::string command(const std::string& line) const {
    std::string rebased;
    std::istringstream words(line);
    for (std::string word; std::getline(words, word, ' ');) {
      // The shell looks a program's bare name up on PATH.
      rebased += rebased.empty() ? (word.find('/') == word.npos ? word : if_there(word))
                                 : ' ' + if_there(word);
    }
    return rebased;
  }

  fs::path folder_;
};

class Reader {
 public:
  explicit Reader(fs::path path) : path_(std::move(path)) {}

  std::runtime_error error(const toml::source_region& where, std::string_view cause) const {
    return std::runtime_error(fmt::format("{}:{}: {}", path_.string(), where.begin.line, cause));
  }

  std::string text() const {
    std::ifstream file(path_, std::ios::binary);
    if (!file || fs::is_directory(path_)) throw std::runtime_error("cannot read " + path_.string());
    return {std::istreambuf_iterator<char>(file), {}};
  }

  toml::table parse(const std::string& text) const {
    try {
      return toml::parse(text);
    } catch (const toml::parse_error& wrong) {
      throw error(wrong.source(), wrong.description());
    }
  }

  void read_key(const toml::key& given, const toml::node& node,
                std::map<std::string, Words>& keys) {
    std::string key = lower_case(std::string(given.str()));
    std::replace(key.begin(), key.end(), '_', '-');
    const OptionWords* option = options_.words_of(key);
    if (option == nullptr) {
      Words names;
      for (const OptionWords& each : options_.words) names.push_back(each.name);
      throw error(given.source(), fmt::format("no key is called \"{}\"; the nearest is \"{}\"",
                                              given.str(), nearest_names(key, names, 1).front()));
    }
    if (keys.contains(key)) throw error(given.source(), fmt::format("\"{}\" is given twice", key));
    Words& values = keys[key] = values_of(*option, node);
    if (key != "flags") check_values(key, option->kind, values, node);
    Rebaser(path_.parent_path()).rebase(key, values);
  }

 private:
  Words values_of(const OptionWords& option, const toml::node& node) const {
    const auto wrong = [&](const char* wanted) {
      return error(node.source(), fmt::format("\"{}\" takes {}", option.name, wanted));
    };
    if (option.kind == Kind::flag) {
      if (!node.is_boolean()) throw wrong("true or false, without quotes");
      return {node.ref<bool>() ? "true" : "false"};
    }
    if (option.kind == Kind::single) {
      if (node.is_integer()) return {std::to_string(node.ref<std::int64_t>())};
      if (node.is_floating_point()) return {fmt::format("{}", node.ref<double>())};
      if (!node.is_string()) throw wrong("one string or number");
      return {node.ref<std::string>()};
    }
    if (node.is_string() && option.name == "flags") {
      std::istringstream words(node.ref<std::string>());
      return {std::istream_iterator<std::string>(words), {}};
    }
    if (node.is_string()) return {node.ref<std::string>()};
    if (!node.is_array()) throw wrong("a list of strings");
    Words values;
    for (const toml::node& item : *node.as_array()) {
      if (!item.is_string()) throw wrong("a list of strings");
      values.push_back(item.ref<std::string>());
    }
    return values;
  }

  // The command line's parser judges them.
  void check_values(const std::string& key, Kind kind, const Words& values,
                    const toml::node& node) const {
    const OptionWords option{option_for(key), kind, false, values};
    try {
      make_plan({}, parsed_again({.command_word = "init", .words = {option}}).choices);
    } catch (const std::exception& wrong) {
      throw error(node.source(), fmt::format("\"{}\": {}", key, wrong.what()));
    }
  }

  fs::path path_;
  Options options_ = all_options();
};

// Relative to the working folder, or empty.
fs::path find_file() {
  fs::path relative;
  for (fs::path folder = fs::current_path();; folder = folder.parent_path(), relative /= "..") {
    struct stat file {};
    if (stat((folder / file_name).c_str(), &file) == 0) {
      // It names programs to run, and others may be able to write in a folder above.
      if (relative.empty() || file.st_uid == geteuid()) return relative / file_name;
      fmt::print(stderr, "passing over {}, which another user owns\n",
                 (folder / file_name).string());
    }
    if (folder == folder.root_path()) return {};
  }
}

// The last word of the template's name, of the adapter's file or of the interpreter.
std::string name_for(const SubjectChoice& subject) {
  if (!subject.name.empty()) return subject.name;
  std::string name = subject.map + subject.set;
  name = name.substr(0, name.find('<'));
  name.erase(0, name.find_last_of(':') + 1);
  if (!subject.adapter.empty()) name = fs::path(subject.adapter).stem();
  if (!subject.lua.empty())
    name = fs::path(subject.lua.substr(0, subject.lua.find(' '))).filename();
  std::replace_if(
      name.begin(), name.end(),
      [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, '-');
  return name.empty() ? "mine" : lower_case(name);
}

std::string toml_line(const OptionWords& option) {
  if (option.kind == Kind::list) {
    std::string items;
    for (const std::string& value : option.values)
      items += (items.empty() ? "" : ", ") + toml_string(value);
    return fmt::format("{} = [{}]\n", key_for(option.name), items);
  }
  const std::string& value = option.values.back();
  // One that TOML would read otherwise, or not at all, goes in quotes.
  constexpr std::size_t most_digits = 18;
  const bool is_number = value.size() <= most_digits &&
                         value.find_first_not_of("0123456789") == value.npos &&
                         !value.starts_with('0');
  return fmt::format("{} = {}\n", option.name,
                     option.kind == Kind::flag || is_number ? value : toml_string(value));
}

}  // namespace

ProjectFile ProjectFile::find() {
  ProjectFile file;
  file.path_ = find_file();
  if (file.path_.empty()) return file;
  Reader reader(file.path_);
  file.text_ = reader.text();
  const toml::table root = reader.parse(file.text_);
  for (const auto& [key, node] : root) {
    const std::string word = lower_case(std::string(key.str()));
    if (word != "subject") reader.read_key(key, node, file.shared_);
    if (word != "subject" ? is_among(subject_keys, word) || word == "include" : !node.is_table())
      throw reader.error(
          key.source(),
          fmt::format("\"{}\" belongs under a heading such as [subject.mine]", key.str()));
    if (word != "subject") continue;
    for (const auto& [name, table] : *node.as_table()) {
      if (!table.is_table() || name.empty())
        throw reader.error(
            name.source(),
            fmt::format("\"{}\" belongs under a heading such as [subject.mine]", name.str()));
      if (file.find_name(std::string(name.str())))
        throw reader.error(name.source(),
                           fmt::format("two subjects are called \"{}\"", name.str()));
      Keys& keys = file.subjects_[std::string(name.str())];
      for (const auto& [each, value] : *table.as_table()) reader.read_key(each, value, keys);
      if (std::none_of(subject_keys.begin(), subject_keys.end(),
                       [&](const std::string& each) { return keys.contains(each); })) {
        keys["subject"] = {std::string(name.str())};
        if (!is_built_in(lower_case(std::string(name.str())))) {
          throw reader.error(name.source(), fmt::format("[subject.{}] needs one of the keys {}",
                                                        name.str(), fmt::join(subject_keys, ", ")));
        }
      }
      try {
        check_together(file.apply(parse_command_line({"fuzz"}).value(), std::string(name.str())));
      } catch (const std::runtime_error& wrong) {
        throw reader.error(name.source(),
                           fmt::format("in [subject.{}], {}", name.str(), wrong.what()));
      }
    }
  }
  return file;
}

Words ProjectFile::names() const {
  Words names;
  for (const auto& [name, keys] : subjects_) names.push_back(name);
  return names;
}

std::optional<std::string> ProjectFile::find_name(const std::string& name) const {
  for (const auto& [each, keys] : subjects_) {
    if (lower_case(each) == lower_case(name)) return each;
  }
  return std::nullopt;
}

Words ProjectFile::habits_of(const std::string& name) const {
  Words habits = shared_.contains("habits") ? shared_.at("habits") : Words();
  if (!name.empty() && subjects_.at(name).contains("habits"))
    std::ranges::copy(subjects_.at(name).at("habits"), std::back_inserter(habits));
  return habits;
}

Options ProjectFile::apply(Options options, const std::string& name) const {
  if (path_.empty()) return options;
  Keys keys = name.empty() ? Keys() : subjects_.at(name);
  keys.insert(shared_.begin(), shared_.end());
  keys.emplace("out", Words{path_.parent_path() / Options().out});
  // A table that the command line names takes the place of the file's, and is another subject.
  const bool replaced = options.subject.needs_compiling() || !options.subject.lua.empty();
  if (!name.empty()) options.words_of("subject")->values.clear();
  if (!name.empty() && !replaced) options.words_of("name-in-file")->values = {name};

  Words from_file;
  for (const auto& [key, values] : keys) {
    OptionWords* option = options.words_of(key);
    if (option == nullptr || !option->values.empty() || (replaced && is_among(subject_keys, key)))
      continue;
    option->values = values;
    from_file.push_back(key);
  }
  // Habits add up. Those of the file's subject say nothing of a table that takes its place.
  const Words habits = habits_of(replaced ? "" : name);
  Words& given_habits = options.words_of("habit")->values;
  given_habits.insert(given_habits.begin(), habits.begin(), habits.end());
  from_file.insert(from_file.end(), habits.size(), "habit");

  const bool compiles =
      options.subject.needs_compiling() ||
      (!replaced && (keys.contains("map") || keys.contains("set") || keys.contains("adapter")));
  if (keys.contains("flags") && (compiles || !shared_.contains("flags"))) {
    Words& flags = options.subject.compiler_arguments;
    flags.insert(flags.begin(), keys["flags"].begin(), keys["flags"].end());
    from_file.insert(from_file.end(), keys["flags"].size(), "flags");
  }
  // A replay line finds them in the file again, unless it no longer leads to the same subject.
  if (name.empty() || !replaced) options.words_of("from-file")->values = from_file;
  return parsed_again(options);
}

void save_project_file(const fs::path& path, const std::string& text) {
  struct stat before {};
  if (stat(path.c_str(), &before) != 0) return write_file(path, text);
  const fs::path file = fs::canonical(path);
  const fs::path draft = file.parent_path() / fmt::format(".{}.new-{}", file_name, getpid());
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
  const bool is_own = options.subject.needs_compiling() || !options.subject.lua.empty();
  if (is_own) checked.subject.name.clear();
  if (!checked.subject.given())
    throw std::runtime_error("init needs a subject: --map, --set, --adapter, --lua or --subject");
  check_together(checked);
  make_plan({}, options.choices);
  if (!options.subject.adapter.empty() && !fs::exists(options.subject.adapter))
    throw std::runtime_error(options.subject.adapter + ": no such file");

  const std::string name = name_for(options.subject);
  std::ostringstream text;
  const ProjectFile before = fs::exists(file_name) ? ProjectFile::find() : ProjectFile();
  if (before.find_name(name)) {
    throw std::runtime_error(fmt::format(
        "{} already has a subject called \"{}\"; edit it, or name this one with --subject",
        file_name, name));
  }
  if (!before.text().empty()) text << before.text() << '\n';
  const bool is_bare =
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") == name.npos;
  text << "[subject." << (is_bare ? name : toml_string(name)) << "]\n";
  std::vector<OptionWords> words = options.words;
  words.push_back({"flags", Kind::list, true, options.subject.compiler_arguments});
  for (const OptionWords& option : words) {
    if (!option.values.empty() && option.name != "subject" && option.name != "json")
      text << toml_line(option);
  }
  try {
    static_cast<void>(toml::parse(text.str()));
  } catch (const toml::parse_error& wrong) {
    throw std::runtime_error(
        fmt::format("{} cannot hold these options: {}", file_name, wrong.description()));
  }
  save_project_file(file_name, text.str());
  for (const fs::path& known : options.known) {
    if (!fs::exists(known) && !known.has_extension()) make_folder(known);
  }
  fmt::print(options.json ? stderr : stdout,
             "wrote [subject.{}] to {}; now run: tablefuzz fuzz{}\n", name, file_name,
             before.names().empty() ? "" : " --subject " + shell_quoted(name));
  if (options.json)
    fmt::print("{{\"path\":\"{}\",\"subject\":{}}}\n", file_name, toml_string(name));
  return exit_passed;
}

}  // namespace tablefuzz::cli
