#include "tablefuzz/script/verb.h"

#include <algorithm>

namespace tablefuzz {
namespace {

constexpr const auto& verbs = detail::verb_table::rows;

constexpr bool rows_follow_the_enum() {
  for (std::size_t row = 0; row < verbs.size(); ++row) {
    if (static_cast<std::size_t>(verbs[row].verb) != row) return false;
  }
  return true;
}
static_assert(rows_follow_the_enum());

}  // namespace

std::string_view name_of(Change change) {
  switch (change) {
    case Change::none: break;
    case Change::insert: return "insert";
    case Change::overwrite: return "overwrite";
    case Change::erase: return "erase";
    case Change::erase_range: return "erase-range";
    case Change::clear: return "clear";
    case Change::resize: return "resize";
    case Change::collect: return "collect";
    case Change::copy: return "copy";
    case Change::move: return "move";
    case Change::swap: return "swap";
    case Change::merge: return "merge";
    case Change::load: return "load";
    case Change::sort: return "sort";
    case Change::own: return "call";
  }
  return "none";
}

std::optional<Verb> find_verb(std::string_view name) {
  const auto* row = std::find_if(verbs.begin(), verbs.end(),
                                 [name](const VerbInfo& verb) { return verb.name == name; });
  return row == verbs.end() ? std::nullopt : std::optional(row->verb);
}

}  // namespace tablefuzz
