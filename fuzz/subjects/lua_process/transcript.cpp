#include "tablefuzz/subjects/lua_process/transcript.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tablefuzz::lua {
namespace {

// Takes the text up to the next `separator` from the front of `text`.
std::string_view take_until(char separator, std::string_view& text) {
  const std::string_view front = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(front.size() + 1, text.size()));
  return front;
}

std::int64_t number_in(std::string_view text) {
  std::int64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string unescaped(std::string_view word) {
  std::string text;
  for (std::size_t index = 0; index < word.size(); ++index) {
    const bool escape = word[index] == '%' && index + 2 < word.size();
    text += escape ? static_cast<char>(16 * (word[index + 1] - 'a') + word[index + 2] - 'a')
                   : word[index];
    if (escape) index += 2;
  }
  return text;
}

// A sign, three digits in base 2^26 and an exponent.
double float_in(std::string_view word) {
  constexpr int digit_bits = 26;
  const bool negative = word.starts_with('-');
  word.remove_prefix(std::min<std::size_t>(word.size(), 1));
  double number = 0;
  for (int digit = 0; digit < 3; ++digit)
    number += std::ldexp(number_in(take_until(':', word)), -digit_bits * digit);
  const auto exponent = static_cast<int>(std::clamp<std::int64_t>(number_in(word), -99, 99));
  return std::ldexp(negative ? -number : number, digit_bits * exponent);
}

}  // namespace

bool Transcript::read(std::string& output) {
  constexpr std::string_view marker = "@tablefuzz|";
  constexpr std::size_t most_log = 16 << 10;
  bool spoke = false;
  const std::size_t whole = output.rfind('\n') + 1;
  for (std::string_view lines(output.data(), whole); !lines.empty();) {
    std::string_view line = take_until('\n', lines);
    // Not only at the start: a host may put its own prefix on what Lua prints.
    const std::size_t found = line.find(marker);
    if (found == std::string_view::npos) {
      log.append(line) += '\n';
      continue;
    }
    spoke = true;
    // A wrapper that runs the interpreter on a terminal ends lines with CRLF.
    if (line.ends_with('\r')) line.remove_suffix(1);
    for (line.remove_prefix(found + marker.size()); !line.empty();) {
      if (const std::string_view word = take_until(' ', line); !word.empty()) take(word);
    }
  }
  output.erase(0, whole);
  if (log.size() > most_log) log.erase(0, log.size() - most_log);
  return spoke;
}

void Transcript::take(std::string_view word) {
  const std::string_view rest = word.substr(1);
  switch (word.front()) {
    case 'V': features.version = unescaped(rest); break;
    case 'H': features.names.emplace(rest); break;
    case 'B': started = true; break;
    case 'R': current.push_back({number_in(rest), {}, {}}); break;
    case 'E': current.back().error = unescaped(rest); break;
    case 'Z': ended.push_back(std::exchange(current, Rounds(1))); break;
    default: current.back().words.append(word) += ' ';
  }
}

Answers::Answers(const Round& round, std::span<const Datum> objects, Domain domain) {
  for (std::string_view words = round.words; !words.empty();) {
    const std::string_view word = take_until(' ', words);
    if (word == ".") {
      starts_.push_back(answers_.size());
    } else {
      answers_.push_back(decode(word, objects, domain));
    }
  }
}

std::span<const Datum> Answers::group(std::size_t index) const {
  if (index > whole_groups()) return {};
  const std::size_t end = index == whole_groups() ? answers_.size() : starts_[index + 1];
  return std::span(answers_).subspan(starts_[index], end - starts_[index]);
}

Datum Answers::decode(std::string_view word, std::span<const Datum> objects, Domain domain) {
  const std::string_view rest = word.substr(1);
  switch (word.front()) {
    case 'n': return {};
    case 'N': return Datum::real(NAN);
    case 't': return Datum::boolean(true);
    case 'f': return Datum::boolean(false);
    case 'r': return Datum::real(float_in(rest));
    case 's': return Datum::string(strings_.emplace_front(unescaped(rest)));
    case 'o':
      if (const auto place = static_cast<std::size_t>(number_in(rest) - 1); place < objects.size())
        return objects[place];
      [[fallthrough]];
    case '?':
      return Datum::string(strings_.emplace_front("<a " + std::string(rest) + " never stored>"));
    default:
      return domain == Domain::lua51 ? Datum::real(static_cast<double>(number_in(word)))
                                     : Datum::integer(number_in(word));
  }
}

}  // namespace tablefuzz::lua
