#include "map_writer.h"

#include <fmt/format.h>

namespace tablefuzz::reproducer {
namespace {

constexpr std::string_view comparing = R"(
void $name() {
  MUST(Int($map.size()) == std::ssize(model));       @size
  MUST(bool($map.empty()) == model.empty());         @size has_empty results
  walk();                                            @walks
  for (const auto& entry : model) get($entry_key);   @gets
  if (std::ssize(model) <= reserved) MUST(std::size_t($map.bucket_count()) == reserved_buckets);  @reserves
  std::map<Int, const void*> now;                    @references
  for (auto it = $map.begin(); it != $map.end(); ++it) now[$it_key] = &$it_part;  @references
  for (auto [key, address] : std::exchange(addresses, now)) {  @references
    if (now.contains(key)) MUST(now[key] == address);          @references
  }                                                            @references
}
)";

constexpr std::string_view adopting = R"(
// After a failure it may hold anything, so long as size, traversal and lookup agree on it.
void $name() {
  const Model before = std::exchange(model, Model(model.key_comp()));
  follow_equality();  @follows
  for (auto it = $map.begin(); it != $map.end(); ++it) MUST(model.emplace($it_entry).second);
  addresses.clear();  @references
  reserved = -1;      @reserves
  compare();
  for (const auto& entry : before) get($entry_key);
}
)";

constexpr std::string_view following = R"(
void $name() { model = Model(model.begin(), model.end(), ByClass{$map.key_eq().state}); }
)";

constexpr std::string_view table_fields = R"(
Map map;                       @!boxed
std::unique_ptr<Map> map;      @boxed
Model model = {};
struct Cursor {                                      @cursors
  std::optional<Iterator> at;                        @cursors
  std::set<Int> met;                                 @cursors
} cursors[2] = {};                                   @cursors
std::map<Int, const void*> addresses = {};           @references
Int reserved = -1;                                   @reserves
std::size_t reserved_buckets = 0;                    @reserves
)";

constexpr std::string_view bare = R"(
void put(Map& map, Int key) {
  Int value = 1;                           @!set
  map[$new_key] = $new_value;              @indexes
  $item item{$new_key, $new_value};        @!indexes whole
  Key key_element(key);                    @!indexes !whole owning
  Value value_element(value);              @!indexes !whole owning !set
  map.$member($passed);                    @!indexes
}
void drop(Map& map, Int key) {                                       @drops
  map.erase($new_key);                                               @drops erases_keys
  if (auto it = map.find($new_key); it != map.end()) map.erase(it);  @drops !erases_keys
}                                                                    @drops
std::vector<Int> keys_of(Map& map) {                                            @lists_keys
  std::vector<Int> keys;                                                        @lists_keys
  for (auto it = map.begin(); it != map.end(); ++it) keys.push_back($it_key);   @lists_keys
  return keys;                                                                  @lists_keys
}                                                                               @lists_keys
Map fresh() { return Map($arguments); }
)";

}  // namespace

MapWriter::MapWriter(const Evidence& evidence, const detail::Flavour& flavour,
                     std::vector<std::string> headers)
    : Writer(evidence),
      flavour_(flavour),
      dialect_(*flavour.dialect),
      headers_(std::move(headers)) {
  for (const auto& [name, holds] : dialect_.traits) vocabulary_.flags[name] = holds;
  choose_support();
  choose_words();
}

// The second is for trying the reproducer on the standard map.
std::string MapWriter::includes() {
  const std::string theirs = include_lines(headers_);
  const std::string standard =
      has("set") ? "#include <unordered_set>\n" : "#include <unordered_map>\n";
  return theirs.find(standard) == std::string::npos ? standard + theirs : theirs;
}

std::string MapWriter::fields() { return vocabulary_.fill(table_fields); }

Style MapWriter::served(Verb verb, Style style) const {
  for (std::size_t bit = 0; bit < style::names.size(); ++bit) {
    const auto word = static_cast<Style>(1 << bit);
    const auto trait = vocabulary_.flags.find(method_name(verb, word, false));
    if (trait == vocabulary_.flags.end() || !trait->second) style &= ~word;
  }
  return style;
}

