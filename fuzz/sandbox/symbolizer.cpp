#include "tablefuzz/sandbox/symbolizer.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/sandbox/step_place.h"
#include "tablefuzz/sandbox/text.h"

namespace tablefuzz {
namespace {

bool has_any(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::any_of(parts.begin(), parts.end(), [&](auto part) { return has(text, part); });
}

// The harness is built without line numbers, and its frames say nothing about the subject.
bool is_harness_frame(std::string_view frame) {
  return (frame.starts_with("tablefuzz::") || frame.starts_with("std::function::")) &&
         has_any(frame, {"??", ":0"});
}

}  // namespace

bool is_frame(std::string_view line) { return line.starts_with("    #"); }

std::string function_name(std::string_view signature) {
  constexpr std::string_view unnamed = "(anonymous namespace)::";
  std::string name;
  for (int depth = 0; !signature.empty(); signature.remove_prefix(1)) {
    if (signature.starts_with(unnamed)) signature.remove_prefix(unnamed.size());
    // An operator's own brackets would be counted wrongly.
    if (depth == 0 && signature.starts_with("operator"))
      return name + std::string(signature.substr(0, signature.find('(', sizeof "operator")));
    if (signature.empty() || (depth == 0 && signature.front() == '(')) break;
    if (signature.front() == '<') ++depth;
    if (depth == 0) name += signature.front();
    if (depth == 0 && signature.front() == ' ') name.clear();  // that was the return type
    if (signature.front() == '>') --depth;
  }
  return name;
}

Author author_of(std::string_view frame) {
  if (has_any(frame, {"/libc.so", "/libstdc++.so", "san.so", "libsanitizer/", "compiler-rt/",
                      " in __interceptor_", " in __asan", " in __tsan", " in __wrap_",
                      " in __clang_call_terminate", " in operator ", "??:", ":?", ":0:0"})) {
    return Author::runtime;
  }
  if (has_any(frame, {"/include/tablefuzz/", generated_source})) return Author::tablefuzz;
  const bool is_standard =
      has_any(frame, {"/include/c++/", "-gnu/c++/", "/rustc/", "library/core/src/",
                      "library/std/src/", "library/alloc/src/"});
  return is_standard ? Author::standard_library : Author::user;
}

std::string short_place(std::string_view frame) {
  frame = frame.substr(0, frame.find(" (BuildId"));
  frame = frame.substr(0, frame.find(" (discriminator"));
  frame.remove_prefix(frame.find_last_of("/ ") + 1);
  return std::string(
      frame.substr(0, std::min(frame.find(':', frame.find(':') + 1), frame.find(')'))));
}

std::string place_of(const std::vector<std::string>& lines) {
  std::string in_library;
  bool past_library = false;
  for (auto line = std::find_if(lines.begin(), lines.end(), is_frame);
       line != lines.end() && is_frame(*line); ++line) {
    const Author author = author_of(*line);
    // A frame without a line that comes after one of our headers' is the prebuilt harness, and not
    // the user's code.
    const bool has_line = has(short_place(*line), ":");
    if (author == Author::user && (has_line || !past_library)) return short_place(*line);
    // The table may call our elements, which call the library in their turn.
    if (author == Author::standard_library && in_library.empty()) in_library = short_place(*line);
    past_library |= author == Author::tablefuzz;
  }
  return in_library;
}

void Symbolizer::look_up(const std::string& module, const std::vector<std::string>& offsets) {
  std::vector<std::string> lines;
  if (!command_.empty()) {
    std::vector<std::string> command = command_;
    command.insert(command.end(), {"-a", "-f", "-i", "-C", "-e", module});
    command.insert(command.end(), offsets.begin(), offsets.end());
    Child child(command);
    if (child.wait().success()) lines = lines_of(child.output);
  }
  std::erase(lines, "");
  for (const std::string& offset : offsets) frames_[{module, offset}];
  // Each address is echoed, and followed by two lines for each frame: a function and a place.
  std::size_t echoed = 0;
  for (std::size_t line = 0; line + 1 < lines.size(); ++line) {
    if (lines[line].starts_with("0x")) {
      ++echoed;
    } else if (echoed > 0 && echoed <= offsets.size()) {
      const std::string function = function_name(lines[line]);
      const std::string place = std::filesystem::path(lines[++line]).lexically_normal();
      frames_[{module, offsets[echoed - 1]}].push_back(fmt::format("{} {}", function, place));
    }
  }
}

std::vector<std::string> Symbolizer::lines_at(const std::string& module,
                                              std::span<const std::uintptr_t> offsets) const {
  // A child's arguments and its output are both bounded.
  constexpr std::size_t batch = 10'000;
  std::vector<std::string> places;
  for (std::size_t first = 0; first < offsets.size() && !command_.empty(); first += batch) {
    std::vector<std::string> command = command_;
    if (has(command.front(), "llvm")) command.emplace_back("--functions=none");
    command.insert(command.end(), {"-a", "-i", "-e", module});
    for (std::size_t index = first; index < std::min(first + batch, offsets.size()); ++index)
      command.push_back(fmt::format("{:#x}", offsets[index]));
    Child child(command);
    if (!child.wait().success()) break;
    // Each address is echoed, and followed by its frames from the innermost out.
    bool is_placed = true;
    for (const std::string& line : lines_of(child.output)) {
      if (line.starts_with("0x")) {
        places.emplace_back();
        is_placed = false;
      } else if (!is_placed && !line.empty()) {
        const Author author = author_of(line);
        if (author == Author::user && !has(line, ":0:")) places.back() = line;
        is_placed = author != Author::standard_library;
      }
    }
  }
  places.resize(offsets.size());
  return places;
}

std::vector<std::string> Symbolizer::places_of(
    const std::vector<std::vector<std::string>>& stacks) {
  // All at once first, so that the symbolizer starts only once.
  std::vector<std::string> frames;
  for (const std::vector<std::string>& stack : stacks)
    frames.insert(frames.end(), stack.begin(), stack.end());
  name_frames(frames);
  std::vector<std::string> places;
  places.reserve(stacks.size());
  for (const std::vector<std::string>& stack : stacks)
    places.push_back(step_place_of(name_frames(stack)));
  return places;
}

std::vector<std::string> Symbolizer::name_frames(const std::vector<std::string>& lines) {
  const auto address_in = [](const std::string& line) {
    const bool is_raw = is_frame(line) && !has(line, " in ") && has(line, "+0x");
    return is_raw ? Address{between(line, "(", "+0x"), "0x" + between(line, "+0x", ")")}
                  : Address{};
  };
  std::map<std::string, std::vector<std::string>> unknown;
  for (const std::string& line : lines) {
    const Address address = address_in(line);
    // The system's libraries have no lines to give, and are slow to say so.
    if (address.first.empty() || frames_.contains(address) ||
        author_of(address.first) == Author::runtime)
      continue;
    std::vector<std::string>& offsets = unknown[address.first];
    if (std::count(offsets.begin(), offsets.end(), address.second) == 0)
      offsets.push_back(address.second);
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

}  // namespace tablefuzz
