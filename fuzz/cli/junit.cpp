#include "tablefuzz/cli/junit.h"

#include <fmt/format.h>

#include <algorithm>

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

std::string suite_xml(std::string_view suite, const std::vector<TestCase>& cases) {
  const auto failures = std::count_if(cases.begin(), cases.end(),
                                      [](const TestCase& each) { return !each.failure.empty(); });
  const auto skipped = std::count_if(cases.begin(), cases.end(),
                                     [](const TestCase& each) { return !each.skipped.empty(); });
  const auto errors = std::count_if(cases.begin(), cases.end(),
                                    [](const TestCase& each) { return !each.error.empty(); });
  std::string xml = fmt::format(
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
  return xml + "  </testsuite>\n";
}

}  // namespace

std::string junit_xml(const std::vector<TestSuite>& suites) {
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n";
  for (const auto& [name, cases] : suites) xml += suite_xml(name, cases);
  return xml + "</testsuites>\n";
}

}  // namespace tablefuzz::cli
