#include "tablefuzz/report/html.h"

#include <fmt/args.h>
#include <fmt/format.h>

#include <utility>

#include "tablefuzz/campaign/files.h"

namespace tablefuzz::report {

Html::Html(std::string_view text) {
  for (const char letter : as_utf8(text)) {
    switch (letter) {
      case '&': markup_ += "&amp;"; break;
      case '<': markup_ += "&lt;"; break;
      case '>': markup_ += "&gt;"; break;
      case '"': markup_ += "&quot;"; break;
      case '\'': markup_ += "&#39;"; break;
      case '\n':
      case '\t': markup_ += letter; break;
      case '\r': break;
      default: markup_ += static_cast<unsigned char>(letter) < ' ' ? "\uFFFD" : std::string{letter};
    }
  }
}

Html::Html(double number) : markup_(fmt::format("{:.1f}", number)) {}

Html Html::trusted(std::string markup) {
  Html html;
  html.markup_ = std::move(markup);
  return html;
}

Html& Html::add(const char* pattern, std::initializer_list<Html> parts) {
  fmt::dynamic_format_arg_store<fmt::format_context> arguments;
  for (const Html& part : parts) arguments.push_back(std::string_view(part.markup_));
  markup_ += fmt::vformat(pattern, arguments);
  return *this;
}

Html& Html::operator+=(const Html& more) {
  markup_ += more.markup_;
  return *this;
}

std::string clipped(std::string_view text, std::size_t most) {
  return std::string(text.substr(0, most)) + (text.size() > most ? "…" : "");
}

std::string grouped(std::uint64_t count) { return fmt::to_string(fmt::group_digits(count)); }

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(count), noun, count == 1 ? "" : "s");
}

std::string abridged(std::uint64_t count) {
  if (count < 1000) return std::to_string(count);
  auto scaled = static_cast<double>(count) / 1000;
  const char* unit = "kMGTPE";
  for (; scaled >= 999.5; ++unit) scaled /= 1000;
  return fmt::format("{:.{}f}{}", scaled, scaled < 9.95 ? 1 : 0, *unit);
}

std::string duration_text(double seconds) {
  if (seconds < 60) return fmt::format("{:.2g} s", seconds);
  if (seconds < 3600) return fmt::format("{:.2g} min", seconds / 60);
  return fmt::format("{:.3g} h", seconds / 3600);
}

}  // namespace tablefuzz::report
