// Picking apart what other programs print.
#pragma once

#include <sstream>
#include <string>
#include <vector>

namespace tablefuzz {

inline bool has(std::string_view text, std::string_view part) {
  return text.find(part) != text.npos;
}

// What stands between `after` and `before`, or the end.
inline std::string between(std::string_view text, std::string_view after, std::string_view before) {
  const std::size_t start = text.find(after);
  if (start == text.npos) return "";
  text.remove_prefix(start + after.size());
  return std::string(text.substr(0, text.find(before)));
}

inline std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  std::istringstream stream{std::string(text)};
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

}  // namespace tablefuzz
