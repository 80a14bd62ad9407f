#include "tablefuzz/sandbox/assertion.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <regex>
#include <span>

#include "tablefuzz/sandbox/symbolizer.h"
#include "tablefuzz/sandbox/text.h"

namespace tablefuzz {
namespace {

// std::regex recurses for each character.
constexpr std::size_t longest_line = 2000;

bool matches(const std::string& text, const std::regex& pattern) {
  return std::regex_search(text.substr(0, longest_line), pattern);
}

bool states_a_failure(const std::string& line) {
  static const std::regex words(
      "assert|panic|check|fail|fatal|abort|violat|invariant|unreachable|terminate called",
      std::regex::icase);
  return matches(line, words);
}

// The first "path:12", "path(12)" or "path, line 12" in the line, as "path:12".
std::string source_in(const std::string& line) {
  static const std::regex source(
      R"re(([^\s:'"`(\[]+\.(?:[ch](?:c|h|pp|xx|\+\+)?|[it]pp|tcc|inl|inc|rs|zig))"?(?::|\(|,? line )(\d+))re");
  const std::string start = line.substr(0, longest_line);
  std::smatch found;
  return std::regex_search(start, found, source) ? found.str(1) + ':' + found.str(2) : "";
}

bool is_users(const std::string& source) {
  return !source.empty() && author_of(source) == Author::user;
}

// The lines that the assertion printed.
std::span<const std::string> message_in(std::span<const std::string> output) {
  constexpr std::size_t most_lines = 4;
  // A Rust panic that reaches C++ causes a second one in Rust's own library, with a long backtrace.
  std::span<const std::string> panic;
  for (std::size_t index = 0; index < output.size(); ++index) {
    if (has(output[index], " panicked at ") &&
        (panic.empty() || is_users(source_in(output[index]))))
      panic = output.subspan(index, std::min<std::size_t>(2, output.size() - index));
  }
  if (!panic.empty()) return panic;
  const std::span<const std::string> last = output.last(std::min(output.size(), most_lines));
  const auto stated = std::find_if(last.rbegin(), last.rend(), states_a_failure);
  if (stated == last.rend()) return last.last(std::min<std::size_t>(last.size(), 1));
  // libstdc++ and others put the place on a line before the words.
  auto first = stated;
  while (first != last.rend() && source_in(*first).empty()) ++first;
  const bool has_place = first != last.rend() &&
                         (first == stated || states_a_failure(*first) || first->ends_with(':'));
  return {(has_place ? first : stated).base() - 1, last.end()};
}

// C's assert prints the program's name and the function's, which may be a screen long. This drops
// both.
std::string shortened(std::string line) {
  constexpr std::size_t longest_text = 400;
  if (const std::string name = program_invocation_short_name + std::string(": ");
      line.starts_with(name))
    line.erase(0, name.size());
  const std::string source = source_in(line);
  if (const std::size_t words = line.rfind(": Assertion "); words != line.npos && !source.empty())
    line = short_place(source) + line.substr(words);
  line.erase(0, line.find_first_not_of(" \t"));
  return line.size() > longest_text ? line.substr(0, longest_text) + "..." : line;
}

// Without the numbers and quoted values that differ from one script to the next.
std::string fixed_words(const std::string& text) {
  constexpr std::size_t longest_words = 80;
  static const std::regex value(R"(-?\b(0x[0-9a-f]+|\d+(\.\d+)?)\b|"[^"]*")");
  return std::regex_replace(text.substr(0, longest_line), value, "_").substr(0, longest_words);
}

// Whether the frame's function has a name like those of assertion handlers. The failed assertion is
// then in its caller.
bool is_handler(const std::string& frame) {
  static const std::regex name(
      "assert|panic|fail|fatal|abort|unreachable|terminate|(^|_)(die|trap|crash|halt)(_|$)|"
      "(^|_)(check|verify|require|ensure|expect)s?$",
      std::regex::icase);
  const std::string function = function_name(between(frame, " in ", " /"));
  return matches(function.substr(function.find_last_of(':') + 1), name);
}

}  // namespace

Assertion read_assertion(const std::vector<std::string>& output,
                         const std::vector<std::string>& stack) {
  Assertion assertion;
  std::vector<std::string> lines;
  std::string source;
  for (const std::string& line : message_in(output)) {
    lines.push_back(shortened(line));
    assertion.is_stated |= states_a_failure(line);
    if (source.empty()) source = source_in(line);
  }
  assertion.text = fmt::format("{}", fmt::join(lines, " "));
  const std::string printed_place = short_place(source);
  assertion.is_stated |=
      !source.empty() && std::any_of(stack.begin(), stack.end(), [&](const std::string& frame) {
        return short_place(frame) == printed_place;
      });
  // The text is surer than the stack, since a compiler merges the calls that do not return.
  if (assertion.is_stated && is_users(source)) {
    assertion.where = " at " + printed_place;
    return assertion;
  }

  const auto is_users_frame = [](const std::string& frame) {
    return is_frame(frame) && author_of(frame) == Author::user;
  };
  const auto innermost = std::find_if(stack.begin(), stack.end(), is_users_frame);
  const auto caller = std::find_if(innermost, stack.end(), [&](const std::string& frame) {
    return is_users_frame(frame) && !is_handler(frame);
  });
  const bool passed_handler = caller != innermost && caller != stack.end();
  assertion.is_stated |= passed_handler && !assertion.text.empty();
  std::string place = place_of({passed_handler ? caller : stack.begin(), stack.end()});
  if (place.empty() && assertion.is_stated) place = printed_place;
  if (!place.empty()) assertion.where = " at " + place;
  // The place may be inside a handler that `is_handler` did not recognise, which many assertions
  // share. Their words then tell them apart.
  if (!passed_handler && source.empty() && !assertion.text.empty())
    assertion.where += fmt::format(" ({})", fixed_words(assertion.text));
  return assertion;
}

}  // namespace tablefuzz
