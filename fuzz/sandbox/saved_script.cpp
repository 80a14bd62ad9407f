#include "tablefuzz/sandbox/saved_script.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <iterator>

#include "tablefuzz/check/spelling.h"
#include "tablefuzz/sandbox/text.h"
#include "tablefuzz/script/load.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz {
namespace {

constexpr std::array<std::pair<const char*, bool Choices::*>, 4> flag_checks{
    {{"cost", &Choices::cost},
     {"stable-references", &Choices::stable_references},
     {"stable-reserve", &Choices::stable_reserve},
     {"strict", &Choices::strict}}};

std::string check_of(Exceptions promise) { return fmt::format("exceptions={}", name_of(promise)); }
std::string check_of(Order order) {
  return fmt::format("order={}", order_names[static_cast<std::size_t>(order)]);
}
std::string threads_check(int threads) { return fmt::format("threads={}", threads); }

std::string comment_line(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  return "# " + text + '\n';
}

void read_comment(const std::string& comment, Origin& origin) {
  const std::size_t colon = comment.find(':');
  if (colon == comment.npos) return;
  std::string name = trimmed(comment.substr(0, colon));
  for (char& letter : name)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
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
  for (const auto& [name, flag] : flag_checks) {
    if (choices.*flag) checks.emplace(name);
  }
  if (choices.exceptions.value_or(Exceptions::none) != Exceptions::none)
    checks.insert(check_of(*choices.exceptions));
  if (choices.order.value_or(Order::none) != Order::none) checks.insert(check_of(*choices.order));
  if (choices.threads > 1) checks.insert(threads_check(choices.threads));
  return checks;
}

Choices with_checks(Choices choices, const Checks& checks) {
  for (const auto& [name, flag] : flag_checks) choices.*flag |= checks.contains(name);
  for (const Exceptions promise : {Exceptions::strong, Exceptions::basic}) {
    if (!choices.exceptions && checks.contains(check_of(promise))) choices.exceptions = promise;
  }
  for (const Order order : {Order::sorted, Order::insertion}) {
    if (!choices.order && checks.contains(check_of(order))) choices.order = order;
  }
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
    if (origin.checks && origin.checks->contains(threads_check(threads))) return threads;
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
