#include "tablefuzz/cli/console.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "tablefuzz/check/habits.h"
#include "tablefuzz/cli/json_output.h"
#include "tablefuzz/reproduce/shell.h"
#include "tablefuzz/script/text.h"

namespace tablefuzz::cli {
namespace {

using namespace std::chrono_literals;

// The script as text. Of a long one, it shows only the 40 operations that end with the failing
// step.
std::string listing(const Script& script, std::size_t failing_step) {
  constexpr std::size_t most_shown = 40;
  const std::size_t size = script.operations.size();
  const std::size_t end = size <= most_shown ? size : std::min(failing_step + 1, size);
  const std::size_t first = end - std::min(end, most_shown);
  std::string text = header_text(script);
  if (first > 0) text += fmt::format("# ... {} ...\n", counted(first, "operation"));
  for (std::size_t step = first; step < end; ++step) {
    text += to_text(script.operations[step]) + (step == failing_step ? "   # fails here\n" : "\n");
  }
  if (end < size) text += fmt::format("# ... {} ...\n", counted(size - end, "operation"));
  return text;
}

}  // namespace

Console::Console(const Options& options)
    : options_(options),
      holding_(options.preview),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      started_(std::chrono::steady_clock::now()),
      next_progress_(started_ + (on_terminal_ ? 0s : 5s)) {}

void Console::write(std::FILE* stream, std::string_view text) {
  if (std::exchange(progress_showing_, false)) std::fputs("\r\x1b[K", stderr);
  std::fwrite(text.data(), 1, text.size(), stream);
  std::fflush(stream);
}

void Console::say(std::string_view text) {
  write(options_.json ? stderr : stdout, fmt::format("{}\n", text));
}

void Console::note(std::string_view text) {
  held_ += fmt::format("{}\n", text);
  if (!holding_) release();
}

void Console::release() {
  holding_ = false;
  write(stderr, std::exchange(held_, ""));
}

void Console::progress(std::string_view text) {
  const auto now = std::chrono::steady_clock::now();
  if (holding_ || now < next_progress_) return;
  if (!on_terminal_) {
    // Further apart as the run goes on, so that a night's log stays short.
    next_progress_ = now + std::clamp<std::chrono::nanoseconds>((now - started_) / 4, 5s, 5min);
    return note(text);
  }
  next_progress_ = now + 50ms;
  winsize window{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
  write(stderr, window.ws_col > 0 ? text.substr(0, window.ws_col - 1) : text);
  progress_showing_ = true;
}

void Console::show(const Finding& finding, const Plan& plan) {
  release();
  finding.habit.empty() ? show_bug(finding) : show_difference(finding, plan);
}

std::string Console::how_to_accept(const std::vector<std::string>& habits) const {
  std::string words;
  const bool is_in_file = !options_.name_in_file.empty();
  for (const std::string& habit : habits)
    words += fmt::format("{} {}", is_in_file ? "" : " --habit", shell_quoted(habit));
  if (options_.choices.strict) return "leave out --strict, which accepts no habit";
  if (!is_in_file) return "add" + words;
  return fmt::format("{} accept{} --subject {}", own_command(), words,
                     shell_quoted(options_.name_in_file));
}

void Console::show_difference(const Finding& finding, const Plan& plan) {
  constexpr std::size_t most_calls = 12;
  const Violation& violation = finding.failure.violations.front();
  const bool shows_calls =
      !finding.calls.empty() &&
      std::count(finding.calls.begin(), finding.calls.end(), '\n') <= std::ptrdiff_t{most_calls};
  // The log of a failure with threads opens with their picture.
  const std::string& log = finding.failure.log;
  const std::string threads = habit::names_unsafe_member(finding.habit)
                                  ? '\n' + indented(log.substr(0, log.find("\n\n")), "  | ") + '\n'
                                  : "";
  say(fmt::format(
      "\nDIFFERS from {}: {}\n\n{}\n  expected: {}\n  got:      {}\n{}  script: {}\n"
      "  replay: {}\n  If that is by design:  {}\n",
      standard_for(plan.contract), finding.difference,
      indented(shows_calls ? finding.calls : listing(finding.script, finding.failure.position.step),
               "    "),
      violation.expected, violation.got, threads, finding.file.string(),
      command_line_for(options_, "replay", finding.file), how_to_accept({finding.habit})));
}

void Console::show_bug(const Finding& finding) {
  const Failure& failure = finding.failure;
  std::string text = fmt::format("\nFAILED {}{}\n\n{}\n{}", failure.identity(),
                                 finding.earlier ? " (found earlier)" : "",
                                 indented(listing(finding.script, failure.position.step), "    "),
                                 indented(explain(finding), "  "));
  text += fmt::format("  script: {}", finding.file.string());
  if (finding.original_operations > finding.script.operations.size()) {
    text += fmt::format(" (cut from {})", counted(finding.original_operations, "operation"));
  }
  say(fmt::format("{}\n  replay: {}\n", text, command_line_for(options_, "replay", finding.file)));
}

void Console::list(const std::vector<Finding>& findings) {
  std::vector<std::string> habits;
  for (const Finding& finding : findings) {
    if (!finding.habit.empty()) {
      say(fmt::format("  difference {}: {}", habits.emplace_back(finding.habit),
                      finding.file.string()));
      continue;
    }
    const std::string inputs =
        finding.inputs.empty() ? "" : counted(finding.inputs.size(), "input") + ", ";
    say(fmt::format("  {} ({}{}): {}", finding.failure.identity(), inputs,
                    counted(finding.script.operations.size(), "operation"), finding.file.string()));
    for (const std::string& identity : finding.also) say("    also " + identity);
  }
  if (habits.size() > 1) say("  If all of them are by design:  " + how_to_accept(habits));
}

int Console::conclude(const Summary& summary) {
  for (const Finding& known : summary.known) {
    say(fmt::format("  known, and still failing: {} ({})", known.file.string(),
                    known.failure.identity()));
    for (const std::string& identity : known.also) say("    also " + identity);
  }
  for (const std::string& warning : summary.warnings) say("  warning: " + warning);
  if (options_.json) print_json(summary, options_);
  if (!summary.findings.empty()) return exit_failed;
  return summary.incomplete() ? exit_unable : exit_passed;
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string counted_by_kind(const std::vector<Finding>& findings) {
  const std::size_t bugs = std::count_if(findings.begin(), findings.end(),
                                         [](const Finding& each) { return each.habit.empty(); });
  std::string all = counted(findings.size(), "finding");
  if (bugs == findings.size()) return all;
  return fmt::format("{} ({}, {})", all, counted(bugs, "bug"),
                     counted(findings.size() - bugs, "difference"));
}

std::vector<std::string> habits_in_words(const Plan& plan) {
  std::vector<std::string> sentences;
  for (const std::string& habit : plan.habits.names)
    sentences.push_back(fmt::format("{} ({})", describe_habit(habit), habit));
  return sentences;
}

std::vector<std::string> names_of(VerbSet verbs) {
  std::vector<std::string> names;
  for (const VerbInfo& verb : all_verbs()) {
    if (verbs.has(verb.verb)) names.emplace_back(verb.name);
  }
  return names;
}

std::string wrapped(std::string_view label, const std::vector<std::string>& words) {
  constexpr std::size_t width = 96;
  std::string text = fmt::format("  {}:", label);
  std::size_t line_start = 0;
  for (const std::string& word : words) {
    if (text.size() - line_start + word.size() > width) {
      line_start = text.size();
      text += "\n   ";
    }
    text += fmt::format(" {}{}", word, &word == &words.back() ? "" : ",");
  }
  return text;
}

}  // namespace tablefuzz::cli
