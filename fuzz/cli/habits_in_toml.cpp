// The parser says where each key and value stands, and the text is edited at those places: writing
// the parsed document out again would lose its comments.
#include "tablefuzz/cli/habits_in_toml.h"

#include <fmt/format.h>
#include <strings.h>
#include <toml++/toml.h>

#include <algorithm>
#include <sstream>

#include "tablefuzz/check/habits.h"
#include "tablefuzz/check/spelling.h"

namespace tablefuzz::cli {
namespace {

// The file's keys may be written in either case.
toml::node* entry_of(toml::table& table, const char* key) {
  for (auto&& [each, node] : table) {
    if (strcasecmp(each.data(), key) == 0) return &node;
  }
  return nullptr;
}

// Both [subject.a] and [Subject.b] may be there, as two tables. This gives the one with `name`.
toml::table& parent_of(toml::table& root, const std::string& name) {
  for (auto&& [key, node] : root) {
    toml::table* table = node.as_table();
    if (table != nullptr && table->contains(name)) return *table;
  }
  throw std::runtime_error(fmt::format("no subject is called \"{}\"", name));
}

class TomlText {
 public:
  explicit TomlText(std::string text) : text_(std::move(text)) {}
  const std::string& text() const { return text_; }

  void replace(const toml::node& node, const std::string& value) {
    const std::size_t begin = offset_of(node.source().begin);
    text_.replace(begin, offset_of(node.source().end) - begin, value);
  }

  // Turns one string into a list of it and the item.
  void make_list(const toml::node& string, const std::string& item) {
    text_.insert(offset_of(string.source().end), ", " + item + ']');
    text_.insert(offset_of(string.source().begin), "[");
  }

  void add_item(const toml::array& list, const std::string& item) {
    if (list.empty()) {
      text_.insert(offset_of(list.source().begin) + 1, item);
      return;
    }
    const toml::source_region& last = list.back().source();
    const std::size_t after = offset_of(last.end);
    const std::size_t next = skip_blanks_and_comments(after);
    const bool has_comma = text_[next] == ',';
    const std::size_t bracket = has_comma ? skip_blanks_and_comments(next + 1) : next;
    const std::size_t last_line = start_of_line(bracket);
    if (last_line <= (has_comma ? next : after)) {
      text_.insert(after, ", " + item);
      return;
    }
    // The bracket is on a later line, so the item gets a line of its own.
    text_.insert(last_line, indentation_at(offset_of(last.begin)) + item + (has_comma ? "," : "") +
                                line_ending());
    if (!has_comma) text_.insert(after, ",");
  }

  // `in_braces` says that the table, or one that holds it, is written inline.
  void add_key(const toml::table& table, const std::string& name, bool in_braces,
               const std::string& assignment) {
    const std::size_t begin = offset_of(table.source().begin);
    if (table.empty()) {
      if (in_braces) {
        text_.insert(begin + 1, assignment);
      } else {
        add_line_after(begin, assignment);
      }
      return;
    }
    auto last = table.begin();
    for (auto each = table.begin(); each != table.end(); ++each) {
      if (last->first.source().begin < each->first.source().begin) last = each;
    }
    const std::size_t key = offset_of(last->first.source().begin);
    const std::size_t end = offset_of(last->second.source().end);
    if (in_braces) {
      const bool is_dotted = text_[text_.find_last_not_of(" \t", key - 1)] == '.';
      text_.insert(end, ", " + (is_dotted ? toml_string(name) + '.' : "") + assignment);
    } else {
      // What stands before the key is its indentation, and the start of it if it is dotted.
      const std::size_t line = start_of_line(key);
      add_line_after(end, text_.substr(line, key - line) + assignment);
    }
  }

 private:
  std::size_t start_of_text() const { return text_.starts_with("\xef\xbb\xbf") ? 3 : 0; }

