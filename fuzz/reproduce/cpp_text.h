// Small edits to C++ source text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "tablefuzz/subject/source.h"

namespace tablefuzz::reproduce {

using detail::replaced;

// Whether the variable is named in the code, other than as a member.
bool uses_name(std::string_view code, std::string_view name);
std::string renamed(std::string_view code, std::string_view name, std::string_view new_name);

// The variable that a statement declares as "auto NAME = " or "auto&& NAME = ", or nothing.
std::string_view declared_name(std::string_view statement);

// The statements of the code. One that opens a brace runs on to where that closes.
std::vector<std::string> split_statements(std::string_view code);

// Whether an expression is plainly a bool, and not a count.
bool is_condition(std::string_view expression);
std::string negated(std::string_view condition);

// Each line indented by the braces that are open, and by `depth` more. Blank lines are dropped.
std::string indented(std::string_view code, int depth);

// Adds parentheses where assert, a macro, would split its condition at a comma, as in Point{1, 2}.
std::string with_whole_assertions(std::string code);

}  // namespace tablefuzz::reproduce
