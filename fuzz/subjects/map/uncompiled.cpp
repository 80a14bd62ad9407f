#include "tablefuzz/subjects/map/uncompiled.h"

#include <algorithm>
#include <cctype>
#include <optional>
#include <set>
#include <sstream>
#include <utility>

namespace tablefuzz::detail {
namespace {

// What it means if a call of members.h reaches a function template, and that does not compile. A
// template such as insert(P&&) seems to take every argument that we offer.
enum class IfTemplate : std::uint8_t {
  broken,      // it is the standard's first form of that name
  wrong_call,  // the template is likely to be meant for other arguments
  range,       // broken, unless a template of that name is seen to take other arguments
};

struct MemberCall {
  std::string_view ids;  // in members.h, separated by spaces
  std::string_view name;
  IfTemplate if_template;
  std::string_view statement;  // $entry stands for what the map holds: a key, or a key and a value
};

// Some calls are missing on purpose: the user's hooks, which are no members, and --it, which is
// tried on forward iterators too.
// clang-format off
constexpr MemberCall member_calls[] = {
    {"find_const", "find", IfTemplate::broken, "std::as_const($table).find($key);"},
    {"at", "at", IfTemplate::broken, "$table.at($key);"},
    {"at_const", "at", IfTemplate::broken, "std::as_const($table).at($key);"},
    {"count", "count", IfTemplate::broken, "$table.count($key);"},
    {"contains", "contains", IfTemplate::broken, "$table.contains($key);"},
    {"equal_range", "equal_range", IfTemplate::broken, "$table.equal_range($key);"},
    {"equal_range_const", "equal_range", IfTemplate::broken, "std::as_const($table).equal_range($key);"},
    {"lower_bound locate_bound", "lower_bound", IfTemplate::broken, "$table.lower_bound($key);"},
    {"lower_bound_const", "lower_bound", IfTemplate::broken, "std::as_const($table).lower_bound($key);"},
    {"upper_bound", "upper_bound", IfTemplate::broken, "$table.upper_bound($key);"},
    {"upper_bound_const", "upper_bound", IfTemplate::broken, "std::as_const($table).upper_bound($key);"},
    {"bucket", "bucket", IfTemplate::broken, "$table.bucket($key);"},
    {"bucket_begin", "begin", IfTemplate::wrong_call, "$table.begin(0);"},
    {"bucket_end", "end", IfTemplate::wrong_call, "$table.end(0);"},
    {"bucket_size", "bucket_size", IfTemplate::broken, "$table.bucket_size(0);"},

    {"index assign", "operator[]", IfTemplate::broken, "{ const auto key = $key; $table[key]; }"},
    {"index_moved assign_moved", "operator[]", IfTemplate::broken, "$table[$key];"},
    {"insert insert_const", "insert", IfTemplate::wrong_call, "{ const $entry_type entry{$entry}; $table.insert(entry); }"},
    {"insert_moved", "insert", IfTemplate::wrong_call, "$table.insert($entry_type{$entry});"},
    {"insert_hinted insert_hinted_const", "insert", IfTemplate::wrong_call, "{ const $entry_type entry{$entry}; $table.insert($table.end(), entry); }"},
    {"insert_hinted_moved", "insert", IfTemplate::wrong_call, "$table.insert($table.end(), $entry_type{$entry});"},
    {"insert_two", "insert", IfTemplate::wrong_call, "$table.insert($key, $value);"},
    {"insert_list", "insert", IfTemplate::wrong_call, "$table.insert({$entry_type{$entry}});"},
    {"insert_range", "insert", IfTemplate::range, "$table.insert($table.end(), $table.end());"},
    {"insert_node", "insert", IfTemplate::wrong_call, "$table.insert($table.extract($key));"},
    {"insert_node_hinted", "insert", IfTemplate::wrong_call, "$table.insert($table.end(), $table.extract($key));"},
    {"emplace emplace_moved emplace_key emplace_key_moved", "emplace", IfTemplate::broken, "$table.emplace($entry);"},
    {"emplace_hinted emplace_hinted_moved emplace_key_hinted emplace_key_hinted_moved", "emplace_hint", IfTemplate::broken, "$table.emplace_hint($table.end(), $entry);"},
    {"try_emplace", "try_emplace", IfTemplate::broken, "{ const auto key = $key; $table.try_emplace(key, $value); }"},
    {"try_emplace_moved", "try_emplace", IfTemplate::broken, "$table.try_emplace($key, $value);"},
    {"try_emplace_hinted try_emplace_hinted_moved", "try_emplace", IfTemplate::wrong_call, "$table.try_emplace($table.end(), $key, $value);"},
    {"insert_or_assign", "insert_or_assign", IfTemplate::broken, "{ const auto key = $key; $table.insert_or_assign(key, $value); }"},
    {"insert_or_assign_moved", "insert_or_assign", IfTemplate::broken, "$table.insert_or_assign($key, $value);"},
    {"insert_or_assign_hinted insert_or_assign_hinted_moved", "insert_or_assign", IfTemplate::wrong_call, "$table.insert_or_assign($table.end(), $key, $value);"},

    {"erase", "erase", IfTemplate::broken, "$table.erase($key);"},
    {"remove", "remove", IfTemplate::wrong_call, "$table.remove($key);"},
    {"erase_at", "erase", IfTemplate::wrong_call, "$table.erase($table.begin());"},
    {"erase_at_const", "erase", IfTemplate::wrong_call, "$table.erase(std::as_const($table).begin());"},
    {"erase_range", "erase", IfTemplate::wrong_call, "$table.erase($table.begin(), $table.end());"},
    {"erase_if_free", "erase_if", IfTemplate::broken, "erase_if($table, [](const auto&) { return true; });"},
    {"erase_if_member", "erase_if", IfTemplate::wrong_call, "$table.erase_if([](const auto&) { return true; });"},
    {"extract", "extract", IfTemplate::broken, "$table.extract($key);"},
    {"extract_at", "extract", IfTemplate::wrong_call, "$table.extract($table.begin());"},

    {"begin_const", "begin", IfTemplate::broken, "std::as_const($table).begin();"},
    {"cbegin", "cbegin", IfTemplate::broken, "$table.cbegin();"},
    {"cend", "cend", IfTemplate::broken, "$table.cend();"},
    {"rbegin", "rbegin", IfTemplate::broken, "$table.rbegin();"},
    {"rend", "rend", IfTemplate::broken, "$table.rend();"},
    {"postfix", "operator++", IfTemplate::broken, "{ auto it = $table.begin(); it++; }"},
    {"arrow", "operator->", IfTemplate::broken, "$table.begin().operator->();"},

    {"size", "size", IfTemplate::broken, "$table.size();"},
    {"max_size", "max_size", IfTemplate::broken, "$table.max_size();"},
    {"empty", "empty", IfTemplate::broken, "$table.empty();"},
    {"bucket_count", "bucket_count", IfTemplate::broken, "$table.bucket_count();"},
    {"load_factor", "load_factor", IfTemplate::broken, "$table.load_factor();"},
    {"max_load_factor", "max_load_factor", IfTemplate::broken, "$table.max_load_factor();"},
    {"set_max_load_factor", "max_load_factor", IfTemplate::broken, "$table.max_load_factor(0.5F);"},
    {"hash_function", "hash_function", IfTemplate::broken, "$table.hash_function();"},
    {"key_eq", "key_eq", IfTemplate::broken, "$table.key_eq();"},
    {"key_comp", "key_comp", IfTemplate::broken, "$table.key_comp();"},
    {"get_allocator", "get_allocator", IfTemplate::broken, "$table.get_allocator();"},

    {"clear", "clear", IfTemplate::broken, "$table.clear();"},
    {"reserve", "reserve", IfTemplate::broken, "$table.reserve(8);"},
    {"rehash", "rehash", IfTemplate::broken, "$table.rehash(8);"},
    {"shrink_to_fit", "shrink_to_fit", IfTemplate::broken, "$table.shrink_to_fit();"},
    {"set_empty_key", "set_empty_key", IfTemplate::broken, "$table.set_empty_key($key);"},
    {"set_deleted_key", "set_deleted_key", IfTemplate::broken, "$table.set_deleted_key($key);"},

    {"copy", "operator=", IfTemplate::wrong_call, "$table = std::as_const($table);"},
    {"move", "operator=", IfTemplate::wrong_call, "$table = std::move($table);"},
    {"list_assign", "operator=", IfTemplate::wrong_call, "$table = {$entry_type{$entry}};"},
    {"swap", "swap", IfTemplate::broken, "$table.swap($table);"},
    {"merge", "merge", IfTemplate::broken, "$table.merge($table);"},
    {"merge_moved", "merge", IfTemplate::wrong_call, "$table.merge(std::move($table));"},
    {"equal", "operator==", IfTemplate::broken, "(void)($table == $table);"},
    {"unequal", "operator!=", IfTemplate::broken, "(void)($table != $table);"},

    {"copy_new", "constructor", IfTemplate::wrong_call, "decltype($table)(std::as_const($table));"},
    {"copy_new_allocator", "constructor", IfTemplate::wrong_call, "decltype($table)(std::as_const($table), $table.get_allocator());"},
    {"move_new", "constructor", IfTemplate::wrong_call, "decltype($table)(std::move($table));"},
    {"move_new_allocator", "constructor", IfTemplate::wrong_call, "decltype($table)(std::move($table), $table.get_allocator());"},
    {"range_new", "constructor", IfTemplate::range, "decltype($table)($table.begin(), $table.end());"},
    {"range_new_functors", "constructor", IfTemplate::range, "decltype($table)($table.begin(), $table.end(), 8, $table.hash_function(), $table.key_eq(), $table.get_allocator());"},
    {"buckets_new", "constructor", IfTemplate::wrong_call, "decltype($table)(8);"},
    {"list_new", "constructor", IfTemplate::wrong_call, "decltype($table)({$entry_type{$entry}});"},
};
// clang-format on

constexpr std::string_view call_prefix = "detail::member::";

bool says(std::string_view line, std::string_view part) { return line.find(part) != line.npos; }

// The name that follows the first `marker`, or none.
std::string_view name_after(std::string_view line, std::string_view marker) {
  if (!says(line, marker)) return {};
  line.remove_prefix(line.find(marker) + marker.size());
  const auto ends = [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; };
  return {line.begin(), std::find_if(line.begin(), line.end(), ends)};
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
    if (says(line, "warning: ") || says(line, "[-Werror")) {
      diagnostics.emplace_back();
    } else if (says(line, "error: ")) {
      diagnostics.push_back({line, std::exchange(before, {})});
    } else if (says(line, "note: in ") || says(line, "note: while ")) {
      diagnostics.back().backtrace.push_back(line);
    } else if (says(line, "In instantiation of")) {
      before = {line};
    } else if (says(line, "  required ") && !before.empty()) {
      before.push_back(line);
    }
  }
  return diagnostics;
}

// Whether a line of a backtrace names a function template, and not just a member of a class
// template. GCC lists a function's own parameters first: "X<K>::f(P&&) [with P = int; K = int]".
bool names_function_template(std::string_view frame) {
  if (says(frame, "note: ")) return says(frame, "function template specialization");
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

// A call of members.h that did not compile.
struct FailedCall {
  const MemberCall* call;
  std::string error;
  bool reached_template;
};

std::optional<FailedCall> failed_call_in(const Diagnostic& diagnostic) {
  const std::vector<std::string>& frames = diagnostic.backtrace;
  const auto first_with = [&](std::string_view part) {
    return std::find_if(frames.begin(), frames.end(),
                        [part](const std::string& frame) { return says(frame, part); });
  };
  const auto ours = first_with(call_prefix);
  const bool is_plain = first_with("Types<tablefuzz::Elements::plain") != frames.end() ||
                        first_with("OwnTypes<") != frames.end();
  // With no frame inside ours, the error is in our own expression.
  if (diagnostic.error.empty() || !is_plain || ours == frames.end() || ours == frames.begin())
    return std::nullopt;

  const std::string id = ' ' + std::string(name_after(*ours, call_prefix)) + ' ';
  const MemberCall* call = std::find_if(
      std::begin(member_calls), std::end(member_calls),
      [&](const MemberCall& each) { return says(' ' + std::string(each.ids) + ' ', id); });
  if (call == std::end(member_calls)) return std::nullopt;

  // Clang places a frame where its function is called, and GCC where that calls the next.
  const bool is_clang = says(*ours, "note: ");
  const auto callee = is_clang ? first_with("map/members.h:") : ours - 1;
  if (callee >= ours) return std::nullopt;
  const bool is_implicit = is_clang ? says(*callee, "in implicit") || says(*callee, "in defaulted")
                                    : !says(*ours, "map/members.h:");
  // A class that holds a std::vector<std::unique_ptr<T>> seems to have a copy constructor.
  if (is_implicit && (says(diagnostic.error, "/c++/") || says(diagnostic.error, "deleted")))
    return std::nullopt;
  return FailedCall{call, diagnostic.error, !is_implicit && names_function_template(*callee)};
}

std::string statement_for(const MemberCall& call, bool is_set) {
  std::string text(call.statement);
  const auto replace = [&text](std::string_view word, std::string_view meaning) {
    for (std::size_t at = 0; (at = text.find(word, at)) != text.npos;)
      text.replace(at, word.size(), meaning);
  };
  replace("$entry_type", "decltype($table)::value_type");
  replace("$entry", is_set ? "$key" : "$key, $value");
  return text;
}

}  // namespace

std::vector<UncompiledMember> uncompiled_members(const MapInstantiation& map) {
  std::vector<FailedCall> failures;
  for (const Diagnostic& diagnostic : diagnostics_in(map.compile_errors)) {
    if (const auto failure = failed_call_in(diagnostic)) failures.push_back(*failure);
  }
  std::set<std::string_view> takes_other_arguments;
  if (map.verbs.has(Verb::insert_two)) takes_other_arguments.insert("insert");
  for (const FailedCall& failure : failures) {
    if (failure.reached_template && failure.call->if_template == IfTemplate::wrong_call)
      takes_other_arguments.insert(failure.call->name);
  }

  std::vector<UncompiledMember> members;
  std::set<std::string_view> listed;
  for (const auto& [call, error, reached_template] : failures) {
    const bool is_broken =
        !reached_template || call->if_template == IfTemplate::broken ||
        (call->if_template == IfTemplate::range && !takes_other_arguments.contains(call->name));
    if (is_broken && listed.insert(call->name).second)
      members.push_back({std::string(call->name), error, statement_for(*call, map.is_set)});
  }
  // Compilers meet them in different orders.
  std::sort(members.begin(), members.end(),
            [](const auto& left, const auto& right) { return left.name < right.name; });
  return members;
}

}  // namespace tablefuzz::detail
