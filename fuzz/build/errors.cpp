#include "tablefuzz/build/errors.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <sstream>

#include "tablefuzz/build/cache.h"
#include "tablefuzz/subject/source.h"

namespace tablefuzz::cli {
namespace {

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

// What our headers' static assertions say is wrong with a table.
std::vector<std::string> refusals_in(const std::string& output) {
  std::vector<std::string> refusals;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (!holds(line, "error: static")) continue;
    std::string reason = text_after(line, "tablefuzz: ", "\"");
    if (!reason.empty() && std::count(refusals.begin(), refusals.end(), reason) == 0) {
      refusals.push_back(std::move(reason));
    }
  }
  return refusals;
}

std::string adapter_to_start_from(const BuildRequest& request) {
  return fmt::format(
      "An adapter tests a table of any shape. Save this as adapter.cpp, fit its types and calls "
      "to the\ntable, and give --adapter adapter.cpp in place of {}, with the same --include:\n\n"
      "  struct Adapter {{\n"
      "    {} table;{}\n"
      "    void set(int key, int value) {{ table[key] = value; }}\n"
      "    bool get(int key, int& value) {{\n"
      "      auto found = table.find(key);\n"
      "      if (found != table.end()) value = found->second;\n"
      "      return found != table.end();\n"
      "    }}\n"
      "    void erase(int key) {{ table.erase(key); }}  // if it can\n"
      "    template <class F> void for_each(F visit) {{  // if it can\n"
      "      for (const auto& entry : table) visit(entry.first, entry.second);\n"
      "    }}\n"
      "  }};",
      request.is_set ? "--set" : "--map", request.title,
      holds(request.title, "<") ? "" : "  // with its arguments, if it is a template");
}

}  // namespace

std::string first_error(const std::string& output) {
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (holds(line, "error: ")) return line;
  }
  return output.substr(0, output.find('\n'));
}

std::set<std::string> failed_members(const std::string& output) {
  return names_after(output, "detail::member::");
}

std::string errors_as_header(const std::string& output) {
  std::string header =
      "#define TABLEFUZZ_DETAIL_ERRORS tablefuzz_detail_errors\n"
      "static constexpr char tablefuzz_detail_errors[] = \"\"\n";
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    // The rest are lines of source, and marks under them.
    if (holds(line, "error: ") || holds(line, "note: ") || holds(line, "  required ") ||
        holds(line, "In instantiation of"))
      header += detail::string_literal(line + '\n') + '\n';
  }
  return header + ";\n";
}

std::set<std::string> missing_namespaces(const std::string& output) {
  std::set<std::string> names = names_after(output, "undefined reference to `");
  names.merge(names_after(output, "undefined symbol: "));
  return names;
}

std::string explain_hook_error(const std::string& title, const std::string& output) {
  // The notes on an error in a hook's body lead back to the header that calls hooks. Such a hook
  // then also seems to have the wrong signature.
  const std::string error = first_error(output);
  const std::size_t end = output.find(error) + error.size();
  if (refusals_in(error).empty() &&
      holds(output.substr(0, output.find("error: ", end)), "/own_hooks.h")) {
    constexpr std::size_t most_columns = 400;
    return fmt::format(
        "cannot test {}: one of your hooks does not compile:\n{}\nThey are: const char* "
        "tablefuzz_audit(const auto& map), and in tablefuzz_operations(auto& add):\nadd(name, "
        "[](auto& map, auto& model, const auto& key, const auto& value) -> bool {{ ... }});",
        title, clipped(error, most_columns));
  }
  std::vector<std::string> refusals = refusals_in(output);
  std::erase_if(refusals, [](const std::string& reason) {
    return !holds(reason, "tablefuzz_audit") && !holds(reason, "tablefuzz_operations");
  });
  return refusals.empty() ? ""
                          : fmt::format("cannot test {}: {}", title, fmt::join(refusals, "\n"));
}

std::string explain_compile_error(const std::string& title, const std::string& output) {
  if (std::string text = explain_hook_error(title, output); !text.empty()) return text;
  const std::string error = first_error(output);
  std::string missing;
  if (holds(error, "file not found")) missing = text_after(error, "error: '", "'");
  if (holds(error, ": No such file")) missing = text_after(error, "error: ", ":");
  if (!missing.empty()) {
    return with_output(
        fmt::format("cannot find the header {}: give its path, or add -- -I FOLDER", missing),
        output);
  }
  // An assertion that follows another error may only be its consequence.
  if (!refusals_in(error).empty()) {
    return fmt::format("cannot test {}: {}", title, fmt::join(refusals_in(output), "; and "));
  }
  constexpr std::size_t most_columns = 400;
  std::string cause = clipped(fmt::format("{} does not compile: {}", title, error), most_columns);
  if (holds(error, "not allowed in function prototype") ||
      holds(error, "in parameter declaration only available with")) {
    cause +=
        "\nAn auto parameter needs C++20, and the flags ask for an earlier standard. Write "
        "template <class F> void for_each(F visit), or add -std=c++20 after --.";
  }
  return with_output(cause, output);
}

std::string explain_map_error(const BuildRequest& request, const std::filesystem::path& generated,
                              const std::string& output) {
  const std::string error = first_error(output);
  if (error.starts_with(generated.string())) {
    return with_output(
        fmt::format("no template or class named {} is declared in what --include names",
                    request.title),
        output);
  }
  std::string explanation = explain_compile_error(request.title, output);
  // These causes name their own remedy.
  if (explanation.starts_with("cannot find") || holds(error, "tablefuzz_make")) return explanation;
  if (!refusals_in(error).empty()) return explanation + '\n' + adapter_to_start_from(request);
  return explanation +
         "\nIf the table cannot take our keys and values, name it with its own, as "
         "'my::map<int, int>', or use --adapter.";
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
