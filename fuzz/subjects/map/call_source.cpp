#include "tablefuzz/subjects/map/call_source.h"

#include <algorithm>
#include <utility>

#include "tablefuzz/subjects/map/mapped_memory.h"
#include "tablefuzz/subjects/map/text_tools.h"

namespace tablefuzz::detail::source {
namespace {

// By id, the text of each expression that has run. Forked processes share it.
const char** called = nullptr;

// Nothing here stays on the heap, where it would be taken for a leak of the subject's.
struct Meaning {
  const char* name;
  char text[160];
  int variables;  // that have had this name in the current call
};
struct Meanings {
  Meaning all[24];
  std::size_t count;
};
thread_local Meanings meanings;

bool recording() { return source_recorder != nullptr; }

Meaning* find_meaning(std::string_view name) {
  Meaning* last = meanings.all + meanings.count;
  Meaning* found =
      std::find_if(meanings.all, last, [name](const Meaning& one) { return one.name == name; });
  return found != last ? found : nullptr;
}

Meaning& set_meaning(const char* name, const std::string& text) {
  Meaning* meaning = find_meaning(name);
  if (meaning == nullptr) meaning = &(meanings.all[meanings.count++] = {name});
  meaning->text[text.copy(meaning->text, sizeof(meaning->text) - 1)] = '\0';
  return *meaning;
}

std::string spell(std::string_view text) {
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    std::size_t end = at;
    while (end < text.size() && is_name_letter(text[end])) ++end;
    const std::string_view word = text.substr(at, std::max<std::size_t>(end - at, 1));
    const bool stands_alone = at == 0 || std::string_view(".>:$").find(text[at - 1]) == text.npos;
    const Meaning* meaning = stands_alone ? find_meaning(word) : nullptr;
    result += meaning != nullptr ? meaning->text : word;
    at += word.size();
  }
  // These words stand for temporaries.
  return replaced(replaced(result, "std::move($key)", "$key"), "std::move($value)", "$value");
}

// A name for a new variable, which `name` stands for from now on.
std::string new_variable(const char* name) {
  const Meaning* before = find_meaning(name);
  const int variables = before != nullptr ? before->variables + 1 : 1;
  std::string variable = name;
  if (variable == "key" || variable == "value") variable.resize(1);
  if (variables > 1) variable += '_' + std::to_string(variables);
  set_meaning(name, variable).variables = variables;
  return variable;
}

// A part of the entry, with `at` in it.
std::string spell_part(const Reading& reading, const char* part) {
  return spell(reading.has_arrow ? replaced(part, "(*at).", "at->") : part);
}

void record_part(Line kind, const Reading& reading, const char* part) {
  if (part != nullptr) record(kind, (kind == Line::address ? "&" : "") + spell_part(reading, part));
}

void record_loop(const std::string& head, const Reading& reading, const std::string& rest) {
  entry(reading, "it", false);
  record(Line::call, spell(head) + "\n  $visit\n" + spell(rest) + "}");
}

// The member function that an expression calls on `map`, if any.
std::string member_in(std::string_view text) {
  if (text.starts_with("map[")) return "operator[]";
  if (text.starts_with("map "))
    return "operator" + std::string(text.substr(4, text.find(' ', 4) - 4));
  if (text.starts_with("map.")) return std::string(text.substr(4, text.find('(') - 4));
  return "";
}

}  // namespace

void begin() {
  if (!recording()) return;
  meanings.count = 0;
  set_meaning("map", "$table");
  for (const char* name : {"other", "key", "value", "count"}) {
    set_meaning(name, std::string("$") + name);
  }
}

void let(const char* name, const char* meaning) {
  if (recording()) set_meaning(name, spell(meaning));
}

void let_part(const char* name, const Reading& reading, const char* part) {
  if (!recording()) return;
  let("at", "it");
  set_meaning(name, spell_part(reading, part));
}

void let_const_iterator() { let("it", "Map::const_iterator(it)"); }

void through_const() {
  if (recording()) set_meaning("map", "std::as_const($table)");
}

void declare(const char* name, const char* text) {
  if (!recording()) return;
  const std::string initial = spell(text);
  record(Line::aside, "auto " + new_variable(name) + " = " + initial + ';');
}

