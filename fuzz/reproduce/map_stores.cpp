// A map reproducer's methods for every way to store an entry.
#include <fmt/format.h>

#include "map_writer.h"

namespace tablefuzz::reproducer {
namespace {

constexpr std::string_view subscripting = R"(
void $name(Int key, Int value) {                      @sets
void $name(Int key) {                                 @!sets
  Key key_element(key);                               @owning
  `$map[$passed]` = $new_value;                       @sets
  const Int value = `$map[$passed]`$number;           @!sets
  MUST(key_element.number() == key);                  @arguments !moved
  model[key] = value;                                 @sets
  MUST(value == model[key]);                          @!sets
}
)";

constexpr std::string_view inserting = R"(
void $name($parameters) {
  $item item{$new_key, $new_value};                   @whole
  Key key_element(key);                               @!whole owning
  Value value_element(value);                         @!whole owning !set
  Iterator hint = ($chooser & 1) != 0 ? $map.find($new_key) : $map.begin();  @hinted finds_iterators
  Iterator hint = $map.begin();                       @hinted !finds_iterators
  auto&& result = `$map.$member($passed)`;            @says
  `$map.$member($passed)`;                            @!says
  [[maybe_unused]] const auto [entry, is_new] = model.emplace($numbers);
  entry->second = value;                              @overwrites
  // It may overwrite always or never. If it did, the old value is put back.    @two
  bool overwrote = false;                                                       @two
  if (auto it = $map.find($new_key); !is_new) overwrote = $found_value;         @two
  if (!is_new && entry->second != value) {                                      @two
    static const bool overwrites = overwrote;                                   @two
    MUST(overwrote == overwrites);                                              @two
  }                                                                             @two
  if (overwrote) {                                                              @two
    $map.insert($key_of(entry->first), $value_of(entry->second));               @two
    return;                                                                     @two
  }                                                                             @two
  MUST($flag == is_new);                              @flags
  auto& it = $position;                               @positions
  MUST($is_entry);                                    @positions !shows
  MUST($is_entry && $shows);                          @positions shows
  MUST($intact);                                      @arguments !moved !two
  if (!is_new) MUST($intact);                         @arguments moved keeps
}
)";

constexpr std::string_view setting_in_two = R"(
void $name(Int key, Int value) {
  const auto entry = model.find(key);
  $insert(key, value);
  if (entry == model.end()) return;
  auto it = $map.find($new_key);                      @in_place
  if ($is_entry) $it_assignable = $new_value;         @in_place
  entry->second = value;                              @in_place
  key = entry->first;                                 @!in_place
  erase(key);                                         @!in_place
  $plain_insert(key, value);                             @!in_place
}
)";

constexpr std::string_view inserting_if_absent = R"(
void $name(Int key, Int value) {
  if (!model.contains(key)) $set(key, value);
}
)";

constexpr std::string_view inserting_zero = R"(
void $name(Int key) { $insert(key, 0); }
)";

constexpr std::string_view inserting_list = R"(
void $name($parameters) {
  std::initializer_list<$item> items{$key_of(key), $key_of(key ^ 1)};  @lists set
  std::initializer_list<$item> items{$item{$new_key, $new_value}, $item{$key_of(key ^ 1), $new_value}};  @lists !set
  `$map.insert(items)`;             @lists
  model.emplace($numbers);          @lists
  model.emplace(key ^ 1$more);      @lists
  $insert($numbers);                @!lists
  $insert(key ^ 1$more);            @!lists
}
)";

}  // namespace

const detail::Insertion* MapWriter::choose_insertion(Verb verb, Style& style,
                                                     Vocabulary& local) const {
  if (verb == Verb::insert && dialect_.insert_two.exists) {
    style = 0;
    local.words["member"] = "insert";
    local.words["passed"] = local.fill("$key_of(key), $value_of(value)");
    local.flags["whole"] = false;
    return &dialect_.insert_two;
  }
  const detail::Inserter& inserter = verb == Verb::insert        ? dialect_.insert
                                     : verb == Verb::emplace     ? dialect_.emplace
                                     : verb == Verb::try_emplace ? dialect_.try_emplace
                                                                 : dialect_.insert_or_assign;
  const bool moved =
      inserter.moved.exists && (!inserter.copied.exists || (style & style::moved) != 0);
  const detail::Insertion& with_hint = moved ? inserter.hinted_moved : inserter.hinted;
  const bool hinted = with_hint.exists && (style & style::hinted) != 0;
  style = (moved ? style::moved : 0) | (hinted ? style::hinted : 0);

  local.flags["whole"] = verb == Verb::insert && !has("set");
  std::vector<std::string> arguments{local.has("whole") ? "item" : local.words["key"]};
  if (!local.has("whole") && !has("set")) arguments.push_back(local.words["value"]);
  for (std::string& argument : arguments) {
    if (moved) argument = fmt::format("std::move({})", argument);
  }
  if (hinted) arguments.insert(arguments.begin(), "std::move(hint)");
  local.words["passed"] = fmt::format("{}", fmt::join(arguments, ", "));
  local.words["member"] =
      verb == Verb::emplace && hinted ? "emplace_hint" : method_name(verb, 0, false);
  return hinted ? &with_hint : moved ? &inserter.moved : &inserter.copied;
}

