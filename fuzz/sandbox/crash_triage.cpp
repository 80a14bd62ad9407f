#include "tablefuzz/sandbox/crash_triage.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <sstream>

namespace tablefuzz {
namespace {

constexpr int blow_up_status = 86;

bool has(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

// What stands between `after` and `before`, or the end.
std::string between(std::string_view text, std::string_view after, std::string_view before) {
  const std::size_t start = text.find(after);
  if (start == text.npos) return "";
  text.remove_prefix(start + after.size());
  return std::string(text.substr(0, text.find(before)));
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

bool is_frame(std::string_view line) { return line.starts_with("    #"); }

// The harness is built without lines, and its frames say nothing about the subject.
bool is_harness_frame(std::string_view frame) {
  return (frame.starts_with("tablefuzz::") || frame.starts_with("std::function ")) &&
         (has(frame, "??") || has(frame, ":0"));
}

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

// "file:line" without folders or column, or "module+offset".
std::string short_place(std::string_view frame) {
  frame = frame.substr(0, frame.find(" (BuildId"));
  frame = frame.substr(0, frame.find(" (discriminator"));
  frame.remove_prefix(frame.find_last_of("/ ") + 1);
  return std::string(
      frame.substr(0, std::min(frame.find(':', frame.find(':') + 1), frame.find(')'))));
}

// The innermost frame of the subject's own code, failing that of the standard library's.
std::string place_of(const std::vector<std::string>& report) {
  constexpr std::array<std::string_view, 10> runtime{
      "/libc.so",           "/libstdc++.so", "/libasan.so",
      "/libubsan.so",       "libsanitizer/", "compiler-rt/",
      " in __interceptor_", " in __asan",    " in __clang_call_terminate",
      " in operator "};
  std::string in_library;
  for (auto line = std::find_if(report.begin(), report.end(), is_frame);
       line != report.end() && is_frame(*line); ++line) {
    const auto names = [&line](std::string_view part) { return has(*line, part); };
    if (std::any_of(runtime.begin(), runtime.end(), names) || names("??:") || names(":?")) continue;
    if (names("/include/tablefuzz/") && !in_library.empty()) break;
    if (!names("/include/c++/")) return short_place(*line);
    if (in_library.empty()) in_library = short_place(*line);
  }
  return in_library;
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
    const std::string place = short_place(headline->substr(0, headline->find(": runtime error: ")));
    return {Rule::crash, "undefined behaviour at " + place, no_crash,
            between(*headline, "runtime error: ", "\n")};
  }
  std::string kind = between(*headline, "Sanitizer: ", " ");
  if (kind == "attempting") kind = has(*headline, "double-free") ? "double-free" : "bad-free";
  if (kind == "ABRT") kind = "abort";
  if (kind == "requested" || kind == "allocator" || kind == "out") {
    return {Rule::memory, "blow-up", "memory in proportion to the entries",
            between(*headline, "Sanitizer: ", "\n")};
  }
  // Which frame finds the stack full is chance.
  const std::string place = kind == "stack-overflow" ? "" : place_of(report);
  const std::string symptom = place.empty() ? kind : fmt::format("{} at {}", kind, place);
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

void CrashTriage::look_up(const std::string& module, const std::vector<std::string>& offsets) {
  for (const std::string& offset : offsets) frames_[{module, offset}];
  if (symbolizer_.empty()) return;
  std::vector<std::string> command = symbolizer_;
  command.insert(command.end(), {"-a", "-f", "-i", "-C", "-e", module});
  command.insert(command.end(), offsets.begin(), offsets.end());
  Child child(command);
  if (!child.wait().success()) return;
  // Each address is echoed, and followed by two lines for each frame: a function and a place.
  const std::vector<std::string> lines = lines_of(child.output);
  std::size_t echoed = 0;
  for (std::size_t line = 0; line + 1 < lines.size(); ++line) {
    if (lines[line].starts_with("0x")) {
      ++echoed;
    } else if (echoed > 0 && echoed <= offsets.size()) {
      // A map's functions have names a screen long.
      const std::string& name = lines[line];
      const std::string function = name.substr(0, name.find_first_of("<(", 1));
      const std::string place = std::filesystem::path(lines[++line]).lexically_normal();
      frames_[{module, offsets[echoed - 1]}].push_back(fmt::format("{} {}", function, place));
    }
  }
}

std::vector<std::string> CrashTriage::symbolized(const std::vector<std::string>& lines) {
  const auto address_in = [](const std::string& line) {
    const bool is_raw = is_frame(line) && !has(line, " in ") && has(line, "+0x");
    return is_raw ? Address{between(line, "(", "+0x"), "0x" + between(line, "+0x", ")")}
                  : Address{};
  };
  std::map<std::string, std::vector<std::string>> unknown;
  for (const std::string& line : lines) {
    const Address address = address_in(line);
    // The system's libraries have no lines to give, and are slow to say so.
    if (!address.first.empty() && !frames_.contains(address) && !has(address.first, "/libc.so") &&
        !has(address.first, "/libstdc++.so") && !has(address.first, "san.so")) {
      unknown[address.first].push_back(address.second);
    }
  }
  for (const auto& [module, offsets] : unknown) look_up(module, offsets);

  std::vector<std::string> named;
  for (const std::string& line : lines) {
    const auto known = frames_.find(address_in(line));
    if (known == frames_.end() || known->second.empty()) {
      named.push_back(line.substr(0, line.find(" (BuildId")));
      continue;
    }
    for (const std::string& frame : known->second) {
      if (is_harness_frame(frame)) continue;
      named.push_back(fmt::format("    #{} in {}", between(line, "#", " "), frame));
    }
  }
  // A symbolizer may give an inlined call twice.
  named.erase(std::unique(named.begin(), named.end()), named.end());
  return named;
}

Result CrashTriage::examine(const Exit& exit, std::string_view output, const Progress& progress,
                            const Plan& plan) {
  if (exit.code == blow_up_status) {
    return result_of(
        {Rule::memory, "blow-up", "memory in proportion to the entries",
         fmt::format("hundreds of MiB for at most {} entries", progress.entries.load())},
        progress, plan);
  }
  const std::vector<std::string> report = symbolized(report_in(output));
  return result_of(violation_for(exit, report), progress, plan,
                   fmt::format("{}", fmt::join(report, "\n")));
}

Result CrashTriage::hang(const Progress& progress, double seconds, const Plan& plan) {
  return result_of({Rule::hang, "no return", "the call to return",
                    fmt::format("no return in {:.1f} s of processor time", seconds)},
                   progress, plan);
}

}  // namespace tablefuzz
