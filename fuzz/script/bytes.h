// The byte form of a script, which fuzzers mutate.
#pragma once

#include <string>
#include <string_view>

#include "tablefuzz/script/script.h"

namespace tablefuzz {

bool is_byte_form(std::string_view input);

// Leaves out the operations that do not fit in `most_bytes`.
std::string encode(const Script& script, std::size_t most_bytes = std::string::npos);

// Any bytes after the magic number and the version decode, though perhaps to a script past the
// limits. Throws ScriptError if those two are wrong.
Script decode(std::string_view input);
// Reads them in the same way but keeps nothing, since an operation takes far more memory than
// bytes.
bool decodes_within_limits(std::string_view input);

}  // namespace tablefuzz
