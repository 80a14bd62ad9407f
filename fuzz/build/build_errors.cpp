#include "build_errors.h"

#include <fmt/core.h>

#include <cctype>
#include <sstream>

namespace tablefuzz::cli {
namespace {

// Messages about templates run to megabytes, which is more than std::regex takes.
bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// What follows the first `marker`, up to one of the characters `stops`.
std::string text_after(std::string_view text, std::string_view marker, std::string_view stops) {
  const std::size_t at = text.find(marker);
  if (at == std::string_view::npos) return "";
  text.remove_prefix(at + marker.size());
  return std::string(text.substr(0, text.find_first_of(stops)));
}

std::set<std::string> names_after(const std::string& text, std::string_view marker) {
  std::set<std::string> names;
  for (std::size_t at = text.find(marker); at != std::string::npos; at = text.find(marker, at)) {
    const std::size_t start = at += marker.size();
    while (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_') ++at;
    names.insert(text.substr(start, at - start));
  }
  return names;
}

std::string clipped(std::string line, std::size_t most) {
  return line.size() > most ? line.substr(0, most) + "..." : std::move(line);
}

std::string with_output(std::string cause, const std::string& output) {
  constexpr int most_lines = 60;
  constexpr std::size_t most_columns = 1000;
  std::istringstream lines(output);
  int count = 0;
  for (std::string line; std::getline(lines, line); ++count) {
    if (count < most_lines) cause += '\n' + clipped(line, most_columns);
  }
  if (count > most_lines) cause += fmt::format("\n(and {} more lines)", count - most_lines);
  return cause;
}

std::string compile_cause(const std::string& title, bool is_template,
                          const std::filesystem::path& generated, const std::string& error) {
  std::string missing;
  if (mentions(error, "file not found")) missing = text_after(error, "error: '", "'");
  if (mentions(error, ": No such file")) missing = text_after(error, "error: ", ":");
  if (!missing.empty()) {
    return fmt::format("cannot find the header {}: give its path, or add -- -I FOLDER", missing);
  }
  if (mentions(error, "static")) {
    const std::string reason = text_after(error, "tablefuzz: ", "\"");
    if (!reason.empty()) return fmt::format("cannot test {}: {}", title, reason);
  }
  if (is_template && error.starts_with(generated.string())) {
    return fmt::format("no template named {} is declared in what --include names", title);
  }
  return fmt::format("{} does not compile: {}", title, error);
}

}  // namespace

std::string first_error(const std::string& output) {
  constexpr std::size_t most_columns = 2000;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (mentions(line, "error: ")) return clipped(line, most_columns);
  }
  return output.substr(0, output.find('\n'));
}

std::set<std::string> failed_members(const std::string& output) {
  return names_after(output, "detail::member::");
}

std::set<std::string> missing_namespaces(const std::string& output) {
  std::set<std::string> names = names_after(output, "undefined reference to `");
  names.merge(names_after(output, "undefined symbol: "));
  return names;
}

std::string explain_compile_error(const std::string& title, bool is_template,
                                  const std::filesystem::path& generated,
                                  const std::string& output) {
  constexpr std::size_t most_columns = 400;
  const std::string cause = compile_cause(title, is_template, generated, first_error(output));
  return with_output(clipped(cause, most_columns), output);
}

std::string explain_link_error(const std::string& title, const std::string& output) {
  std::string symbol = text_after(output, "undefined reference to `", "'\n");
  if (symbol.empty()) symbol = text_after(output, "undefined symbol: ", "\n");
  std::string cause =
      fmt::format("{} does not link: {}", title, output.substr(0, output.find('\n')));
  if (symbol.starts_with("tablefuzz::make_subject")) {
    cause = fmt::format("{} defines neither a struct Adapter nor tablefuzz::make_subject()", title);
  } else if (!symbol.empty()) {
    constexpr std::size_t most_columns = 120;
    cause = fmt::format(
        "{} does not link: add the sources or libraries that define {} after --, as in "
        "-- table.cpp -lname",
        title, clipped(symbol, most_columns));
  }
  return with_output(cause, output);
}

}  // namespace tablefuzz::cli
