#include "tablefuzz/threads/endings.h"

#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <sstream>

#include "tablefuzz/threads/threads.h"

namespace tablefuzz::threads {
namespace {

constexpr int violation_status = 87;
constexpr int unable_status = 88;
constexpr int doubt_status = 89;
constexpr int report_status = 66;  // the sanitizer's own
constexpr std::string_view ending_marker = "\nthe scheduler ends the run:\n";

// The sanitizer's own `write` and `_exit` take locks that a stuck thread may hold.
[[noreturn]] void exit_saying(std::string_view text, int status) {
  for (const std::string_view part : {ending_marker, text})
    syscall(SYS_write, STDERR_FILENO, part.data(), part.size());
  while (true) syscall(SYS_exit_group, status);
}

}  // namespace

void exit_with(const Violation& violation) {
  exit_saying(fmt::format("{}\n{}\n{}\n{}\n", name_of(violation.rule), violation.symptom,
                          violation.expected, violation.got),
              violation_status);
}

void exit_unable(std::string_view reason) { exit_saying(reason, unable_status); }

void exit_after_report(std::string_view doubt) {
  if (!doubt.empty()) exit_saying(doubt, doubt_status);
  while (true) syscall(SYS_exit_group, report_status);
}

std::optional<std::string> doubt_of_exit(int code, std::string_view output) {
  const std::size_t marker = output.rfind(ending_marker);
  if (marker == output.npos || code != doubt_status) return std::nullopt;
  return std::string(output.substr(marker + ending_marker.size()));
}

std::optional<Violation> violation_of_exit(int code, std::string_view output) {
  const std::size_t marker = output.rfind(ending_marker);
  if (marker == output.npos || (code != violation_status && code != unable_status))
    return std::nullopt;
  const std::string text(output.substr(marker + ending_marker.size()));
  if (code == unable_status) throw std::runtime_error(text);
  std::istringstream lines(text);
  std::string rule;
  Violation violation;
  for (std::string* field : {&rule, &violation.symptom, &violation.expected, &violation.got})
    std::getline(lines, *field);
  violation.rule = find_rule(rule).value_or(Rule::deadlock);
  return violation;
}

}  // namespace tablefuzz::threads
