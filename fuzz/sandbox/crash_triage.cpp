#include "tablefuzz/sandbox/crash_triage.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <set>
#include <span>

#include "tablefuzz/check/habits.h"
#include "tablefuzz/sandbox/assertion.h"
#include "tablefuzz/sandbox/stop_report.h"
#include "tablefuzz/sandbox/text.h"
#include "tablefuzz/threads/threads.h"

namespace tablefuzz {
namespace {

constexpr int blow_up_status = 86;
constexpr const char* no_crash = "the call to return";

// What a process printed before it died.
struct LastWords {
  std::vector<std::string> said;    // by the subject
  std::vector<std::string> report;  // from a sanitizer, up to its summary, or from report_stops
};

LastWords last_words_in(std::string_view output) {
  constexpr std::size_t most_bytes = 1 << 16;
  std::vector<std::string> lines =
      lines_of(output.substr(output.size() - std::min(output.size(), most_bytes)));
  std::erase_if(lines, [](std::string_view line) {
    // These are libFuzzer's progress lines, and a sanitizer's separators.
    return line.starts_with('#') || line.starts_with("INFO:") || line.starts_with("=====") ||
           line.ends_with("DEADLYSIGNAL");
  });
  const auto start = std::find_if(lines.begin(), lines.end(), opens_report);
  LastWords words{{lines.begin(), start}};
  std::erase(words.said, "");
  // A dozen frames of a language's runtime may lie between an assertion and its abort.
  const std::size_t most_frames = start != lines.end() && has(*start, stop_headline) ? 32 : 12;
  std::size_t frames = 0;
  for (auto line = start; line != lines.end() && !line->starts_with("SUMMARY: "); ++line) {
    frames = is_frame(*line) ? frames + 1 : 0;
    if (frames <= most_frames) words.report.push_back(*line);
  }
  return words;
}

std::string log_of(const LastWords& words) {
  constexpr std::size_t lines_before = 5;
  constexpr std::size_t most_stop_lines = 12;
  const auto said = std::span(words.said).last(std::min(words.said.size(), lines_before));
  std::vector<std::string> lines = words.report;
  if (!lines.empty() && has(lines.front(), stop_headline)) {
    if (!place_of(lines).empty()) {
      std::erase_if(lines,
                    [](const std::string& line) { return author_of(line) == Author::runtime; });
    }
    lines.resize(std::min(lines.size(), most_stop_lines));
  }
  lines.insert(lines.begin(), said.begin(), said.end());
  return fmt::format("{}", fmt::join(lines, "\n"));
}

// The place_of the first stack that follows a line with the text `line`.
std::string place_after(const std::vector<std::string>& report, std::string_view line) {
  return place_of({std::find_if(report.begin(), report.end(),
                                [&](const std::string& each) { return has(each, line); }),
                   report.end()});
}

// " at FILE:LINE" in the table's code. If the bad access was in our own code, to memory that the
// table passed to it, this names where the table freed or allocated that memory.
std::string where(const std::vector<std::string>& report) {
  for (const auto& [line, words] : {std::pair("", " at "),
                                    {"freed by ", " of memory freed at "},
                                    {"allocated by ", " of memory allocated at "}}) {
    if (const std::string place = place_after(report, line); !place.empty()) return words + place;
  }
  return "";
}

Violation race_in(const std::vector<std::string>& report) {
  // Either access may come first, so the two places are sorted.
  const std::set<std::string> places{place_of(report), place_after(report, "  Previous ")};
  const std::string symptom = fmt::format("data race at {}", fmt::join(places, " and "));
  return {Rule::race, symptom, "no two threads to touch the same memory unordered", symptom};
}

// The subject ended the process itself. `how` is "abort", a signal's name or an exit status.
Violation stop_in(const LastWords& words, const std::string& how) {
  const Assertion assertion = read_assertion(words.said, words.report);
  const std::string symptom = (assertion.is_stated ? "abort" : how) + assertion.where;
  return {Rule::crash, symptom, no_crash, assertion.text.empty() ? symptom : assertion.text};
}

Violation violation_for(const Exit& exit, const LastWords& words) {
  const std::vector<std::string>& report = words.report;
  const std::string exited = fmt::format("exit with status {}", exit.code);
  if (report.empty()) {
    if (exit.signal == 0) return stop_in(words, exited);
    const std::string how = fmt::format("signal {}, {}", exit.signal, strsignal(exit.signal));
    return exit.signal == SIGABRT ? stop_in(words, how)
                                  : Violation{Rule::crash, how, no_crash, how};
  }
  const auto headline = report.begin();
  if (has(*headline, stop_headline)) {
    const std::string how = between(*headline, stop_headline, "\n");
    if (how == "exit") return stop_in(words, exited);
    if (how == "abort" || how == "ILL" || how == "TRAP") return stop_in(words, how);
    return {Rule::crash, how + where(report), no_crash, how + where(report)};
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
  if (kind == "ABRT") return stop_in(words, "abort");
  if (kind == "requested" || kind == "allocator" || kind == "out" || kind == "calloc" ||
      kind == "reallocarray") {
    return {Rule::memory, "blow-up", "memory in proportion to the entries",
            between(*headline, "Sanitizer: ", "\n")};
  }
  // Which frame overflows the stack is chance, so the symptom names none.
  const std::string symptom = kind == "stack-overflow" ? kind : kind + where(report);
  return {Rule::crash, symptom, no_crash, symptom};
}

Result result_of(Violation violation, const Progress& progress, const Plan& plan,
                 std::string log = "") {
  // A table may legally run out of memory as it grows to separate keys that all collide.
  // So may one that was asked for a huge count.
  if (!plan.checks(violation.rule) ||
      (violation.rule == Rule::memory &&
       (progress.grew_for_collisions || progress.huge_count != HugeCount::none))) {
    return {.stop = plan.checks(violation.rule) ? Stop::table_gave_up : Stop::skipped_rule};
  }
  return {.failure = Failure{{std::move(violation)}, progress.position, std::move(log)},
          .operations = progress.position.step + 1};
}

// Whether the table ended the process on purpose. The standard library's own assertions, which
// quote as in "Assertion '__n < size()' failed", catch slips.
bool is_deliberate(const Violation& violation, std::string_view output) {
  const std::string& how = violation.symptom;
  return (how.starts_with("abort") || how.starts_with("exit") || how.starts_with("ILL") ||
          how.starts_with("TRAP") || how.starts_with("signal 6,")) &&
         !has(output, "Assertion '");
}

// Whether the process died in a way that is the legal end of a call with a huge count.
bool gives_up_on_huge_count(const Violation& violation, std::string_view output, const Plan& plan) {
  // The standard defines reserve(n) as rehash(ceil(n / max_load_factor())), so its own containers
  // make this conversion.
  return violation.rule == Rule::memory ||
         has(violation.got, "outside the range of representable values of type 'unsigned long") ||
         (plan.habits.aborts_on_huge_counts && is_deliberate(violation, output));
}

}  // namespace

bool opens_report(std::string_view text) {
  return has(text, "Sanitizer: ") || has(text, ": runtime error: ") || has(text, stop_headline);
}

void exit_on_blow_up() { _exit(blow_up_status); }

bool is_fatal(const Failure& failure) { return ends_process(failure.rule()); }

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
  LastWords words = last_words_in(output);
  // Before the frames are named, which takes far longer than the script did.
  const bool in_huge_call = progress.huge_count == HugeCount::in_call;
  if (in_huge_call && gives_up_on_huge_count(violation_for(exit, words), output, plan))
    return {.stop = Stop::table_gave_up};
  words.report = symbolizer.name_frames(words.report);
  if (const auto doubt = threads::doubt_of_exit(exit.code, output)) {
    throw std::runtime_error(
        fmt::format("{}:\n\n{}\n\n{}", race_in(words.report).symptom, log_of(words), *doubt));
  }
  Violation violation = violation_for(exit, words);
  if (in_huge_call && is_deliberate(violation, output))
    violation.habit = habit::aborts_on_huge_counts;
  return result_of(std::move(violation), progress, plan, log_of(words));
}

Result CrashTriage::hang(const Progress& progress, double seconds, const Plan& plan) {
  return result_of({Rule::hang, "no return", "the call to return",
                    fmt::format("no return in {:.1f} s of processor time", seconds)},
                   progress, plan);
}

}  // namespace tablefuzz
