#include "tablefuzz/subjects/map/call_source.h"

#include <algorithm>
#include <utility>

#include "tablefuzz/subjects/map/mapped_memory.h"

namespace tablefuzz::detail::source {
namespace {

// By id, the text of each expression that has run. Forked processes share it.
const char** called = nullptr;

// The text that replaces a name in recorded source. It is kept off the heap, where the leak check
// would count it as the subject's.
struct Meaning {
  const char* name;
  char text[160];
  int variables;  // how many variables of this name the current call has declared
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

// `text` with each name replaced by its meaning, unless the name is a member or a placeholder.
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
  // These placeholders become temporaries, which need no std::move.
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

// As `spell`, for one of the EntryExpressions.
std::string spell_part(const EntryExpressions& expressions, const char* part) {
  return spell(expressions.has_arrow ? replaced(part, "(*at).", "at->") : part);
}

void record_part(Line kind, const EntryExpressions& expressions, const char* part) {
  if (part != nullptr)
    record(kind, (kind == Line::address ? "&" : "") + spell_part(expressions, part));
}

void record_loop(const std::string& head, const EntryExpressions& expressions,
                 const std::string& rest) {
  entry(expressions, "it", false);
  record(Line::call, spell(head) + "\n  $visit\n" + spell(rest) + "}");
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

void let_part(const char* name, const EntryExpressions& expressions, const char* part) {
  if (!recording()) return;
  let("at", "it");
  set_meaning(name, spell_part(expressions, part));
}

void let_const_iterator() { let("it", "Map::const_iterator(it)"); }

void through_const() {
  if (recording()) set_meaning("map", "std::as_const($table)");
}

void declare(const char* name, const char* text) {
  if (!recording()) return;
  const std::string initial = spell(text);
  record(Line::declaration, "auto " + new_variable(name) + " = " + initial + ';');
}

// Not inlined, so that `call` needs no frame unless the run is traced.
[[gnu::noinline]] static void record_call(const Expression& expression, bool returns) {
  constexpr std::string_view construction = "new Map";
  const std::string_view text = expression.text;
  if (text.starts_with(construction)) {
    std::string arguments = spell(text.substr(construction.size()));
    if (find_meaning("Map") != nullptr)
      arguments = "$first_salt_begin" + arguments + "$first_salt_end";
    return record(Line::call, "Map $new" + arguments + ';');
  }
  std::string statement = spell(text) + ';';
  if (const char* result = expression.result; returns && *result != '\0') {
    const bool is_reference = *result == '&';
    statement.insert(0, (is_reference ? "auto&& " : "auto ") +
                            new_variable(result + (is_reference ? 1 : 0)) + " = ");
  }
  record(expression.printed == Printed::always ? Line::call : Line::declaration, statement);
}

void call(const Expression& expression, bool returns) {
  if (called != nullptr && called[expression.id] == nullptr)
    called[expression.id] = expression.text;
  if (recording() && expression.printed != Printed::never) record_call(expression, returns);
}

void line(Line kind, const char* text) {
  if (recording()) record(kind, spell(text));
}

void entry(const EntryExpressions& expressions, const char* pointer, bool with_presence) {
  if (!recording()) return;
  let("at", pointer);
  if (with_presence) record_part(Line::matches, expressions, expressions.present);
  record_part(Line::key, expressions, expressions.key);
  record_part(Line::value, expressions, expressions.value);
  record_part(Line::address, expressions, expressions.address_of);
}

void copy_of_entry(const EntryExpressions& expressions, const char* pointer) {
  if (!recording()) return;
  let("at", pointer);
  const auto copy = [&](Line kind, const char* name, const char* part) {
    if (part == nullptr) return;
    const std::string variable = new_variable(name);
    record(Line::declaration, "auto " + variable + " = " + spell_part(expressions, part) + ';');
    record(kind, variable);
  };
  copy(Line::matches, "found", expressions.present);
  copy(Line::key, "old_key", expressions.key);
  copy(Line::value, "old_value", expressions.value);
}

void loop(const char* head, const EntryExpressions& expressions) {
  if (recording()) record_loop(head, expressions, "");
}

void forward_loop(Verb verb, const EntryExpressions& expressions, Stepping stepping) {
  if (!recording()) return;
  if (verb == Verb::walk_erase) {
    const char* position = stepping.erases_const_iterators ? "Map::const_iterator(it)" : "it";
    const std::string erasure =
        !stepping.erase_returns_next ? "{ auto old = it; ++it; map.erase(old); }"
        : stepping.assignable        ? std::string("it = map.erase(") + position + ");"
                                     : std::string("new (&it) auto(map.erase(") + position + "));";
    return record_loop("for (auto it = map.begin(); it != map.end();) {", expressions,
                       "  if ($chosen) " + erasure + "\n  else ++it;\n");
  }
  std::string rest;
  if (verb == Verb::walk_set) {
    let_part("got", expressions, expressions.value);
    rest = "  if ($chosen) got = value;\n";
  }
  record_loop(stepping.postfix
                  ? "for (auto next = map.begin(); next != map.end();) {\n  auto it = next++;"
                  : "for (auto it = map.begin(); it != map.end(); ++it) {",
              expressions, rest);
}

void search_bucket(const EntryExpressions& expressions, bool has_key_eq) {
  if (!recording()) return;
  let_part("held", expressions, expressions.key);
  let("same", has_key_eq ? "map.key_eq()(held, key)" : "(held == key)");
  line(Line::call, "while (it != map.end(slot) && !same) ++it;");
  line(Line::matches, "it != map.end(slot)");
  entry(expressions, "it", false);
}

void all_distances(std::span<const char* const> conditions) {
  if (!recording()) return;
  std::string text =
      "auto agrees = [&] {\nfor (auto from = map.begin(); from != map.end(); ++from) {\n"
      "long steps = 0;\nfor (auto to = from;; ++to, ++steps) {\nauto it = from;\n";
  for (const char* condition : conditions) {
    if (condition != nullptr) text.append("if (!(").append(condition).append(")) return false;\n");
  }
  line(Line::call, (text + "if (to == map.end()) break;\n}\n}\nreturn true;\n}();").c_str());
}

std::string spelled(const char* text) { return recording() ? spell(text) : ""; }

Paused::Paused() : recorder_(std::exchange(source_recorder, nullptr)) {}

Paused::~Paused() { source_recorder = recorder_; }

std::string member_in(std::string_view expression) {
  if (expression.starts_with("map[")) return "operator[]";
  if (expression.starts_with("map "))
    return "operator" + std::string(expression.substr(4, expression.find(' ', 4) - 4));
  if (expression.starts_with("map."))
    return std::string(expression.substr(4, expression.find('(') - 4));
  return "";
}

std::vector<std::string> members_called() {
  if (called == nullptr) called = mapped_array<const char*>(most_ids, MAP_SHARED);
  // Every walk calls these two directly.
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
