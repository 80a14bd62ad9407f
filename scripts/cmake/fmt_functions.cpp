// Compiled with FMT_HEADER_ONLY and without inlining, this holds each function of fmt that these
// calls reach. The rest of the harness sees only their declarations. They are weak symbols, so a
// program may link its own copy of fmt as well.
#include <fmt/format.h>

#include <iterator>

namespace tablefuzz::detail {

void reach_fmt_functions(std::string& text) {
  text = fmt::format("{}", fmt::group_digits(text.size()));
  fmt::format_to(std::back_inserter(text), "{}", 1);
  fmt::print("{}", text);
  fmt::print(stderr, "{}", text);
  using namespace fmt;  // where the next one is declared depends on the version
  using namespace fmt::detail;
  if (text.empty()) assert_fail(__FILE__, __LINE__, "");
}

}  // namespace tablefuzz::detail
