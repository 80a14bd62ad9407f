// Markup in which text stays text: whatever is put into a pattern is escaped, unless it is Html.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace tablefuzz::report {

class Html {
 public:
  Html() = default;
  // Any bytes. The result is safe between tags, and in an attribute in either kind of quotes.
  Html(std::string_view text);
  Html(const std::string& text) : Html(std::string_view(text)) {}
  Html(const char* text) : Html(std::string_view(text)) {}
  template <std::integral Integer>
  Html(Integer number) : markup_(std::to_string(number)) {}
  Html(double number);  // to one decimal

  // Only for what this program wrote itself.
  static Html trusted(std::string markup);

  // Appends the pattern, with each {} replaced by the next part.
  Html& add(const char* pattern, std::initializer_list<Html> parts = {});
  Html& operator+=(const Html& more);

  const std::string& markup() const { return markup_; }

 private:
  std::string markup_;
};

// At most so many bytes, then an ellipsis if there were more.
std::string clipped(std::string_view text, std::size_t most);
// "12,345"
std::string grouped(std::uint64_t count);
// "1 finding", "12,345 findings"
std::string counted(std::uint64_t count, std::string_view noun);
// "987", "1.2k", "34M"
std::string abridged(std::uint64_t count);
// "0.25 s", "12 min", "8.5 h"
std::string duration_text(double seconds);

}  // namespace tablefuzz::report