  // A column counts characters of UTF-8.
  std::size_t offset_of(toml::source_position position) const {
    std::size_t at = start_of_text();
    for (std::size_t line = 1; line < position.line; ++line) at = text_.find('\n', at) + 1;
    for (std::size_t column = 1; column < position.column && at < text_.size(); ++column) {
      ++at;
      while ((static_cast<unsigned char>(text_[at]) & 0xc0) == 0x80) ++at;
    }
    return at;
  }

  std::size_t start_of_line(std::size_t at) const {
    const std::size_t newline = text_.rfind('\n', at);
    return newline == std::string::npos ? start_of_text() : newline + 1;
  }

  std::string indentation_at(std::size_t at) const {
    const std::size_t line = start_of_line(at);
    return text_.substr(line, text_.find_first_not_of(" \t", line) - line);
  }

  std::size_t skip_blanks_and_comments(std::size_t at) const {
    while (text_.at(at = text_.find_first_not_of(" \t\r\n", at)) == '#') at = text_.find('\n', at);
    return at;
  }

  std::string line_ending() const { return text_.find("\r\n") == text_.npos ? "\n" : "\r\n"; }

  void add_line_after(std::size_t at, const std::string& line) {
    const std::size_t newline = text_.find('\n', at);
    if (newline == std::string::npos) {
      text_ += line_ending() + line + line_ending();
    } else {
      text_.insert(newline + 1, line + line_ending());
    }
  }

  std::string text_;
};

}  // namespace

std::string toml_string(const std::string& text) {
  std::ostringstream quoted;
  quoted << toml::toml_formatter(toml::value<std::string>(text),
                                 toml::format_flags::allow_unicode_strings);
  return quoted.str();
}

bool replaces(const std::string& habit, const std::string& older) {
  const std::string name = canonical_name(habit.substr(0, habit.find('=')));
  if (name != canonical_name(older.substr(0, older.find('=')))) return false;
  const bool adds_up = name == habit::does_not_compile || name == habit::refuses_keys ||
                       name == habit::unsafe_beside_writers;
  return !adds_up || covers({habit}, older);
}

std::string with_habit(const std::string& text, const std::string& subject,
                       const std::string& habit) {
  // Each edit of the text is made in the document too, and the two are compared at the end.
  toml::table document = toml::parse(text);
  toml::table& parent = parent_of(document, subject);
  toml::table& table = *parent[subject].as_table();
  TomlText edited(text);
  const std::string item = toml_string(habit);

  toml::node* habits = entry_of(table, "habits");
  std::vector<toml::node*> items;
  if (habits != nullptr && habits->is_string()) items.push_back(habits);
  if (habits != nullptr && habits->is_array()) {
    for (toml::node& each : *habits->as_array()) items.push_back(&each);
  }
  // From the last, so that an edit does not move the places of those still to come.
  bool is_listed = false;
  for (auto each = items.rbegin(); each != items.rend(); ++each) {
    std::string& older = (*each)->ref<std::string>();
    if (older != habit && replaces(habit, older)) {
      edited.replace(**each, item);
      older = habit;
    }
    is_listed |= older == habit;
  }

  if (habits == nullptr) {
    edited.add_key(table, subject, table.is_inline() || parent.is_inline(),
                   "habits = [" + item + ']');
    table.insert("habits", toml::array{habit});
  } else if (!is_listed && habits->is_array()) {
    edited.add_item(*habits->as_array(), item);
    habits->as_array()->push_back(habit);
  } else if (!is_listed) {
    edited.make_list(*habits, item);
    const auto entry = std::find_if(table.begin(), table.end(),
                                    [&](const auto& each) { return &each.second == habits; });
    table.insert_or_assign(std::string(entry->first.str()),
                           toml::array{habits->ref<std::string>(), habit});
  }

  try {
    if (toml::parse(edited.text()) == document) return edited.text();
  } catch (const toml::parse_error&) {
    // It is refused below.
  }
  throw std::runtime_error(
      fmt::format("cannot edit this form of TOML; add {} to the habits of [subject.{}] by hand",
                  item, subject));
}

}  // namespace tablefuzz::cli
