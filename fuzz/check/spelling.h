// Reads names as users type them, and suggests the right one for a name that is misspelt.
#pragma once

#include <string>
#include <vector>

namespace tablefuzz {

// Without the spaces, tabs and carriage returns at its ends.
std::string trimmed(std::string_view text);
// Trimmed and in lower case, with dashes for underscores.
std::string canonical_name(std::string_view name);
// Up to `most` of the names, those that take the fewest edits to reach from `given` first.
std::vector<std::string> nearest_names(std::string_view given, std::vector<std::string> names,
                                       std::size_t most);

}  // namespace tablefuzz
