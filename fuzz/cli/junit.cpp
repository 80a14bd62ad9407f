#include "junit.h"

#include <fmt/core.h>

#include <algorithm>

#include "tablefuzz/campaign/utf8.h"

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
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\" skipped=\"{}\">\n",
      escaped(suite), cases.size(), failures, skipped);
  for (const TestCase& each : cases) {
    xml += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}">)", escaped(suite),
                       escaped(each.name), each.seconds);
    if (!each.failure.empty())
      xml += fmt::format(R"(<failure message="{}">{}</failure>)", escaped(each.failure),
                         escaped(each.details));
    if (!each.skipped.empty())
      xml += fmt::format(R"(<skipped message="{}"/>)", escaped(each.skipped));
    xml += "</testcase>\n";
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace tablefuzz::cli
