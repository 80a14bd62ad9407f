#include "tablefuzz/findings/saved_script.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <iterator>

#include "tablefuzz/check/spelling.h"
#include "tablefuzz/options/option_info.h"
#include "tablefuzz/sandbox/text.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz {
namespace {

// What follows "NAME=" among the checks, or an empty string.
std::string value_among(const Checks& checks, std::string_view name) {
  const std::string start = fmt::format("{}=", name);
  const auto found = checks.lower_bound(start);
  return found != checks.end() && found->starts_with(start) ? found->substr(start.size()) : "";
}

// The value that a Choices has for the option when it is not given.
template <class Member>
Member initial_value(const OptionInfo& wanted) {
  Member initial{};
  const Choices unchosen;
  for_each_choice(unchosen, [&]<class Other>(const OptionInfo& option, const Other& value) {
    if constexpr (std::is_same_v<Other, Member>) {
      if (option.name == wanted.name) initial = value;
    }
  });
  return initial;
}

std::string comment_line(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  return "# " + text + '\n';
}

void read_comment(const std::string& comment, Origin& origin) {
  const std::size_t colon = comment.find(':');
  if (colon == comment.npos) return;
  const std::string name = canonical_name(comment.substr(0, colon));
  const std::string value = trimmed(comment.substr(colon + 1));
  std::istringstream words(value);
  if (name == "subject" && !value.empty()) {
    origin.subjects = {value};
    origin.is_finding = true;
  } else if (name == "checks") {
    origin.checks = Checks(std::istream_iterator<std::string>(words), {});
  } else if (name == "habit") {
    origin.habit = value;
  } else if (name == "flaky") {
    std::string of;
    if (Reproduction seen; words >> seen.failures >> of >> seen.tries && 0 < seen.failures &&
                           seen.failures < seen.tries)
      origin.reproduction = seen;
  } else if (origin.identity.empty() && find_rule(name)) {
    origin.identity = name + ": " + value;
    origin.is_finding = true;
  }
}

Origin read_origin(const std::filesystem::path& file) {
  Origin origin;
  // A pipe has been read already.
  if (!std::filesystem::is_regular_file(file)) return origin;
  std::array<char, 1 << 13> start;
  std::string_view text(
      start.data(),
      std::ifstream(file, std::ios::binary).read(start.data(), start.size()).gcount());
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; text.starts_with(mark))
    text.remove_prefix(mark.size());
  origin.is_blank = text.size() < start.size();
  for (const std::string& each : lines_of(text)) {
    const std::string line = trimmed(each);
    if (line.starts_with('#')) {
      read_comment(line.substr(1), origin);
    } else if (!line.empty()) {
      origin.is_blank = false;
      break;
    }
  }
  // A finding that names its subject lists its checks, if it had any.
  if (!origin.subjects.empty() && !origin.checks) origin.checks.emplace();
  return origin;
}

}  // namespace

Checks checks_of(const Choices& choices) {
  Checks checks;
  for_each_choice(choices, [&]<class Member>(const OptionInfo& option, const Member& value) {
    if constexpr (std::is_same_v<Member, bool>) {
      if (value) checks.emplace(option.name);
    } else if constexpr (OptionalEnum<Member>) {
      // An enum's first value is `none`, which adds no check.
      if (const std::size_t index = value ? static_cast<std::size_t>(*value) : 0; index != 0)
        checks.insert(fmt::format("{}={}", option.name, option.words[index]));
    } else if constexpr (std::is_integral_v<Member>) {
      if (value != initial_value<Member>(option))
        checks.insert(fmt::format("{}={}", option.name, value));
    }
  });
  return checks;
}

Choices with_checks(Choices choices, const Checks& checks) {
  for_each_choice(choices, [&]<class Member>(const OptionInfo& option, Member& value) {
    const std::string saved = value_among(checks, option.name);
    if constexpr (std::is_same_v<Member, bool>) {
      value |= checks.contains(std::string(option.name));
    } else if constexpr (OptionalEnum<Member>) {
      for (std::size_t index = 1; index < option.words.size() && !value; ++index) {
        if (saved == option.words[index]) value = static_cast<typename Member::value_type>(index);
      }
    } else if constexpr (std::is_integral_v<Member>) {
      if (option.name != "threads" && value == initial_value<Member>(option))
        std::from_chars(saved.data(), saved.data() + saved.size(), value);
    }
  });
  return choices;
}

Checks SavedScript::checks() const {
  if (origin.checks || !origin.is_finding) return origin.checks.value_or(Checks());
  Choices needed{.stable_references = origin.identity.starts_with("reference:"),
                 .stable_reserve = origin.identity.starts_with("reserve:")};
  for (const Operation& operation : script.operations) {
    const Family family = info(operation.verb).family;
    needed.cost |= family == Family::cost;
    if (family == Family::fault) needed.exceptions = Exceptions::basic;
  }
  return checks_of(needed);
}

int SavedScript::threads() const {
  for (int threads = 2; threads <= limits::calling_threads; ++threads) {
    if (origin.checks && origin.checks->contains(fmt::format("threads={}", threads)))
      return threads;
  }
  int last = 0;
  for (const Operation& operation : script.operations) last = std::max<int>(last, operation.thread);
  return last == 0 ? 1 : std::clamp(last, 2, int{limits::calling_threads});
}

SavedScript load_saved(const std::filesystem::path& file) {
  return {file, load_script(file), read_origin(file)};
}

std::string to_text(const Origin& origin, const Script& script) {
  std::string text = comment_line(origin.identity);
  if (origin.subjects.size() == 1) text += comment_line("subject: " + origin.subjects.front());
  if (origin.checks && !origin.checks->empty())
    text += comment_line(fmt::format("checks: {}", fmt::join(*origin.checks, " ")));
  if (const auto [failures, tries] = origin.reproduction; failures != tries)
    text += comment_line(fmt::format("flaky: {} of {}", failures, tries));
  if (!origin.habit.empty()) text += comment_line("habit: " + origin.habit);
  return text + to_text(script);
}

}  // namespace tablefuzz
