#include "tablefuzz/build/members.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <span>
#include <sstream>

#include "tablefuzz/build/text_files.h"
#include "tablefuzz/subject/source.h"

namespace tablefuzz::cli {
namespace {

constexpr std::string_view adapter_functions[] = {
#define TABLEFUZZ_MEMBER(name, usage, kind) #name,
#include "tablefuzz/subjects/adapter/members.inc"
#undef TABLEFUZZ_MEMBER
};
constexpr std::string_view adapter_constants[] = {
#define TABLEFUZZ_MEMBER(name, usage, kind) TABLEFUZZ_QUOTED(concurrent_##name),
#include "tablefuzz/subjects/adapter/members.inc"
#undef TABLEFUZZ_MEMBER
    "concurrent_operations", "writers"};

// What tables commonly call a member, as bare_letters gives it. Each word has a space on both
// sides.
constexpr std::pair<std::string_view, std::string_view> other_words[] = {
    {"get", " find lookup at fetch search getvalue "},
    {"set", " put store assign insertorassign upsert setvalue "},
    {"insert", " add emplace tryemplace putifabsent "},
    {"erase", " remove delete del rm unset drop erasekey removekey deletekey "},
    {"for_each", " each walk iterate iter visit traverse forall visitall foreachentry "},
    {"erase_if", " removeif deleteif "},
    {"size", " count length len getsize "},
    {"clear", " reset removeall eraseall "},
    {"copy_from", " copy "},
    {"save", " serialize serialise "},
    {"load", " deserialize deserialise "}};

// In lower case, and without underscores.
std::string bare_letters(std::string_view name) {
  std::string letters;
  for (const unsigned char letter : name) {
    if (letter != '_') letters += static_cast<char>(std::tolower(letter));
  }
  return letters;
}

// Whether they differ by one letter that is added, dropped or changed, or by two that are swapped.
bool differ_by_one_slip(std::string_view left, std::string_view right) {
  while (!left.empty() && right.starts_with(left.front()))
    left.remove_prefix(1), right.remove_prefix(1);
  while (!left.empty() && right.ends_with(left.back()))
    left.remove_suffix(1), right.remove_suffix(1);
  if (left.size() <= 1 && right.size() <= 1) return true;
  return left.size() == 2 && std::equal(left.begin(), left.end(), right.rbegin(), right.rend());
}

bool looks_like(std::string_view name, std::string_view member) {
  const std::string given = bare_letters(name);
  const std::string wanted = bare_letters(member);
  // A digit is no slip: set, set_2 and set_5 are different members.
  const bool is_numbered = (given + wanted).find_first_of("0123456789") != std::string::npos;
  if (given == wanted || (!is_numbered && differ_by_one_slip(given, wanted))) return true;
  return std::any_of(std::begin(other_words), std::end(other_words), [&](const auto& row) {
    return row.first == member && holds(row.second, ' ' + given + ' ');
  });
}

void add_warnings(const std::vector<std::string>& names, std::span<const std::string_view> known,
                  std::vector<std::string>& warnings) {
  for (const std::string& name : names) {
    if (std::count(known.begin(), known.end(), name) != 0) continue;
    const auto meant = std::find_if(known.begin(), known.end(), [&](std::string_view member) {
      return std::count(names.begin(), names.end(), member) == 0 && looks_like(name, member);
    });
    if (meant == known.end()) continue;
    warnings.push_back(fmt::format(
        "tablefuzz does not use Adapter::{}, and the Adapter has no {}: was that meant?", name,
        *meant));
  }
}

}  // namespace

PublicMembers offered_members(const std::string& completions) {
  // As in "COMPLETION: find (InBase) : [#iterator#]find(<#const Key &key#>)".
  std::set<std::string> functions;
  std::set<std::string> constants;
  std::istringstream lines(completions);
  for (std::string word, name, rest; lines >> word >> name && std::getline(lines, rest);) {
    if (name.starts_with('~') || holds(rest, "Inaccessible") || holds(rest, "Hidden")) continue;
    if (holds(rest, ']' + name + '(')) functions.insert(name);
    if (holds(rest, "[#const ") && rest.ends_with(']' + name)) constants.insert(name);
  }
  return {{functions.begin(), functions.end()}, {constants.begin(), constants.end()}};
}

std::vector<std::string> misspelt_members(const PublicMembers& members) {
  std::vector<std::string> warnings;
  add_warnings(members.functions, adapter_functions, warnings);
  add_warnings(members.constants, adapter_constants, warnings);
  return warnings;
}

}  // namespace tablefuzz::cli
