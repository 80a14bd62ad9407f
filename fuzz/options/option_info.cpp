#include "tablefuzz/options/option_info.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <sstream>

namespace tablefuzz {
namespace {

namespace fs = std::filesystem;

std::string check_number(const OptionInfo& option, std::string& value) {
  std::uint64_t number = 0;
  const char* const end = value.data() + value.size();
  const auto [stop, error] = std::from_chars(value.data(), end, number);
  if (error != std::errc{} || stop != end)
    return '"' + value + "\" is not a whole number from 0 to 2^64 - 1";
  value = std::to_string(number);
  if (option.most == 0 || (1 <= number && number <= option.most)) return "";
  return value + " is not from 1 to " + std::to_string(option.most);
}

std::string resolved_if_found(const fs::path& folder, const std::string& word) {
  std::error_code ignored;
  return !word.empty() && fs::exists(folder / word, ignored) ? (folder / word).string() : word;
}

std::string resolved_flag(const fs::path& folder, const std::string& word) {
  for (const std::string prefix :
       {"-I", "-L", "-isystem", "-iquote", "-idirafter", "-include", "-Wl,-rpath,", "@"}) {
    if (word.starts_with(prefix))
      return prefix + resolved_if_found(folder, word.substr(prefix.size()));
  }
  return resolved_if_found(folder, word);
}

std::string resolved_command(const fs::path& folder, const std::string& line) {
  std::string resolved;
  std::istringstream words(line);
  for (std::string word; std::getline(words, word, ' ');) {
    // The shell looks a program's bare name up on PATH.
    const bool is_bare_program = resolved.empty() && word.find('/') == word.npos;
    if (!resolved.empty()) resolved += ' ';
    resolved += is_bare_program ? word : resolved_if_found(folder, word);
  }
  return resolved;
}

}  // namespace

bool OptionInfo::is_taken_by(std::string_view command) const {
  return commands.empty() || commands.find(command) != commands.npos;
}

std::span<const OptionInfo> all_options() {
#define SUBJECT(type, member, initial, ...) \
  TABLEFUZZ_OPTION_INFO(subject, type, member, __VA_ARGS__),
#define CHOICE(type, member, initial, ...) TABLEFUZZ_OPTION_INFO(choice, type, member, __VA_ARGS__),
#define RUN(type, member, initial, ...) TABLEFUZZ_OPTION_INFO(run, type, member, __VA_ARGS__),
  static constexpr std::array options{
      TABLEFUZZ_OPTIONS(SUBJECT, CHOICE, RUN, TABLEFUZZ_OPTION_NONE)};
#undef SUBJECT
#undef CHOICE
#undef RUN
  return options;
}

std::string check_value(const OptionInfo& option, std::string& value) {
  if (option.kind == OptionInfo::Kind::whole_number) return check_number(option, value);
  if (value.empty()) return "is empty";
  if (option.ignores_case || !option.words.empty()) value = lower_case(value);
  if (option.words.empty() || std::count(option.words.begin(), option.words.end(), value) != 0)
    return "";
  return value + " is not one of " + comma_separated({option.words.begin(), option.words.end()});
}

void resolve_paths(const OptionInfo& option, const fs::path& folder, Words& values) {
  for (std::string& value : values) {
    if (folder.empty() || value.empty()) continue;
    switch (option.paths) {
      case Paths::none: break;
      case Paths::always: value = folder / value; break;
      case Paths::if_found: value = resolved_if_found(folder, value); break;
      case Paths::in_flags: value = resolved_flag(folder, value); break;
      case Paths::in_command: value = resolved_command(folder, value); break;
    }
  }
}

std::string lower_case(std::string text) {
  for (char& letter : text)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

std::string comma_separated(const Words& words) {
  std::string text;
  for (const std::string& word : words) text += (&word == &words.front() ? "" : ", ") + word;
  return text;
}

}  // namespace tablefuzz
