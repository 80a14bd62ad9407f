// The text form of a script, which people read, type and commit.
#pragma once

#include <string>
#include <string_view>

#include "tablefuzz/script/script.h"

namespace tablefuzz {

std::string to_text(const Operation& operation);
std::string to_text(const Script& script);
// The lines before the operations: the version and the settings.
std::string header_text(const Script& script);

// Throws ScriptError, as "SOURCE:LINE: cause".
Script parse_text(std::string_view text, std::string_view source = "script");

}  // namespace tablefuzz
