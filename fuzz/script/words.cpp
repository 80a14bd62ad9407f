#include "tablefuzz/script/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "tablefuzz/script/script.h"

namespace tablefuzz::detail {
namespace {

// Pasting from a web page or a word processor brings no-break spaces.
constexpr std::string_view no_break_space = "\xc2\xa0";

std::size_t leading_space(std::string_view text) {
  if (text.starts_with(no_break_space)) return no_break_space.size();
  return std::isspace(static_cast<unsigned char>(text.front())) != 0 ? 1 : 0;
}

template <class Number>
std::optional<Number> whole_word(std::string_view text, int base = 10) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc{} && end == text.data() + text.size() ? std::optional(number)
                                                                  : std::nullopt;
}

// Reads what follows a backslash.
char take_escape(std::string_view& rest) {
  constexpr std::string_view letters = "abfnrtv\\\"'";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v\\\"'";
  std::size_t length = std::min(rest.substr(0, 3).find_first_not_of("0123456789"),
                                std::min<std::size_t>(rest.size(), 3));
  std::optional<unsigned char> byte;
  if (length > 0) {
    byte = whole_word<unsigned char>(rest.substr(0, length));
  } else if (rest.size() >= 3 && rest.front() == 'x') {
    length = 3;
    byte = whole_word<unsigned char>(rest.substr(1, 2), 16);
  } else if (!rest.empty() && letters.find(rest.front()) != std::string_view::npos) {
    length = 1;
    byte = meanings[letters.find(rest.front())];
  }
  if (!byte) throw ScriptError(R"(a string has a bad escape; write a backslash as \\)");
  rest.remove_prefix(length);
  return static_cast<char>(*byte);
}

Word take_string(std::string_view& rest) {
  const char quote = rest.front();
  rest.remove_prefix(1);
  Word word{"", true};
  while (!rest.empty()) {
    const char next = rest.front();
    rest.remove_prefix(1);
    if (next == quote) return word;
    word.text += next == '\\' ? take_escape(rest) : next;
    if (word.text.size() > limits::string_bytes) {
      throw ScriptError(
          fmt::format("a string is past the limit of {} bytes", limits::string_bytes));
    }
  }
  throw ScriptError("a string has no closing quote");
}

Word take_bare_word(std::string_view& rest) {
  Word word;
  while (!rest.empty() && leading_space(rest) == 0 && rest.front() != '#' &&
         !word.text.ends_with(':')) {
    word.text += static_cast<char>(std::tolower(static_cast<unsigned char>(rest.front())));
    rest.remove_prefix(1);
  }
  return word;
}

std::optional<std::uint32_t> read_identity(std::string_view text) {
  return text.starts_with("0x") ? whole_word<std::uint32_t>(text.substr(2), 16)
                                : whole_word<std::uint32_t>(text);
}

std::optional<Datum> read_number(std::string_view text) {
  const bool negative = text.starts_with('-');
  const std::string_view digits = text.substr(negative || text.starts_with('+') ? 1 : 0);
  const double sign = negative ? -1 : 1;
  if (digits == "0/0") return Datum::real(std::copysign(NAN, sign));
  if (digits == "1/0" || digits == "math.huge") return Datum::real(sign * HUGE_VAL);
  if (digits.empty() || digits.front() == '-' || digits.front() == '+') return std::nullopt;

  const auto size = digits.starts_with("0x") ? whole_word<std::uint64_t>(digits.substr(2), 16)
                                             : whole_word<std::uint64_t>(digits);
  // Negative zero and what 64 bits cannot hold are reals.
  constexpr std::uint64_t least_integer_size = std::uint64_t{1} << 63;
  if (size && (negative ? *size != 0 && *size <= least_integer_size : *size < least_integer_size)) {
    return Datum::integer(static_cast<std::int64_t>(negative ? 0 - *size : *size));
  }
  const std::string terminated(digits);
  char* end = nullptr;
  const double number = std::strtod(terminated.c_str(), &end);
  if (end != terminated.c_str() + terminated.size()) return std::nullopt;
  return Datum::real(std::copysign(number, sign));
}

}  // namespace

std::vector<Word> split_words(std::string_view line) {
  constexpr std::size_t most_words = 16;
  std::vector<Word> words;
  while (!line.empty() && line.front() != '#') {
    if (const std::size_t space = leading_space(line)) {
      line.remove_prefix(space);
    } else if (words.size() == most_words) {
      throw ScriptError("too many words; a line holds one operation");
    } else {
      const bool quoted = line.front() == '"' || line.front() == '\'';
      words.push_back(quoted ? take_string(line) : take_bare_word(line));
    }
  }
  return words;
}

std::optional<Literal> read_literal(const Word& word) {
  const std::string_view text = word.text;
  if (word.quoted) return Datum::string(text);
  if (text == "nil") return Datum{};
  if (text == "true" || text == "false") return Datum::boolean(text == "true");
  if (text.starts_with('@')) {
    if (const auto address = read_identity(text.substr(1))) return Datum::pointer(*address);
  }
  if (text.starts_with('{') && text.ends_with('}')) {
    const auto number = read_identity(text.substr(1, text.size() - 2));
    if (number) return Datum::object(*number);
  }
  return read_number(text);
}

std::string shown(const Word& word) {
  constexpr std::size_t most_bytes = 40;
  return to_text(Datum::string(std::string_view(word.text).substr(0, most_bytes))) +
         (word.text.size() > most_bytes ? "..." : "");
}

}  // namespace tablefuzz::detail
