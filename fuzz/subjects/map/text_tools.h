// Small operations on C++ source text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tablefuzz::detail {

bool is_name_letter(char letter);
// Whether `name` stands in `text` as a whole word.
bool mentions(std::string_view text, std::string_view name);
std::string replaced(std::string text, std::string_view from, std::string_view to);

// The definition of a class or a function in elements.h, functors.h or texts.cpp, without comments.
std::string definition_of(std::string_view name);

// A declaration that a reproducer may need.
struct Helper {
  std::string name;
  std::string text;
  const char* header = nullptr;
};
// Those that `users` mentions, or that a later one among these does. Adds their headers.
std::string needed_helpers(const std::vector<Helper>& helpers, std::string users,
                           std::vector<std::string>& includes);
void include_once(std::vector<std::string>& includes, const char* header);

}  // namespace tablefuzz::detail
