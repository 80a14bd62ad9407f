// A map reproducer's methods for the calls on a whole table or on two.
#include <fmt/format.h>

#include "map_writer.h"

namespace tablefuzz::reproducer {
namespace {

constexpr std::string_view adjusting = R"(
void $name() {                                          @!counted
void $name(std::size_t count) {                         @counted
  $map.clear();                                         @clear
  model.clear();                                        @clear
  follow_equality();                                    @clear follows
  addresses.clear();                                    @clear references
  `$map.reserve(+count)`;                               @reserve
  reserved = count;                                     @reserve reserves
  reserved_buckets = $map.bucket_count();               @reserve reserves
  `$map.rehash(+count)`;                                @rehash
  MUST(std::size_t($map.bucket_count()) >= count);      @rehash has_buckets
  $map.max_load_factor(count / 100.0F);                 @max_load
  `$map = std::as_const($map)`;                         @self_assign
  $map.swap($map);                                      @self_swap
}
)";

constexpr std::string_view renewing = R"(
void $name(Map* made) {
  map.reset(made);
  model.clear();
  follow_equality();  @follows
  addresses.clear();  @references
}
)";

constexpr std::string_view taking_in = R"(
// Where the equality takes several of these keys for one, the map may have kept any.
void $name(Model& offered, bool leaves_offered) {
  Model left(offered.key_comp());
  for (const bool if_kept : {true, false}) {
    for (const auto& entry : if_kept ? offered : Model(left)) {
      auto it = $map.find($key_of($entry_key));
      const bool taken = (!if_kept || ($is_entry && $it_key == $entry_key)) && model.insert(entry).second;
      taken ? void(left.erase($entry_key)) : void(left.insert(entry));
    }
  }
  if (!leaves_offered) offered = left;
}
)";

constexpr std::string_view combining = R"(
void $name(Table& other) {                                                   @!own_settings
void $name(Table& other, [[maybe_unused]] int state, int arena) {            @own_settings
  if (!($map.get_allocator() == $other.get_allocator())) return;  // undefined  @shares_arena arenas
  `$map = std::as_const($other)`;                                            @copy
  $map = std::move($other);                                                  @move
  map.reset(`new Map(std::as_const($other)$extra)`);                         @copy_new
  map.reset(new Map(std::move($other)$extra));                               @move_new
  MUST($map.get_allocator().arena == arena);                                 @allocator_given
  map.reset(`new Map($other.begin(), $other.end()$extra)`);                  @range_new
  `$map.insert($other.begin(), $other.end())`;                               @insert_range
  `$map.merge($other)`;                                                      @merge !moved
  `$map.merge(std::move($other))`;                                           @merge moved
  $map.swap($other);                                                         @swap
  model.swap(other.model);                                                   @swap
  addresses.swap(other.addresses);                                           @swap references
  follow_equality(), other.follow_equality();                                @swap follows
  addresses.clear();                                                         @replaces references
  model = other.model;                                                       @replaces !follows
  model.insert(other.model.begin(), other.model.end());                      @insert_range !follows
  model.merge(other.model);                                                  @merge !follows
  model.clear();                                                             @replaces follows
  follow_equality();                                                         @replaces follows
  take_in(other.model, true);                                                @!swap !merge follows
  take_in(other.model, false);                                               @merge follows
}
)";

constexpr std::string_view transferring = R"(
void $name(Table& other, Int key) {
  if (!($map.get_allocator() == $other.get_allocator())) return;  // undefined  @arenas
  const Key key_element(key);  @owning
  auto node = $other.extract($key);
  MUST(node.empty() != other.model.contains(key));
  auto moved = model.insert(other.model.extract(key));
  if (moved.inserted) {                                                          @hinted
    Iterator hint = (key & 1) != 0 ? $map.find($key) : $map.begin();             @hinted
    auto it = $map.insert(std::move(hint), std::move(node));                     @hinted
    const auto entry = moved.position;                                           @hinted
    return MUST($is_entry && $shows);                                            @hinted
  }                                                                              @hinted
  auto result = $map.insert(std::move(node));
  MUST(result.inserted == moved.inserted && result.node.empty() == moved.node.empty());
  if (const auto entry = moved.position; entry != model.end()) {
    auto& it = result.position;
    MUST($is_entry && $shows);
  }
  if (!result.node.empty()) $other.insert(std::move(result.node));
  other.model.insert(std::move(moved.node));
}
)";

constexpr std::string_view equating = R"(
void $name(Table& other) {
  if ($map.hash_function().state != $other.hash_function().state) return;  // undefined  @stateful shows_hash
  const bool same = $map == $other;
  MUST(($map != $other) != same);                          @has_unequal
  MUST(same == (model == other.model));                    @!modulus
  // Maps differ on whether keys that are only equivalent make equal entries.  @modulus
  if (model == other.model) MUST(same);                    @modulus
  if (same) MUST(model.size() == other.model.size());      @modulus
  for (const auto& entry : model) {                        @modulus
    const auto twin = other.model.find($entry_key);        @modulus
    if (same) MUST(twin != other.model.end());             @modulus set
    if (same) MUST(twin != other.model.end() && twin->second == entry.second);  @modulus !set
  }                                                        @modulus
}
)";

constexpr std::string_view observing = R"(
// What it holds besides entries: its functors' states, its load factor and its allocator.
auto $name() { return std::tuple(std::pair($hash, $equal), $load, $arena); }
)";

