#include "stencil.h"

#include <algorithm>
#include <sstream>
#include <stdexcept>

namespace tablefuzz::reproducer {
namespace {

template <class Map>
const auto& meaning_of(std::string_view name, const Map& map) {
  const auto found = map.find(name);
  if (found == map.end())
    throw std::logic_error("a stencil names the unknown " + std::string(name));
  return found->second;
}

bool all_hold(const Vocabulary& vocabulary, const std::string& conditions) {
  std::istringstream names(conditions);
  bool hold = true;
  for (std::string name; names >> name;) {
    hold &= name.front() == '!' ? !vocabulary.has(name.substr(1)) : vocabulary.has(name);
  }
  return hold;
}

std::string filled_line(const Vocabulary& vocabulary, const std::string& line) {
  std::string text;
  bool in_call = false;
  const std::size_t comment = line.find("//");
  for (std::size_t at = 0; at < line.size();) {
    const char letter = line[at++];
    if (letter == '`' && at <= comment) {
      in_call = !in_call;
      if (vocabulary.has("fallible")) text += in_call ? "(Armed(), " : ")";
    } else if (letter == '$') {
      const std::size_t end =
          std::min(line.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at), line.size());
      const std::string& word = meaning_of(line.substr(at, end - at), vocabulary.words);
      const bool arrow = word.starts_with('*') && line[end] == '.';
      const bool subscripted = word.starts_with('*') && line[end] == '[';
      text += arrow ? word.substr(1) + "->" : subscripted ? '(' + word + ')' : word;
      at = arrow ? end + 1 : end;
    } else {
      text += letter;
    }
  }
  return text;
}

}  // namespace

bool Vocabulary::has(std::string_view flag) const { return meaning_of(flag, flags); }

std::string Vocabulary::fill(std::string_view stencil) const {
  std::istringstream lines(std::string(stencil.substr(stencil.starts_with('\n') ? 1 : 0)));
  std::string text;
  for (std::string line; std::getline(lines, line);) {
    if (const std::size_t mark = line.find('@'); mark != std::string::npos) {
      if (!all_hold(*this, line.substr(mark + 1))) continue;
      line.erase(mark);
      line.erase(line.find_last_not_of(' ') + 1);
    }
    text += filled_line(*this, line) + '\n';
  }
  if (!stencil.ends_with('\n') && !text.empty()) text.pop_back();
  return text;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos;
       at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string indented(std::string_view lines) {
  std::istringstream stream{std::string(lines)};
  std::string text;
  for (std::string line; std::getline(stream, line);) {
    text += line.empty() ? "\n" : "  " + line + '\n';
  }
  return text;
}

}  // namespace tablefuzz::reproducer
