#include "tablefuzz/subjects/lua_process/interpreter.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "lua_files.h"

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

// Reads what float_word in runtime.lua wrote: a sign, three digits in base 2^26 and an exponent.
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

void read_word(std::string_view word, process::Transcript& transcript) {
  process::Rounds& rounds = transcript.unfinished;
  const std::string_view rest = word.substr(1);
  switch (word.front()) {
    case 'B': transcript.started = true; break;
    case 'R': rounds.push_back({number_in(rest), {}, {}}); break;
    case 'E': rounds.back().error = unescaped(rest); break;
    case 'Z': transcript.ended.push_back(std::exchange(rounds, process::Rounds(1))); break;
    default: rounds.back().answers.append(word) += ' ';
  }
}

bool read_line(std::string_view line, process::Transcript& transcript) {
  // The marker need not come first, since a host may put its own prefix on what Lua prints.
  constexpr std::string_view marker = "@tablefuzz|";
  const std::size_t found = line.find(marker);
  if (found == std::string_view::npos) return false;
  // A wrapper that runs the interpreter on a terminal ends lines with CRLF.
  if (line.ends_with('\r')) line.remove_suffix(1);
  for (line.remove_prefix(found + marker.size()); !line.empty();) {
    if (const std::string_view word = take_until(' ', line); !word.empty())
      read_word(word, transcript);
  }
  return true;
}

process::Launch launch(const std::string& command, std::string program, bool with_input = false) {
  return {command, std::move(program), ".lua", read_line, with_input};
}

std::string trimmed(std::string text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.erase(text.find_last_not_of(blanks) + 1);
  return text.erase(0, text.find_first_not_of(blanks));
}

std::string first_lines(const std::string& log) {
  constexpr std::size_t most_bytes = 600;
  const std::size_t end = log.find('\n', most_bytes);
  return end == std::string::npos ? log : log.substr(0, end) + "\n...";
}

}  // namespace

Interpreter::Interpreter(const std::string& shell_command) : command(trimmed(shell_command)) {
  // Some runtimes compile themselves on their first start.
  constexpr double longest_start = 20;
  if (command.empty()) throw std::runtime_error("--lua needs a command");
  const auto began = std::chrono::steady_clock::now();
  process::WatchedProcess probe(launch(command, std::string(runtime_lua) + probe_lua));
  const std::optional<Violation> death = probe.watch(
      {.silent_seconds = longest_start, .keep_waiting = process::true_for(longest_start)}, 1);
  start_seconds = Seconds(std::chrono::steady_clock::now() - began).count();
  if (death || start_seconds >= longest_start) {
    throw std::runtime_error(trimmed(
        fmt::format("`{} FILE` cannot run a trivial Lua program: {}\n{}", command,
                    death ? death->got : "no end after 20 s", first_lines(probe.transcript.log))));
  }
  for (std::string_view words = probe.transcript.ended.front().front().answers; !words.empty();) {
    const std::string_view word = take_until(' ', words);
    if (word.front() == 'V') features.version = unescaped(word.substr(1));
    if (word.front() == 'H') features.names.emplace(word.substr(1));
  }
  reads_input = features.has("input");
}

process::Launch Interpreter::launch_for(std::string_view scripts) const {
  return launch(command, fmt::format("{}run_batch(function(...) {}end)\n", runtime_lua,
                                     request_for(scripts)));
}

process::Launch Interpreter::launch_server() const {
  return launch(command, std::string(runtime_lua) + "serve()\n", true);
}

std::string Interpreter::request_for(std::string_view scripts) const {
  // run_batch in runtime.lua passes these, in this order.
  return fmt::format(
      "local run, say, say_outcome, say_all, meet, done, beat, are_numbers, end_round = ... {}",
      scripts);
}

process::Answers decode(const process::Round& round, std::span<const Datum> objects,
                        Domain domain) {
  process::Answers answers;
  answers.error = round.error;
  for (std::string_view words = round.answers; !words.empty();) {
    const std::string_view word = take_until(' ', words);
    const std::string_view rest = word.substr(1);
    switch (word.front()) {
      case '.': answers.end_group(); break;
      case 'n': answers.add({}); break;
      case 'N': answers.add(Datum::real(NAN)); break;
      case 't': answers.add(Datum::boolean(true)); break;
      case 'f': answers.add(Datum::boolean(false)); break;
      case 'r': answers.add(Datum::real(float_in(rest))); break;
      case 's': answers.add_string(unescaped(rest)); break;
      case 'o':
        if (const auto at = static_cast<std::size_t>(number_in(rest) - 1); at < objects.size()) {
          answers.add(objects[at]);
          break;
        }
        [[fallthrough]];
      case '?': answers.add_string(fmt::format("<a {} never stored>", rest)); break;
      default:
        answers.add(domain == Domain::lua51 ? Datum::real(static_cast<double>(number_in(word)))
                                            : Datum::integer(number_in(word)));
    }
  }
  return answers;
}

bool runs_to_its_end(const std::string& command, const std::string& program) {
  // A launcher may report an error and still exit with status 0, so the end is marked by a line of
  // the protocol. The program is wrapped in a function, since it may return early.
  process::WatchedProcess running(launch(
      command, fmt::format("local function main() {}end main() print(\"@table\" .. \"fuzz| Z\")\n",
                           program)));
  return !running.watch({.silent_seconds = 10}, 1);
}

}  // namespace tablefuzz::lua
