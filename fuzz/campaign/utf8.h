#pragma once

#include <string>
#include <string_view>

namespace tablefuzz {

// The bytes, with U+FFFD for each that is not UTF-8, since JSON, XML and HTML hold only text.
std::string as_utf8(std::string_view bytes);

}  // namespace tablefuzz
