#include "tablefuzz/reproduce/cpp_text.h"

#include <algorithm>

namespace tablefuzz::reproduce {
namespace {

using detail::is_name_letter;

// Where the string or character literal that opens at `start` ends.
std::size_t end_of_literal(std::string_view code, std::size_t start) {
  std::size_t at = start + 1;
  while (at < code.size() && code[at] != code[start]) at += code[at] == '\\' ? 2 : 1;
  return at;
}

std::size_t find_name(std::string_view code, std::string_view name, std::size_t from) {
  for (std::size_t at = from; at < code.size(); ++at) {
    if (code[at] == '"') at = end_of_literal(code, at);
    if (at >= code.size() || !code.substr(at).starts_with(name)) continue;
    const std::string_view before = code.substr(0, at);
    const std::size_t end = at + name.size();
    const bool continues = (!before.empty() && is_name_letter(before.back())) ||
                           (end < code.size() && is_name_letter(code[end]));
    const bool is_member =
        before.ends_with('.') || before.ends_with("->") || before.ends_with("::");
    if (!continues && !is_member) return at;
  }
  return std::string_view::npos;
}

// How many more braces the line opens than it closes.
int brace_balance(std::string_view line) {
  int balance = 0;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '"') {
      at = end_of_literal(line, at);
    } else {
      balance += line[at] == '{' ? 1 : line[at] == '}' ? -1 : 0;
    }
  }
  return balance;
}

// Removes the first line from `code`, and returns it without its indentation.
std::string_view take_line(std::string_view& code) {
  std::string_view line = code.substr(0, code.find('\n'));
  code.remove_prefix(std::min(line.size() + 1, code.size()));
  line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
  return line;
}

bool is_compound(std::string_view condition) {
  return condition.find(" && ") != condition.npos || condition.find(" || ") != condition.npos;
}

}  // namespace

std::string with_whole_assertions(std::string code) {
  constexpr std::string_view opening = "assert(";
  for (std::size_t at = 0; (at = find_name(code, "assert", at)) != code.npos;) {
    const std::size_t start = at += opening.size();
    bool splits = false;
    for (int depth = 1; depth != 0 && at < code.size(); ++at) {
      if (code[at] == '"') at = end_of_literal(code, at);
      depth += code[at] == '(' ? 1 : code[at] == ')' ? -1 : 0;
      splits |= depth == 1 && code[at] == ',';
    }
    if (splits) code.insert(at, 1, ')').insert(start, 1, '(');
  }
  return code;
}

bool uses_name(std::string_view code, std::string_view name) {
  return find_name(code, name, 0) != std::string_view::npos;
}

std::string renamed(std::string_view code, std::string_view name, std::string_view new_name) {
  std::string result;
  std::size_t done = 0;
  for (std::size_t at = 0; (at = find_name(code, name, done)) != code.npos;
       done = at + name.size()) {
    result.append(code.substr(done, at - done)).append(new_name);
  }
  return result.append(code.substr(done));
}

std::string_view declared_name(std::string_view statement) {
  if (!statement.starts_with("auto ") && !statement.starts_with("auto&& ")) return {};
  statement.remove_prefix(statement.find(' ') + 1);
  const std::size_t end = statement.find(" = ");
  const std::string_view name = statement.substr(0, end);
  return end != statement.npos && std::all_of(name.begin(), name.end(), is_name_letter) ? name : "";
}

std::vector<std::string> split_statements(std::string_view code) {
  std::vector<std::string> statements;
  for (int depth = 0; !code.empty();) {
    const std::string_view line = take_line(code);
    if (depth == 0) statements.emplace_back();
    statements.back().append(line).append("\n");
    depth += brace_balance(line);
  }
  return statements;
}

bool is_condition(std::string_view expression) {
  return expression.starts_with('!') || expression.starts_with("bool(") ||
         expression.find(" != ") != expression.npos || expression.find(" == ") != expression.npos;
}

std::string negated(std::string_view condition) {
  const std::string text(condition);
  const bool unequal = text.find(" != ") != text.npos;
  const bool equal = text.find(" == ") != text.npos;
  if (is_compound(text) || (equal && unequal)) return "!(" + text + ")";
  if (equal || unequal)
    return equal ? replaced(text, " == ", " != ") : replaced(text, " != ", " == ");
  return text.starts_with('!') ? text.substr(1) : '!' + text;
}

std::string indented(std::string_view code, int depth) {
  std::string result;
  while (!code.empty()) {
    const std::string_view line = take_line(code);
    if (line.empty()) continue;
    const int own_depth = std::max(depth - (line.starts_with('}') ? 1 : 0), 0);
    result.append(2 * static_cast<std::size_t>(own_depth), ' ').append(line).append("\n");
    depth += brace_balance(line);
  }
  return result;
}

}  // namespace tablefuzz::reproduce
