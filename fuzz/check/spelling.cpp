#include "tablefuzz/check/spelling.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tablefuzz {
namespace {

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t index = 1; index < row.size(); ++index) {
      const std::size_t replaced = diagonal + (letter == to[index - 1] ? 0 : 1);
      diagonal =
          std::exchange(row[index], std::min({row[index] + 1, row[index - 1] + 1, replaced}));
    }
  }
  return row.back();
}

}  // namespace

std::string trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return std::string(text.substr(0, text.find_last_not_of(blanks) + 1));
}

std::string canonical_name(std::string_view name) {
  std::string result = trimmed(name);
  for (char& letter : result) {
    letter =
        letter == '_' ? '-' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return result;
}

std::vector<std::string> nearest_names(std::string_view given, std::vector<std::string> names,
                                       std::size_t most) {
  // A name that holds the given word, as "emplace-overwrites" holds "emplace", is the nearest.
  const auto distance = [given](const std::string& name) {
    return std::pair(name.find(given) == name.npos, edit_distance(given, name));
  };
  std::stable_sort(names.begin(), names.end(), [&](const auto& left, const auto& right) {
    return distance(left) < distance(right);
  });
  names.resize(std::min(names.size(), most));
  return names;
}

}  // namespace tablefuzz
