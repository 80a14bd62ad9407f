// The text form of a script, which people read, type and commit.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "tablefuzz/script/script.h"

namespace tablefuzz {

// The name of a user's operation: a bare word if it is one, and otherwise a string in quotes.
std::string name_text(std::string_view name);
// The index of a user's operation among `names`. As in a verb, case makes no difference and _ is -.
std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view name);
std::string to_text(const Operation& operation);
std::string to_text(const Script& script);
// The lines before the operations: the version and the settings.
std::string header_text(const Script& script);

// Throws ScriptError, as "SOURCE:LINE: cause".
Script parse_text(std::string_view text, std::string_view source = "script");

}  // namespace tablefuzz
