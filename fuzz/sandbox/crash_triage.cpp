#include "tablefuzz/sandbox/crash_triage.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <set>

#include "tablefuzz/threads/threads.h"
#include "text.h"

namespace tablefuzz {
namespace {

constexpr int blow_up_status = 86;

// The sanitizer's report up to its summary, after the last few things that the subject said.
std::vector<std::string> report_in(std::string_view output) {
  constexpr std::size_t most_bytes = 1 << 16;
  constexpr std::ptrdiff_t lines_before = 5;
  constexpr std::size_t most_frames = 12;
  std::vector<std::string> lines =
      lines_of(output.substr(output.size() - std::min(output.size(), most_bytes)));
  std::erase_if(lines, [](std::string_view line) {
    // Those are libFuzzer's, or decoration.
    return line.starts_with('#') || line.starts_with("INFO:") || line.starts_with("=====") ||
           line.ends_with("DEADLYSIGNAL");
  });
  const auto start = std::find_if(lines.begin(), lines.end(), opens_report);
  std::vector<std::string> report(start - std::min(start - lines.begin(), lines_before), start);
  std::size_t frames = 0;
  for (auto line = start; line != lines.end() && !line->starts_with("SUMMARY: "); ++line) {
    frames = is_frame(*line) ? frames + 1 : 0;
    if (frames <= most_frames) report.push_back(*line);
  }
  return report;
}

// The place of the first stack from `line` on.
std::string place_after(const std::vector<std::string>& report, std::string_view line) {
  return place_of({std::find_if(report.begin(), report.end(),
                                [&](const std::string& each) { return has(each, line); }),
                   report.end()});
}

// " at FILE:LINE" in the table's code. Where our own code touched what the table handed it, that is
// where the table freed or allocated the memory.
std::string where(const std::vector<std::string>& report) {
  for (const auto& [line, words] : {std::pair("", " at "),
                                    {"freed by ", " of memory freed at "},
                                    {"allocated by ", " of memory allocated at "}}) {
    if (const std::string place = place_after(report, line); !place.empty()) return words + place;
  }
  return "";
}

Violation race_in(const std::vector<std::string>& report) {
  // Either access may be the first.
  const std::set<std::string> places{place_of(report), place_after(report, "  Previous ")};
  const std::string symptom = fmt::format("data race at {}", fmt::join(places, " and "));
  return {Rule::race, symptom, "no two threads to touch the same memory unordered", symptom};
}

Violation violation_for(const Exit& exit, const std::vector<std::string>& report) {
  constexpr const char* no_crash = "the call to return";
  const auto headline = std::find_if(report.begin(), report.end(), opens_report);
  if (headline == report.end()) {
    const std::string how = exit.signal != 0
                                ? fmt::format("signal {}, {}", exit.signal, strsignal(exit.signal))
                                : fmt::format("exit with status {}", exit.code);
    return {Rule::crash, how, no_crash, how};
  }
  if (has(*headline, ": runtime error: ")) {
    const std::string source = headline->substr(0, headline->find(": runtime error: "));
    const std::string place =
        author_of(source) == Author::user ? " at " + short_place(source) : where(report);
    return {Rule::crash, "undefined behaviour" + place, no_crash,
            between(*headline, "runtime error: ", "\n")};
  }
  if (has(*headline, "Sanitizer: data race")) return race_in(report);
  std::string kind = between(*headline, "Sanitizer: ", " ");
  if (kind == "attempting") kind = has(*headline, "double-free") ? "double-free" : "bad-free";
  if (kind == "ABRT") kind = "abort";
  if (kind == "requested" || kind == "allocator" || kind == "out") {
    return {Rule::memory, "blow-up", "memory in proportion to the entries",
            between(*headline, "Sanitizer: ", "\n")};
  }
  // Which frame finds the stack full is chance.
  const std::string symptom = kind == "stack-overflow" ? kind : kind + where(report);
  return {Rule::crash, symptom, no_crash, symptom};
}

Result result_of(Violation violation, const Progress& progress, const Plan& plan,
                 std::string log = "") {
  // A table may grow without end to escape a hopeless hash.
  if (!plan.checks(violation.rule) || (violation.rule == Rule::memory && progress.hopeless_hash)) {
    return {.cut_short = true};
  }
  return {.failure = Failure{{std::move(violation)}, progress.position, std::move(log)},
          .operations = progress.position.step + 1};
}

}  // namespace

bool opens_report(std::string_view text) {
  return has(text, "Sanitizer: ") || has(text, ": runtime error: ");
}

void exit_on_blow_up() { _exit(blow_up_status); }

bool is_fatal(const Failure& failure) {
  constexpr std::array fatal{Rule::crash, Rule::hang,     Rule::memory,
                             Rule::race,  Rule::deadlock, Rule::livelock};
  return std::count(fatal.begin(), fatal.end(), failure.rule()) != 0;
}

Result CrashTriage::examine(const Exit& exit, std::string_view output, const Progress& progress,
                            const Plan& plan) {
  if (const auto violation =
          plan.threads > 1 ? threads::violation_of_exit(exit.code, output) : std::nullopt)
    return result_of(*violation, progress, plan);
  if (exit.code == blow_up_status) {
    return result_of(
        {Rule::memory, "blow-up", "memory in proportion to the entries",
         fmt::format("hundreds of MiB for at most {} entries", progress.entries.load())},
        progress, plan);
  }
  const std::vector<std::string> report = symbolizer.name_frames(report_in(output));
  return result_of(violation_for(exit, report), progress, plan,
                   fmt::format("{}", fmt::join(report, "\n")));
}

Result CrashTriage::hang(const Progress& progress, double seconds, const Plan& plan) {
  return result_of({Rule::hang, "no return", "the call to return",
                    fmt::format("no return in {:.1f} s of processor time", seconds)},
                   progress, plan);
}

}  // namespace tablefuzz
