// Edits the list of a subject's habits in the text of a tablefuzz.toml.
#pragma once

#include <string>

namespace tablefuzz::cli {

// Whether accepting `habit` takes the place of `older`. A table is full at one size, but the keys
// that it refuses and the members that do not compile add up.
bool replaces(const std::string& habit, const std::string& older);

// The text with this habit in the subject's list, in place of any older value of it. Every other
// byte stays as it is. `subject` is spelled as the text spells it. Throws std::runtime_error rather
// than return a text in which any other setting has changed.
std::string with_habit(const std::string& text, const std::string& subject,
                       const std::string& habit);

// In quotes.
std::string toml_string(const std::string& text);

}  // namespace tablefuzz::cli
