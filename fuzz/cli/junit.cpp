#include "junit.h"

#include <fmt/core.h>

#include <algorithm>

#include "tablefuzz/campaign/utf8.h"

namespace tablefuzz::cli {
namespace {

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : as_utf8(text)) {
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
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
      "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"0\">\n",
      escaped(suite), cases.size(), failures);
  for (const TestCase& each : cases) {
    xml += fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}">)", escaped(suite),
                       escaped(each.name), each.seconds);
    if (!each.failure.empty())
      xml += fmt::format(R"(<failure message="{}">{}</failure>)", escaped(each.failure),
                         escaped(each.details));
    xml += "</testcase>\n";
  }
  return xml + "  </testsuite>\n</testsuites>\n";
}

}  // namespace tablefuzz::cli
