#include "tablefuzz/script/datum.h"

#include <fmt/format.h>

#include <cmath>

#include "tablefuzz/script/settings.h"

namespace tablefuzz {
namespace {

std::string real_text(double number) {
  if (std::isnan(number)) return std::signbit(number) ? "-0/0" : "0/0";
  if (std::isinf(number)) return number > 0 ? "1/0" : "-1/0";
  std::string text = fmt::format("{}", number);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return text;
}

// Uses only the escapes that every Lua from 5.1 on reads.
std::string quoted(std::string_view bytes) {
  std::string text = "\"";
  for (const char byte : bytes) {
    if (byte == '"' || byte == '\\') text += '\\';
    if (byte >= ' ' && byte <= '~') {
      text += byte;
    } else {
      text += fmt::format("\\{:03}", static_cast<unsigned char>(byte));
    }
  }
  return text + '"';
}

}  // namespace

void Literal::own_text() {
  text_ = std::make_shared<const std::string>(datum_.as_string());
  datum_ = Datum::string(*text_);
}

std::string to_text(Datum datum) {
  switch (datum.kind()) {
    case Kind::nil: break;
    case Kind::boolean: return datum.as_boolean() ? "true" : "false";
    case Kind::integer: return std::to_string(datum.as_integer());
    case Kind::real: return real_text(datum.as_real());
    case Kind::string: return quoted(datum.as_string());
    case Kind::pointer: return fmt::format("@{}", datum.as_identity());
    case Kind::object: return fmt::format("{{{}}}", datum.as_identity());
  }
  return "nil";
}

std::uint64_t fingerprint(Datum datum) {
  auto bits = static_cast<std::uint64_t>(datum.as_integer());
  if (datum.kind() == Kind::integer) return bits;
  if (datum.kind() == Kind::real) {
    const double number = datum.as_real();
    if (number >= -0x1p63 && number < 0x1p63 && number == std::trunc(number)) {
      return static_cast<std::uint64_t>(static_cast<std::int64_t>(number));
    }
    if (datum.is_nan()) bits = 0;
  }
  if (datum.kind() == Kind::string) {
    bits = datum.as_string().size();
    for (const char byte : datum.as_string()) {
      bits = (bits ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    }
  }
  return mix(mix(bits) + static_cast<std::uint64_t>(datum.kind()) + 1);
}

}  // namespace tablefuzz
