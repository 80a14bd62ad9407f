#include "tablefuzz/options/project_file.h"

#include <toml++/toml.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <sstream>

#include "tablefuzz/check/spelling.h"

namespace tablefuzz {
namespace {

std::string in_quotes(std::string_view text) { return '"' + std::string(text) + '"'; }

bool names_a_table(const std::string& option) {
  return std::count(table_options.begin(), table_options.end(), option) != 0;
}

// The file has a key for each option that `init` can save.
const OptionInfo& option_of(const toml::key& key, const ProjectFile& file) {
  const std::string name = canonical_name(key.str());
  Words keys;
  for (const OptionInfo& option : all_options()) {
    if (option.is_internal || !option.is_taken_by("init")) continue;
    if (keys.emplace_back(option.key()) == name) return option;
  }
  throw file.error(key.source().begin.line, "no key is called " + in_quotes(key.str()) +
                                                "; the nearest is " +
                                                in_quotes(nearest_names(name, keys, 1).front()));
}

Words values_of(const OptionInfo& option, const toml::node& node, const ProjectFile& file) {
  const auto wrong = [&](const char* wanted) {
    return file.error(node.source().begin.line, in_quotes(option.key()) + " takes " + wanted);
  };
  if (option.kind == OptionInfo::Kind::flag) {
    if (!node.is_boolean()) throw wrong("true or false, without quotes");
    return {node.ref<bool>() ? "true" : "false"};
  }
  if (node.is_string() && option.name == "flags") {
    std::istringstream words(node.ref<std::string>());
    return {std::istream_iterator<std::string>(words), {}};
  }
  if (node.is_string()) return {node.ref<std::string>()};
  if (option.kind != OptionInfo::Kind::list) {
    if (node.is_integer()) return {std::to_string(node.ref<std::int64_t>())};
    if (!node.is_floating_point()) throw wrong("one string or number");
    std::ostringstream number;
    number.precision(std::numeric_limits<double>::digits10 + 1);
    number << node.ref<double>();
    return {number.str()};
  }
  if (!node.is_array()) throw wrong("a list of strings");
  Words values;
  for (const toml::node& item : *node.as_array()) {
    if (!item.is_string()) throw wrong("a list of strings");
    values.push_back(item.ref<std::string>());
  }
  return values;
}

void read_key(const toml::key& key, const toml::node& node, const ProjectFile& file,
              ProjectFile::Section& section) {
  const OptionInfo& option = option_of(key, file);
  const std::string name(option.name);
  if (!section.lines.emplace(name, key.source().begin.line).second)
    throw file.error(key.source().begin.line, in_quotes(option.key()) + " is given twice");
  Words& values = section.words[name] = values_of(option, node, file);
  resolve_paths(option, file.path().parent_path(), values);
}

}  // namespace

ProjectFile::ProjectFile(std::filesystem::path path) : path_(std::move(path)) {
  std::ifstream file(path_, std::ios::binary);
  if (!file || is_directory(path_)) throw std::runtime_error("cannot read " + path_.string());
  text_.assign(std::istreambuf_iterator<char>(file), {});
  toml::table root;
  try {
    root = toml::parse(text_);
  } catch (const toml::parse_error& wrong) {
    std::string cause(wrong.description());
    if (cause.find("escape sequence") != cause.npos)
      cause += "; write a path with / in place of \\";
    throw error(wrong.source().begin.line, cause);
  }

  const auto misplaced = [this](const toml::key& key) {
    return error(key.source().begin.line,
                 in_quotes(key.str()) + " belongs under a heading such as [subject.mine]");
  };
  for (const auto& [key, node] : root) {
    if (const std::string word = canonical_name(key.str()); word != "subject") {
      read_key(key, node, *this, sections_[""]);
      if (names_a_table(word) || word == "include") throw misplaced(key);
      continue;
    }
    if (!node.is_table()) throw misplaced(key);
    for (const auto& [heading, table] : *node.as_table()) {
      const std::string name(heading.str());
      const unsigned line = heading.source().begin.line;
      if (!table.is_table() || name.empty()) throw misplaced(heading);
      if (find_name(name)) throw error(line, "two subjects are called " + in_quotes(name));
      Section& section = sections_[name] = {.words = {}, .lines = {}, .heading_line = line};
      for (const auto& [each, value] : *table.as_table()) read_key(each, value, *this, section);
      // A heading with no table under it stands for the built-in subject of that name.
      if (std::none_of(section.words.begin(), section.words.end(),
                       [](const auto& each) { return names_a_table(each.first); }))
        section.words["subject"] = {name};
    }
  }
}

std::runtime_error ProjectFile::error(unsigned line, const std::string& cause) const {
  return std::runtime_error(path_.string() + ':' + std::to_string(line) + ": " + cause);
}

Words ProjectFile::names() const {
  Words names;
  for (const auto& [name, section] : sections_) {
    if (!name.empty()) names.push_back(name);
  }
  return names;
}

std::optional<std::string> ProjectFile::find_name(const std::string& name) const {
  for (const std::string& each : names()) {
    if (lower_case(each) == lower_case(name)) return each;
  }
  return std::nullopt;
}

Words ProjectFile::habits_of(const std::string& name) const {
  Words habits = name.empty() ? Words() : habits_of("");
  const OptionWords& words = section(name).words;
  if (const auto own = words.find("habit"); own != words.end())
    habits.insert(habits.end(), own->second.begin(), own->second.end());
  return habits;
}

OptionWords ProjectFile::merged_with(OptionWords given, const std::string& name) const {
  if (path_.empty()) return given;
  const OptionWords& shared = section("").words;
  OptionWords saved = section(name).words;
  saved.insert(shared.begin(), shared.end());
  saved.emplace("out", Words{path_.parent_path() / default_out});

  const auto is_compiled = [](const OptionWords& words) {
    return words.contains("map") || words.contains("set") || words.contains("adapter");
  };
  // A table among the given options takes the place of the file's. It is then another subject, of
  // which the named subject's habits say nothing.
  const bool is_replaced = is_compiled(given) || given.contains("lua") || given.contains("driver");
  if (is_replaced) std::erase_if(saved, [](const auto& each) { return names_a_table(each.first); });
  saved["habit"] = habits_of(is_replaced ? "" : name);
  // Flags above all subjects are only for the subjects that are compiled.
  for (const char* option : {"flags", "compile-commands"}) {
    if (shared.contains(option) && !is_compiled(given) && !is_compiled(saved)) saved.erase(option);
  }
  if (!name.empty()) given.erase("subject");
  if (!name.empty() && !is_replaced) given["name-in-file"] = {name};

  Words from_file;
  for (const auto& [option, values] : saved) {
    if (values.empty() || (given.contains(option) && !adds_up(option))) continue;
    Words& all = given[option];
    all.insert(all.begin(), values.begin(), values.end());
    from_file.insert(from_file.end(), adds_up(option) ? values.size() : 1, option);
  }
  // A finding's replay command leaves out what it will find in the file again. It will not if the
  // table was replaced, since it then has no --subject.
  if (name.empty() || !is_replaced) given["from-file"] = from_file;
  return given;
}

}  // namespace tablefuzz