// Apart, so that `call` needs no frame unless the run is traced.
[[gnu::noinline]] static void record_call(const Expression& expression, bool returns) {
  constexpr std::string_view construction = "new Map";
  const std::string_view text = expression.text;
  if (text.starts_with(construction)) {
    std::string arguments = spell(text.substr(construction.size()));
    if (find_meaning("Map") != nullptr) arguments = "$salted" + arguments + "$salted_end";
    return record(Line::call, "Map $new" + arguments + ';');
  }
  std::string statement = spell(text) + ';';
  if (const char* result = expression.result; returns && *result != '\0') {
    const bool is_reference = *result == '&';
    statement.insert(0, (is_reference ? "auto&& " : "auto ") +
                            new_variable(result + (is_reference ? 1 : 0)) + " = ");
  }
  record(expression.shown == Shown::always ? Line::call : Line::aside, statement);
}

void call(const Expression& expression, bool returns) {
  if (called != nullptr && called[expression.id] == nullptr)
    called[expression.id] = expression.text;
  if (recording() && expression.shown != Shown::never) record_call(expression, returns);
}

void line(Line kind, const char* text) {
  if (recording()) record(kind, spell(text));
}

void entry(const Reading& reading, const char* pointer, bool with_presence) {
  if (!recording()) return;
  let("at", pointer);
  if (with_presence) record_part(Line::matches, reading, reading.present);
  record_part(Line::key, reading, reading.key);
  record_part(Line::value, reading, reading.value);
  record_part(Line::address, reading, reading.address_of);
}

void copy_of_entry(const Reading& reading, const char* pointer) {
  if (!recording()) return;
  let("at", pointer);
  const auto copy = [&](Line kind, const char* name, const char* part) {
    if (part == nullptr) return;
    const std::string variable = new_variable(name);
    record(Line::aside, "auto " + variable + " = " + spell_part(reading, part) + ';');
    record(kind, variable);
  };
  copy(Line::matches, "found", reading.present);
  copy(Line::key, "old_key", reading.key);
  copy(Line::value, "old_value", reading.value);
}

void loop(const char* head, const Reading& reading) {
  if (recording()) record_loop(head, reading, "");
}

void forward_loop(Verb verb, const Reading& reading, Stepping stepping) {
  if (!recording()) return;
  if (verb == Verb::walk_erase) {
    const char* position = stepping.erases_const_iterators ? "Map::const_iterator(it)" : "it";
    const std::string erasure =
        !stepping.erase_returns_next ? "{ auto old = it; ++it; map.erase(old); }"
        : stepping.assignable        ? std::string("it = map.erase(") + position + ");"
                                     : std::string("new (&it) auto(map.erase(") + position + "));";
    return record_loop("for (auto it = map.begin(); it != map.end();) {", reading,
                       "  if ($chosen) " + erasure + "\n  else ++it;\n");
  }
  std::string rest;
  if (verb == Verb::walk_set) {
    let_part("got", reading, reading.value);
    rest = "  if ($chosen) got = value;\n";
  }
  record_loop(stepping.postfix
                  ? "for (auto next = map.begin(); next != map.end();) {\n  auto it = next++;"
                  : "for (auto it = map.begin(); it != map.end(); ++it) {",
              reading, rest);
}

void search_bucket(const Reading& reading, bool has_key_eq) {
  if (!recording()) return;
  let_part("held", reading, reading.key);
  let("same", has_key_eq ? "map.key_eq()(held, key)" : "(held == key)");
  line(Line::call, "while (it != map.end(slot) && !same) ++it;");
  line(Line::matches, "it != map.end(slot)");
  entry(reading, "it", false);
}

std::string spelled(const char* text) { return recording() ? spell(text) : ""; }

Paused::Paused() : recorder_(std::exchange(source_recorder, nullptr)) {}

Paused::~Paused() { source_recorder = recorder_; }

std::vector<std::string> members_called() {
  if (called == nullptr) called = mapped_array<const char*>(most_ids, MAP_SHARED);
  std::vector<std::string> names{"begin", "end"};
  for (int id = 0; id < most_ids; ++id) {
    if (called[id] != nullptr) names.push_back(member_in(called[id]));
  }
  std::sort(names.begin(), names.end());
  names.erase(std::unique(names.begin(), names.end()), names.end());
  std::erase(names, "");
  return names;
}

}  // namespace tablefuzz::detail::source
