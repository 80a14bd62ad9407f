#include "tablefuzz/build/compile_entry.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "tablefuzz/build/search_paths.h"

namespace tablefuzz::cli {

namespace fs = std::filesystem;

namespace {

// As in /usr/bin/c++, clang-14 or x86_64-linux-gnu-g++-12.
bool names_a_compiler(const std::string& word) {
  if (word.starts_with('-') || holds(word, "=")) return false;
  const std::string name = '-' + word.substr(word.rfind('/') + 1) + '-';
  constexpr std::array names{"-cc-", "-c++-", "-gcc-", "-g++-", "-clang-", "-clang++-"};
  return std::any_of(names.begin(), names.end(),
                     [&](const char* each) { return holds(name, each); });
}

// Leaves out the compiler, a launcher such as ccache before it, and any command after it.
Arguments compilers_arguments(const Arguments& words) {
  auto first = std::find_if(words.begin(), words.end(), names_a_compiler);
  if (first == words.end()) first = words.begin();
  const auto end = std::find_if(first, words.end(), [](const std::string& word) {
    return word == "&&" || word == "||" || word == ";" || word == "|";
  });
  return {first == end ? end : first + 1, end};
}

// `reading` holds the response files that led to these words, since one may name itself.
void add_expanded(const Arguments& words, CompileEntry& entry, Files& reading) {
  constexpr std::size_t most_arguments = 100'000;
  for (const std::string& word : words) {
    if (entry.arguments.size() + entry.missing_response_files.size() > most_arguments)
      throw std::runtime_error(fmt::format("is past the limit of {} arguments", most_arguments));
    if (!word.starts_with('@')) {
      entry.arguments.push_back(word);
      continue;
    }
    const fs::path file = (entry.directory / word.substr(1)).lexically_normal();
    if (std::error_code unfit; !fs::is_regular_file(file, unfit)) {
      // CMake writes a map of C++20 modules only as it builds, and we take nothing from one.
      if (file.extension() != ".modmap") entry.missing_response_files.push_back(file);
    } else if (reading.insert(file).second) {
      add_expanded(words_of(read_whole(file), Quoting::response_file), entry, reading);
      reading.erase(file);
    }
  }
}

CompileEntry entry_of(const nlohmann::json& object, const fs::path& folder) {
  const auto text = [&object](const char* key) {
    const auto found = object.find(key);
    if (found == object.end() || !found->is_string())
      throw std::runtime_error(fmt::format("has no string called \"{}\"", key));
    return found->get<std::string>();
  };
  CompileEntry entry;
  entry.directory = folder / text("directory");
  entry.file = entry.directory / text("file");
  Arguments words;
  if (const auto listed = object.find("arguments"); listed == object.end()) {
    words = words_of(text("command"), Quoting::shell);
  } else if (listed->is_array() && std::all_of(listed->begin(), listed->end(),
                                               [](const auto& each) { return each.is_string(); })) {
    words = listed->get<Arguments>();
  } else {
    throw std::runtime_error("has \"arguments\" that are no list of strings");
  }
  Files reading;
  add_expanded(compilers_arguments(words), entry, reading);
  return entry;
}

nlohmann::json parsed(const fs::path& file) {
  constexpr std::uintmax_t most_mebibytes = 256;
  if (!fs::is_regular_file(file)) {
    throw std::runtime_error(
        "no such file; CMake writes one if it is given -DCMAKE_EXPORT_COMPILE_COMMANDS=ON");
  }
  if (fs::file_size(file) > most_mebibytes << 20)
    throw std::runtime_error(fmt::format("past the limit of {} MiB", most_mebibytes));
  if (!std::ifstream(file)) throw std::runtime_error("cannot be read");
  const std::string text = read_whole(file);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw std::runtime_error("the file is UTF-16; save it as UTF-8");
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& wrong) {
    const std::string_view message = wrong.what();  // "[json.exception.NAME] cause"
    throw std::runtime_error(fmt::format("not JSON:{:.300}", message.substr(message.find(' '))));
  }
}

}  // namespace

std::vector<CompileEntry> read_compile_commands(const fs::path& file) {
  std::vector<CompileEntry> entries;
  std::string place;
  try {
    const nlohmann::json list = parsed(file);
    if (!list.is_array()) throw std::runtime_error("not a list of compile commands");
    const fs::path folder = fs::absolute(file).parent_path();
    for (const nlohmann::json& object : list) {
      place = fmt::format("entry {} ", entries.size() + 1);
      entries.push_back(entry_of(object, folder));
    }
  } catch (const std::runtime_error& wrong) {
    throw std::runtime_error(fmt::format("{}: {}{}", file.string(), place, wrong.what()));
  }
  return entries;
}

}  // namespace tablefuzz::cli