Vocabulary MapWriter::reading(const detail::Reading& reading, Style style, bool fallible) const {
  Vocabulary local = vocabulary_for(style, fallible);
  auto& words = local.words;
  if (local.has("const")) words["view"] = local.fill("std::as_const($map)");
  const std::string not_end = local.fill("it != $view.end()");
  words["is_entry"] = !reading.compares_with_end ? "bool(it)"
                      : reading.is_pointer       ? "it != nullptr && " + not_end
                                                 : not_end;
  std::vector<std::string> shows;
  const auto part = [&](const char* word, const char* text, const char* expected) {
    if (text == nullptr) return;
    words[word] = text + words["number"];
    shows.push_back(local.fill(fmt::format("${} == {}", word, expected)));
  };
  part("it_key", reading.key, has("set") ? "*entry" : "entry->first");
  part("it_value", reading.value, "entry->second");
  local.flags["shows"] = !shows.empty();
  words["shows"] = fmt::format("{}", fmt::join(shows, " && "));
  words["it_entry"] = words["it_key"] + (has("set") ? "" : ", " + words["it_value"]);
  const char* in_place = has("set") ? reading.key : reading.value;
  words["it_part"] = in_place != nullptr ? in_place : "";
  words["it_assignable"] = reading.assignable != nullptr ? reading.assignable : "";
  return local;
}

std::string MapWriter::member(int table) const {
  return fmt::format("{}.map{}", table_name(table), has("boxed") ? "->" : ".");
}

std::string MapWriter::creation(int table) {
  const int state = has("stateful") ? table : 0;
  const bool by_default = has("default_constructs") && state == 0 && !has("arenas");
  const std::string arguments =
      by_default
          ? ""
          : construction(first_buckets(), state, has("arenas") ? std::to_string(table + 1) : "0");
  std::string lines = fmt::format("Table {}{{{}({})}};\n", table_name(table),
                                  has("boxed") ? "std::make_unique<Map>" : "Map", arguments);
  if (by_default && has("foreign")) lines = "default_state = 0;\n" + lines + "default_state = 2;\n";
  if (has("follows")) {
    lines += fmt::format("{}.{}();\n", table_name(table), define("follow_equality", following));
  }
  for (const auto& [flag, call] :
       {std::pair{"watches_hash", "hash_function"}, {"watches_equal", "key_eq"}}) {
    const bool given =
        flag == std::string_view("watches_hash") ? dialect_.form.hash : dialect_.form.equal;
    if (has(flag) && given)
      lines += fmt::format("MUST({}{}().state == {});\n", member(table), call, state);
  }
  return lines;
}

std::string MapWriter::statement(const Invocation& call) {
  std::string lines;
  switch (info(call.verb).family) {
    case Family::lookup: lines = calling(lookup(call.verb, call.style, call.fallible), call); break;
    case Family::store: lines = calling(store(call.verb, call.style, call.fallible), call); break;
    case Family::remove:
      lines = calling(removal(call.verb, call.style, call.fallible), call);
      break;
    case Family::traverse: lines = calling(traversal(call.verb, call.style), call); break;
    case Family::query: return fmt::format("{}.{}();\n", table_name(call.table), comparison());
    default: lines = whole_table_statement(call);
  }
  const Family family = info(call.verb).family;
  const bool frees_of_promise = family == Family::remove || family == Family::adjust ||
                                family == Family::combine || call.verb == Verb::walk_erase;
  if (has("reserves") && frees_of_promise && call.verb != Verb::reserve) {
    lines += fmt::format("{}.reserved = -1;\n", table_name(call.table));
    if (family == Family::combine)
      lines += fmt::format("{}.reserved = -1;\n", table_name(1 - call.table));
  }
  return call.suspect && has("settings") ? with_settings_checked(call, lines) : lines;
}

std::string MapWriter::recovery(int table, bool unchanged) {
  if (unchanged)
    return has("reserves") ? fmt::format("{}.reserved = -1;\n", table_name(table)) : "";
  comparison();
  lookup(Verb::get, 0, false);
  return fmt::format("{}.{}();\n", table_name(table),
                     define("take_stock", adopting, reading(dialect_.iterator, 0, false)));
}

std::string MapWriter::comparison() {
  if (has("gets")) lookup(Verb::get, 0, false);
  if (has("walks")) traversal(Verb::walk, 0);
  return define("compare", comparing, reading(dialect_.iterator, 0, false));
}

std::string MapWriter::bare_calls() {
  Vocabulary local = reading(dialect_.iterator, 0, false);
  local.flags["indexes"] = flavour_.verbs.has(Verb::index);
  local.flags["whole"] = false;
  for (const Verb verb : {Verb::insert_or_assign, Verb::insert, Verb::emplace, Verb::try_emplace}) {
    if (local.has("indexes") || !flavour_.verbs.has(verb)) continue;
    Style style = 0;
    choose_insertion(verb, style, local);
    break;
  }
  local.words["arguments"] = has("default_constructs") ? "" : construction(first_buckets(), 0, "0");
  return local.fill(bare);
}

}  // namespace tablefuzz::reproducer