constexpr VerbSet replacing{Verb::copy, Verb::copy_new, Verb::move, Verb::move_new,
                            Verb::range_new};

}  // namespace

std::string MapWriter::renewal(int table, const std::string& buckets, int state,
                               const std::string& arena, bool fallible) {
  Vocabulary local = vocabulary_for(0, fallible);
  local.words["arguments"] = construction(buckets, state, arena);
  states_[table] = state;
  return fmt::format("{}.{}({});\n", table_name(table), define("renew", renewing),
                     local.fill("`new Map($arguments)`"));
}

std::string MapWriter::revival(int table) {
  const bool could_lose_track = dialect_.form.equal && !has("shows_equal") && has("modulus");
  if (has("has_clear") && !could_lose_track) return whole_table_statement({Verb::clear, 0, table});
  return renewal(table, first_buckets(), table, has("arenas") ? std::to_string(table + 1) : "0",
                 false);
}

std::string MapWriter::whole_table_statement(const Invocation& call) {
  const Verb verb = call.verb;
  const int other = 1 - call.table;
  if (verb == Verb::presize) {
    return renewal(call.table, has("presizes") ? std::to_string(call.numbers[1]) : first_buckets(),
                   states_[call.table],
                   has("arenas") ? member(call.table) + "get_allocator().arena" : "0",
                   call.fallible);
  }
  const bool differ = has("stateful") && states_[0] != states_[1];
  const bool could_lose_track = dialect_.form.equal && !has("shows_equal") && has("modulus");
  if (!flavour_.verbs.has(verb) || (verb == Verb::equal && differ && !has("shows_hash")) ||
      (verb == Verb::range_new && !has("makes_ranges_fully") && could_lose_track)) {
    return "";
  }

  const Style style = served(verb, call.style);
  Vocabulary local = reading(dialect_.iterator, style, call.fallible);
  name_verb(local, verb);
  const std::string name = method_name(verb, style, call.fallible);
  if (info(verb).family == Family::adjust) {
    local.flags["counted"] = !info(verb).numbers.empty();
    return calling(define(name, adjusting, local), call);
  }
  if (verb == Verb::equal) return calling(define(name, equating, local), call);
  if (verb == Verb::transfer) return calling(define(name, transferring, local), call);

  const bool full_range = verb == Verb::range_new && has("makes_ranges_fully");
  if (verb == Verb::swap) std::swap(states_[0], states_[1]);
  if (replacing.has(verb)) states_[call.table] = full_range ? call.table : states_[other];
  if (verb == Verb::range_new && !full_range) states_[call.table] = has("foreign") ? 2 : 0;
  local.flags["allocator_given"] = style == style::allocator;
  local.flags["own_settings"] = style == style::allocator || full_range;
  local.flags["replaces"] = replacing.has(verb);
  local.flags["shares_arena"] = verb == Verb::merge || (verb == Verb::swap && !has("propagates"));
  const std::string state = has("stateful") ? "{state}" : "{}";
  local.words["extra"] = full_range ? fmt::format(", {}, Hash{}, Equal{}, Allocator<char>(arena)",
                                                  first_buckets(), state, state)
                         : style == style::allocator ? ", Allocator<char>(arena)"
                                                     : "";
  if (has("follows") && verb != Verb::swap)
    define("take_in", taking_in, reading(dialect_.iterator, 0, false));
  define(name, combining, local);
  if (!local.has("own_settings")) return calling(name, call);
  return fmt::format("{}.{}({}, {}, {});\n", table_name(call.table), name, table_name(other),
                     call.table, has("arenas") ? call.table + 1 : 0);
}

std::string MapWriter::with_settings_checked(const Invocation& call, const std::string& statement) {
  if (call.verb == Verb::max_load || call.verb == Verb::presize || statement.empty())
    return statement;
  Vocabulary local = vocabulary_for(0, false);
  const auto shown = [&](const char* word, bool is_shown, const char* expression) {
    local.words[word] = is_shown ? local.fill(expression) : "0";
  };
  shown("hash", has("watches_hash"), "$map.hash_function().state");
  shown("equal", has("watches_equal"), "$map.key_eq().state");
  shown("load", has("sets_load"), "$map.max_load_factor()");
  shown("arena", has("own_allocator") && has("shows_allocator"), "$map.get_allocator().arena");
  define("settings", observing, local);

  const Verb verb = call.verb;
  const bool assigns = verb == Verb::copy || verb == Verb::move || verb == Verb::swap;
  const bool constructs = verb == Verb::copy_new || verb == Verb::move_new;
  local.flags.insert({{"assigns", assigns},
                      {"constructs", constructs},
                      {"copies", verb == Verb::copy_new},
                      {"keeps", !replacing.has(verb) && verb != Verb::swap}});
  local.words.insert({{"table", table_name(call.table)},
                      {"source", table_name(1 - call.table)},
                      {"statement", statement.substr(0, statement.size() - 1)}});
  if (verb == Verb::range_new) return statement;
  return "{\n" + indented(local.fill(R"(
const auto before = $table.settings();                                  @!constructs
const auto source = $source.settings();                                 @!keeps
$statement
MUST($table.settings() == before);                                      @keeps
const auto functors = std::get<0>($table.settings());                   @!keeps
MUST(functors == std::get<0>(source) || functors == std::get<0>(before));  @assigns
MUST(functors == std::get<0>(source));                                  @constructs
MUST(std::get<1>($table.settings()) == std::get<1>(source));            @copies
)")) + "}\n";
}

}  // namespace tablefuzz::reproducer
