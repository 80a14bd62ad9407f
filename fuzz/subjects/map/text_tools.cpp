#include "tablefuzz/subjects/map/text_tools.h"

#include <algorithm>
#include <cctype>

namespace tablefuzz::detail {
namespace {

constexpr std::string_view embedded =
#include "embedded.inc"
    ;

}  // namespace

bool is_name_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

bool mentions(std::string_view text, std::string_view name) {
  for (std::size_t at = text.find(name); at != text.npos; at = text.find(name, at + 1)) {
    const std::size_t end = at + name.size();
    if ((at == 0 || !is_name_letter(text[at - 1])) &&
        (end == text.size() || !is_name_letter(text[end]))) {
      return true;
    }
  }
  return false;
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != text.npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string definition_of(std::string_view name) {
  std::string text;
  std::string_view previous;
  for (std::string_view rest = embedded; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n') + 1);
    rest.remove_prefix(line.size());
    const std::size_t indent = line.find_first_not_of(' ');
    if (line[indent] == '\n' || line.substr(indent).starts_with("//")) continue;
    const std::string_view head = line.substr(0, line.find(" : "));
    if (text.empty() && !(indent == 0 && line.ends_with("{\n") && mentions(head, name))) {
      previous = line;
      continue;
    }
    if (text.empty() && previous.starts_with("template")) text = previous;
    text += line;
    if (line.starts_with('}')) break;
  }
  return replaced(text, "[[gnu::noinline]] ", "");
}

void include_once(std::vector<std::string>& includes, const char* header) {
  if (std::find(includes.begin(), includes.end(), header) == includes.end()) {
    includes.emplace_back(header);
  }
}

std::string needed_helpers(const std::vector<Helper>& helpers, std::string users,
                           std::vector<std::string>& includes) {
  std::string text;
  for (auto helper = helpers.rbegin(); helper != helpers.rend(); ++helper) {
    if (!mentions(users, helper->name)) continue;
    users += '\n' + helper->text;
    text.insert(0, helper->text);
    if (helper->header != nullptr) include_once(includes, helper->header);
  }
  return text;
}

}  // namespace tablefuzz::detail
