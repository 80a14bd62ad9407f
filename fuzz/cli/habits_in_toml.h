// Edits the list of a subject's habits in the text of a tablefuzz.toml.
#pragma once

#include <string>

namespace tablefuzz::cli {

// The text with this habit in the subject's list, in place of any older value of it. Every other
// byte stays as it is. `subject` is spelled as the text spells it. Throws std::runtime_error rather
// than return a text in which any other setting has changed.
std::string with_habit(const std::string& text, const std::string& subject,
                       const std::string& habit);

// In quotes.
std::string toml_string(const std::string& text);

}  // namespace tablefuzz::cli
