// A map reproducer's methods for finding and erasing entries.
#include <fmt/format.h>

#include "map_writer.h"

namespace tablefuzz::reproducer {
namespace {

constexpr std::string_view getting = R"(
void $name(Int key) {
  const Key key_element(key);  @owning !transparent
  auto it = `$view.$member($sought)`;
  const auto entry = model.find(key);
  MUST(($is_entry) == (entry != model.end()));
  if (entry != model.end()) MUST($shows);  @shows
}
)";

constexpr std::string_view counting = R"(
void $name(Int key) {
  const Key key_element(key);  @owning !transparent
  MUST(std::size_t(`$view.$member($sought)`) == model.count(key));
}
)";

constexpr std::string_view getting_at = R"(
void $name(Int key) {
  const Key key_element(key);  @owning
  try {
    const Int value = `$view.at($key)`$number;
    MUST(model.contains(key) && value == model[key]);
  } catch (const std::out_of_range&) {
    MUST(!model.contains(key));
  }
}
)";

constexpr std::string_view spanning = R"(
void $name(Int key) {
  const Key key_element(key);  @owning !transparent
  auto [it, last] = `$view.equal_range($sought)`;
  if (const auto entry = model.find(key); entry != model.end()) {
    MUST(it != last && $is_entry && $shows);
    ++it;
  }
  MUST(!(it != last));
}
)";

constexpr std::string_view erasing = R"(
void $name(Int key) {
  const Key key_element(key);                                @owning !transparent
  auto it = $map.find($key);                                 @aliased
  const auto erased = `$map.erase($sought)`;                 @erases_keys erase_counts
  MUST(std::size_t(erased) == model.erase(key));             @erases_keys erase_counts
  `$map.erase($sought)`;                                     @erases_keys !erase_counts
  model.erase(key);                                          @erases_keys !erase_counts
  decltype($map.begin()) it = `$map.find($key)`;             @!erases_keys
  MUST(($is_entry) == (model.erase(key) == 1));              @!erases_keys
  if ($is_entry) $map.erase(it);                             @!erases_keys
}
)";

constexpr std::string_view listing_followers = R"(
// Entries may move in an erasure, but the iterator that it returns must lead to the same ones.
std::set<Int> $name(Iterator it) {
  std::set<Int> keys;
  for (; it != $map.end(); ++it) MUST(keys.insert($it_key).second);
  return keys;
}
)";

constexpr std::string_view erasing_at = R"(
void $name(Int key) {
  Iterator it = $map.find($new_key);
  const auto entry = model.find(key);
  MUST(($is_entry) == (entry != model.end()));
  if (entry == model.end()) return;
  MUST($shows);
  model.erase(entry);
  decltype(std::as_const($map).begin()) position = it;       @const
  Iterator next = it;                                        @follows_on
  ++next;                                                    @follows_on
  const std::set<Int> followers = keys_from(next);           @follows_on
  MUST(keys_from($map.erase($position)) == followers);       @follows_on
  $map.erase($position);                                     @!follows_on
}
)";

constexpr std::string_view erasing_range = R"(
void $name(Int key, Int count) {
  Iterator found = $map.find($new_key);
  Iterator first = found != $map.end() ? found : $map.begin();
  Iterator it = first;
  for (; count > 0 && it != $map.end(); --count, ++it) MUST(model.erase($it_key) == 1);
  const std::set<Int> followers = keys_from(it);             @follows_on
  MUST(keys_from($map.erase(first, it)) == followers);       @follows_on
  $map.erase(first, it);                                     @!follows_on
}
)";

constexpr std::string_view extracting = R"(
void $name(Int key) {
  const Key key_element(key);                                @owning
  const auto entry = model.find(key);
  auto node = $map.extract($key);                            @!const
  decltype(std::as_const($map).begin()) it = $map.find($key);  @const
  MUST(($is_entry) == (entry != model.end()));               @const
  if (entry == model.end()) return;                          @const
  auto node = $map.extract(it);                              @const
  MUST(node.empty() == (entry == model.end()));
  if (node.empty()) return;                                  @!const
  MUST(node.value()$number == *entry);                       @set
  MUST(node.key()$number == entry->first && node.mapped()$number == entry->second);  @!set
  model.erase(entry);
}
)";

}  // namespace

std::string MapWriter::lookup(Verb verb, Style style, bool fallible) {
  if (!flavour_.verbs.has(verb)) verb = Verb::get;
  style = served(verb, style);
  if ((style & style::transparent) != 0) style = style::transparent;
  Vocabulary local =
      reading(verb == Verb::get ? dialect_.found : dialect_.iterator, style, fallible);
  local.words["sought"] = local.has("transparent") ? "View{key}" : local.words["key"];
  const std::string name = method_name(verb, style, fallible);
  if (verb == Verb::at) return define(name, getting_at, local);
  if (verb == Verb::equal_range) return define(name, spanning, local);
  const bool finds = verb == Verb::get && has("finds");
  const bool contains = verb != Verb::count && has("contains");
  local.words["member"] = finds ? "find" : contains ? "contains" : "count";
  return define(name, finds ? getting : counting, local);
}

std::string MapWriter::removal(Verb verb, Style style, bool fallible) {
  if (!flavour_.verbs.has(verb)) verb = Verb::erase;
  style = served(verb, style);
  if ((style & style::aliased) != 0) style = style::aliased;
  Vocabulary local = reading(dialect_.iterator, verb == Verb::erase_at ? 0 : style, fallible);
  local.flags["const"] = style == style::constant;
  const std::string name = method_name(verb, style, fallible);
  if (verb == Verb::extract) return define(name, extracting, local);
  if (verb == Verb::erase) {
    local.words["sought"] = local.has("transparent") ? "View{key}" : local.words["key"];
    if (local.has("aliased")) {
      local.words["sought"] =
          local.fill(fmt::format("$is_entry ? std::as_const({}) : $key", dialect_.iterator.key));
    }
    return define(name, erasing, local);
  }
  const char* goes_on = verb == Verb::erase_range ? "range_goes_on"
                        : local.has("const")      ? "walk_erase_const"
                                                  : "erase_goes_on";
  local.flags["follows_on"] = has("followers") && has(goes_on);
  if (local.has("follows_on")) define("keys_from", listing_followers, local);
  local.words["position"] = local.has("const") ? "position" : "it";
  return define(name, verb == Verb::erase_at ? erasing_at : erasing_range, local);
}

}  // namespace tablefuzz::reproducer