std::string MapWriter::insertion(Verb verb, Style style, bool fallible) {
  Vocabulary chosen = vocabulary_;
  const detail::Insertion& overload = *choose_insertion(verb, style, chosen);
  Vocabulary local = reading(overload.reading, style, fallible);
  auto& words = local.words;
  words.insert(chosen.words.begin(), chosen.words.end());
  const bool two = &overload == &dialect_.insert_two;
  local.flags.insert({{"whole", chosen.has("whole")},
                      {"two", two},
                      {"overwrites", verb == Verb::insert_or_assign},
                      {"keeps", verb == Verb::try_emplace},
                      {"flags", overload.flag != nullptr},
                      {"positions", overload.position != nullptr},
                      {"says", overload.flag != nullptr || overload.position != nullptr}});
  if (two) {
    local.flags["owning"] = false;  // so that it declares no elements: it passes temporaries
    words["found_value"] =
        reading(dialect_.found, 0, false).fill("$is_entry && $it_value == value");
  }
  if (local.has("flags")) words["flag"] = overload.flag;
  if (local.has("positions")) words["position"] = overload.position;
  words["chooser"] = has("set") ? "key" : "value";
  if (local.has("whole")) {
    const std::string of_pointer =
        reading(dialect_.item_reading, 0, false).fill("$it_key == key && $it_value == value");
    words["intact"] = replaced(replaced(of_pointer, "it->", "item."), "(*it)", "item");
  } else {
    words["intact"] = local.fill(has("set") ? "$key$number == key"
                                            : "$key$number == key && $value$number == value");
  }
  return define(method_name(verb, style, fallible), inserting, local);
}

// A verb that this flavour lacks comes to the same end through one that it has.
std::string MapWriter::store(Verb verb, Style style, bool fallible) {
  const VerbSet verbs = flavour_.verbs;
  const bool assigns = verb == Verb::set || verb == Verb::insert_or_assign;
  if (verb != Verb::set && verb != Verb::index && verb != Verb::insert_list && verbs.has(verb)) {
    return insertion(verb, style, fallible);
  }
  if ((assigns || verb == Verb::index) && verbs.has(Verb::index)) {
    style = served(Verb::index, style);
    Vocabulary local = vocabulary_for(style, fallible);
    local.flags["sets"] = assigns;
    local.words["passed"] = local.fill(local.has("moved") ? "std::move($key)" : "$key");
    return define(method_name(assigns ? Verb::set : verb, style, fallible), subscripting, local);
  }
  if (assigns && verbs.has(Verb::insert_or_assign)) {
    return insertion(Verb::insert_or_assign, style, fallible);
  }

  Vocabulary local = reading(dialect_.found, style, fallible);
  const std::string name = method_name(verb, style, fallible);
  const bool builds_on_insert =
      (assigns && !has("set")) || verb == Verb::index || verb == Verb::insert_list;
  if (builds_on_insert) {
    local.flags["lists"] = verb == Verb::insert_list && verbs.has(verb);
    local.words["more"] = has("set") ? "" : ", value";
    if (!local.has("lists")) local.words["insert"] = store(Verb::insert, style, fallible);
    if (!assigns) return define(name, verb == Verb::index ? inserting_zero : inserting_list, local);
    local.flags["in_place"] = dialect_.found.assignable != nullptr &&
                              (has("finds_iterators") || dialect_.found.is_pointer);
    if (!local.has("in_place")) {
      removal(Verb::erase, 0, false);
      local.words["plain_insert"] = store(Verb::insert, 0, false);
    }
    return define(name, setting_in_two, local);
  }
  for (const Verb other : {Verb::insert, Verb::emplace, Verb::try_emplace}) {
    if (verbs.has(other)) return insertion(other, style, fallible);
  }
  local.words["set"] = store(Verb::set, style, fallible);
  return define(name, inserting_if_absent, local);
}

}  // namespace tablefuzz::reproducer
