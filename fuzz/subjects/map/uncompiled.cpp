#include "tablefuzz/subjects/map/uncompiled.h"

#include <algorithm>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

#include "tablefuzz/subjects/map/call_source.h"

namespace tablefuzz::detail {
namespace {

// Whether to report a call of overloads.inc that is declared but does not compile. A function
// template such as insert(P&&) seems to take every argument, so an error in one may only mean that
// the map never had that overload.
enum class OnError : std::uint8_t {
  reported,         // always: it is the standard's first form of that name
  unless_template,  // unless the call reached a function template
  unless_generic,   // unless it reached one, and a template of that name takes other arguments too
  ignored,          // never: the call is optional, or a user's hook, or another row covers it
};

struct Overload {
  std::string_view id;
  OnError on_error;
  std::string_view expression;
};

constexpr Overload overloads[] = {
#define TABLEFUZZ_ROW(id, on_error, printed, result, parameters, ...) \
  {#id, OnError::on_error, #__VA_ARGS__},
#include "tablefuzz/subjects/map/overloads.inc"
#undef TABLEFUZZ_ROW
};

// For the reproducer of a call that does not compile: a declaration of each parameter that
// overloads.inc uses. $entry is a key and a value, or for a set a key.
constexpr std::pair<std::string_view, std::string_view> sample_arguments[] = {
    {"key", "auto key = $key;"},
    {"value", "auto value = $value;"},
    {"item", "Map::value_type item{$entry};"},
    {"items", "std::initializer_list<Map::value_type> items{Map::value_type{$entry}};"},
    {"it", "auto it = map.begin();"},
    {"to", "auto to = map.end();"},
    {"node", "auto node = map.extract($key);"},
    {"chosen", "auto chosen = [](const auto&) { return true; };"},
    {"slot", "std::size_t slot = 0;"},
    {"count", "std::size_t count = 50;"},
    {"other", "auto& other = map;"},
    {"hash", "auto hash = map.hash_function();"},
    {"equal", "auto equal = map.key_eq();"},
    {"allocator", "auto allocator = map.get_allocator();"}};

// The name by which the user knows the member, as in `does-not-compile=NAME`.
std::string member_name(const Overload& call) {
  const std::string_view text = call.expression;
  if (text.starts_with("new ")) return "constructor";
  if (text.starts_with("it++")) return "operator++";
  if (text.starts_with("it.")) return "operator->";
  if (text.starts_with("std::ranges::swap")) return "swap";
  if (text.starts_with("map")) return source::member_in(text);
  return std::string(text.substr(0, text.find('(')));
}

// A statement that makes the call, with the placeholders of subject/source.h.
std::string statement_for(const Overload& call, bool is_set) {
  std::string declarations;
  // Only the arguments: a member may have the name of a parameter, as map.count has.
  const std::string_view arguments =
      call.expression.substr(call.expression.starts_with("map.") ? call.expression.find('(') : 0);
  for (const auto& [name, declaration] : sample_arguments) {
    if (mentions(arguments, name)) declarations.append(declaration).append(" ");
  }
  std::string statement =
      (call.expression.starts_with("new ") ? "delete " : "") + std::string(call.expression) + ';';
  if (call.id.ends_with("_const") && !mentions(statement, "as_const")) {
    std::string& through_const = mentions(arguments, "it") ? declarations : statement;
    through_const = replaced(through_const, "map", "std::as_const(map)");
  }
  if (!declarations.empty()) statement = "{ " + declarations + statement + " }";
  return replaced(replaced(statement, "map", "$table"), "$entry", is_set ? "$key" : "$key, $value");
}

constexpr std::string_view call_prefix = "detail::member::";
constexpr std::string_view table_file = "map/overloads.inc:";

bool has_text(std::string_view line, std::string_view part) { return line.find(part) != line.npos; }

// The name that follows the first `marker`, or none.
std::string_view name_after(std::string_view line, std::string_view marker) {
  if (!has_text(line, marker)) return {};
  line.remove_prefix(line.find(marker) + marker.size());
  return {line.begin(), std::find_if_not(line.begin(), line.end(), is_name_letter)};
}

struct Diagnostic {
  std::string error;                   // empty for a warning
  std::vector<std::string> backtrace;  // of instantiations, from the innermost
};

// GCC prints a backtrace before its error, and Clang as notes after it.
std::vector<Diagnostic> diagnostics_in(const std::string& output) {
  std::vector<Diagnostic> diagnostics(1);
  std::vector<std::string> before;
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (has_text(line, "warning: ") || has_text(line, "[-Werror")) {
      diagnostics.emplace_back();
    } else if (has_text(line, "error: ")) {
      diagnostics.push_back({line, std::exchange(before, {})});
    } else if (has_text(line, "note: in ") || has_text(line, "note: while ")) {
      diagnostics.back().backtrace.push_back(line);
    } else if (has_text(line, "In instantiation of")) {
      before = {line};
    } else if (has_text(line, "  required ") && !before.empty()) {
      before.push_back(line);
    }
  }
  return diagnostics;
}

// Whether a line of a backtrace names a function template, and not just a member of a class
// template. GCC lists a function's own parameters first: "X<K>::f(P&&) [with P = int; K = int]".
bool names_function_template(std::string_view frame) {
  if (has_text(frame, "note: ")) return has_text(frame, "function template specialization");
  const std::string first(name_after(frame, "[with "));
  if (first.empty()) return false;
  const std::string_view signature = frame.substr(0, frame.find("[with "));
  for (std::size_t at = 0; (at = signature.find('<' + first, at)) != signature.npos; ++at) {
    const std::string_view rest = signature.substr(at);
    if (name_after(rest, "<") == first && rest.substr(rest.find('>') + 1).starts_with("::"))
      return false;
  }
  return true;
}

// A call of overloads.inc that did not compile.
struct FailedCall {
  const Overload* call;
  std::string error;
  bool reached_template;
};

std::optional<FailedCall> failed_call_in(const Diagnostic& diagnostic) {
  const std::vector<std::string>& frames = diagnostic.backtrace;
  const auto first_with = [&](std::string_view part) {
    return std::find_if(frames.begin(), frames.end(),
                        [part](const std::string& frame) { return has_text(frame, part); });
  };
  const auto ours = first_with(call_prefix);
  const bool is_plain = first_with("Types<tablefuzz::Elements::plain") != frames.end() ||
                        first_with("OwnTypes<") != frames.end();
  // If our call is the innermost frame, the error is in our expression, and not in the map.
  if (diagnostic.error.empty() || !is_plain || ours == frames.end() || ours == frames.begin())
    return std::nullopt;

  const std::string_view id = name_after(*ours, call_prefix);
  const Overload* call = std::find_if(std::begin(overloads), std::end(overloads),
                                      [id](const Overload& each) { return each.id == id; });
  if (call == std::end(overloads) || call->on_error == OnError::ignored) return std::nullopt;

  // Clang places a frame where its function is called, and GCC where that calls the next.
  const bool is_clang = has_text(*ours, "note: ");
  const auto callee = is_clang ? first_with(table_file) : ours - 1;
  if (callee >= ours) return std::nullopt;
  const bool is_implicit =
      is_clang ? has_text(*callee, "in implicit") || has_text(*callee, "in defaulted")
               : !has_text(*ours, table_file);
  // A class that holds a std::vector<std::unique_ptr<T>> seems to have a copy constructor.
  if (is_implicit && (has_text(diagnostic.error, "/c++/") || has_text(diagnostic.error, "deleted")))
    return std::nullopt;
  return FailedCall{call, diagnostic.error, !is_implicit && names_function_template(*callee)};
}

}  // namespace

std::vector<UncompiledMember> uncompiled_members(const MapInstantiation& map) {
  std::vector<FailedCall> failures;
  for (const Diagnostic& diagnostic : diagnostics_in(map.compile_errors)) {
    if (const auto failure = failed_call_in(diagnostic)) failures.push_back(*failure);
  }
  std::set<std::string> takes_other_arguments;
  if (map.verbs.has(Verb::insert_two)) takes_other_arguments.insert("insert");
  for (const FailedCall& failure : failures) {
    if (failure.reached_template && failure.call->on_error == OnError::unless_template)
      takes_other_arguments.insert(member_name(*failure.call));
  }

  std::vector<UncompiledMember> members;
  std::set<std::string> listed;
  for (const auto& [call, error, reached_template] : failures) {
    const std::string name = member_name(*call);
    const bool is_broken =
        !reached_template || call->on_error == OnError::reported ||
        (call->on_error == OnError::unless_generic && !takes_other_arguments.contains(name));
    if (is_broken && listed.insert(name).second)
      members.push_back({name, error, statement_for(*call, map.is_set)});
  }
  // Compilers meet them in different orders.
  std::sort(members.begin(), members.end(),
            [](const auto& left, const auto& right) { return left.name < right.name; });
  return members;
}

}  // namespace tablefuzz::detail
