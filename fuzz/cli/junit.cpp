#include "tablefuzz/cli/junit.h"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>

#include "tablefuzz/campaign/files.h"

namespace tablefuzz::cli {
namespace {

std::string escaped(std::string_view text) {
  std::string result;
  std::string characters = as_utf8(text);
  // U+FFFE and U+FFFF are UTF-8, but no characters of XML.
  for (const std::string_view banned : {"\xef\xbf\xbe", "\xef\xbf\xbf"}) {
    for (std::size_t at = 0; (at = characters.find(banned, at)) != std::string::npos;)
      characters.replace(at, banned.size(), "\xef\xbf\xbd");
  }
  for (const char letter : characters) {
    if (letter == '<' || letter == '>' || letter == '&' || letter == '"') {
      result += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      // XML cannot hold the other control characters at all.
      result += static_cast<unsigned char>(letter) >= ' ' || letter == '\n' || letter == '\t'
                    ? letter
                    : '?';
    }
  }
  return result;
}

}  // namespace

std::string junit_xml(std::string_view suite, const std::vector<TestCase>& cases) {
  const auto failures = std::count_if(cases.begin(), cases.end(),
                                      [](const TestCase& each) { return !each.failure.empty(); });
  const auto skipped = std::count_if(cases.begin(), cases.end(),
                                     [](const TestCase& each) { return !each.skipped.empty(); });
  const auto errors = std::count_if(cases.begin(), cases.end(),
                                    [](const TestCase& each) { return !each.error.empty(); });
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
      escaped(suite), cases.size(), failures, errors, skipped);
  for (const TestCase& each : cases) {
    xml += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}">)", escaped(suite),
                       escaped(each.name), each.seconds);
    if (!each.failure.empty()) {
      xml += fmt::format(R"(<failure message="{}" type="{}">{}</failure>)", escaped(each.failure),
                         each.failure.starts_with("difference: ") ? "difference" : "bug",
                         escaped(each.details));
    }
    if (!each.error.empty()) {
      xml += fmt::format(R"(<error message="{}">{}</error>)",
                         escaped(each.error.substr(0, each.error.find('\n'))), escaped(each.error));
    }
    if (!each.skipped.empty())
      xml += fmt::format(R"(<skipped message="{}"/>)", escaped(each.skipped));
    xml += "</testcase>\n";
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

void check_junit_path(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(file) || std::filesystem::is_empty(file)) return;
  if (file.extension() == ".xml" || std::ifstream(file).peek() == '<') return;
  throw std::runtime_error(
      fmt::format("--junit would write over {}, which is no XML file", file.string()));
}

void write_junit_error(const std::filesystem::path& file, const std::string& error) {
  try {
    write_file(file, junit_xml("tablefuzz", {{.name = "replay", .error = error}}));
  } catch (const std::system_error&) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(std::filesystem::symlink_status(file, ignored)))
      std::filesystem::remove(file, ignored);
  }
}

}  // namespace tablefuzz::cli
