// The text of reproducers for tables of luatable's Values.
#pragma once

#include "writer.h"

namespace tablefuzz::reproducer {

inline constexpr std::string_view fingerprinting = R"(
// 64 bits that stand for a key in every run. A whole number stands for itself.
std::uint64_t fingerprint(Value key) {
  const auto mix = [](std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  };
  if (key.is_nil()) return mix(1);
  if (key.is_boolean()) return mix(mix(key.as_boolean()) + 2);
  if (key.is_pointer()) return mix(mix(std::uintptr_t(key.as_pointer())) + 6);
  if (key.is_number()) {
    const double number = key.as_number();
    if (number >= -0x1p63 && number < 0x1p63 && number == std::trunc(number)) return Int(number);
    return mix(mix(key.is_nan() ? 0 : key.bits()) + 4);
  }
  std::uint64_t bits = key.as_string().size();
  for (const unsigned char byte : key.as_string()) bits = (bits ^ byte) * 0x100000001b3;
  return mix(mix(bits) + 5);
}
)";

inline constexpr std::string_view engine_types = R"(
struct Hash {                                                                             @forced
  std::uint64_t operator()(Value key) const noexcept { return hash_of(fingerprint(key)); }  @forced
};                                                                                        @forced
struct Hash : $own_hash {                                                      @wrapped
  Hash() : SeededHash(1) {}                                                    @wrapped seeded
  std::uint64_t operator()(Value key) const noexcept {                         @wrapped
    ++work;                                                                    @wrapped costs
    if (key.is_string()) key = Value::integer(Int(fingerprint(key)));          @wrapped seeded
    return $own_hash::operator()(key);                                         @wrapped
  }                                                                            @wrapped
};                                                                             @wrapped
using Hash = $own_hash;                                                        @!forced !wrapped
using Map = $table_template<Hash>;                                             @!own_allocator
using Map = $table_template<Hash, Allocator<std::byte>>;                       @own_allocator

luatable::StringPool pool;                                                     @strings
// The same for two keys just when Lua takes them for one.
std::uint64_t id(Value key) { return key.is_zero() ? 0 : key.bits(); }
)";

inline constexpr std::string_view engine_fields = R"(
Map map;                   @!boxed
std::unique_ptr<Map> map;  @boxed
std::map<std::uint64_t, luatable::Entry> model = {};
struct Cursor {                       @cursors
  Map::Cursor place;                  @cursors
  Value key;                          @cursors
  std::set<std::uint64_t> met;        @cursors
} cursors[2] = {};                    @cursors

Value expected(Value key) { return model.contains(id(key)) ? model[id(key)].value : Value(); }
void end_traversals() { cursors[0] = cursors[1] = {}; }  @cursors
)";

inline constexpr std::string_view engine_meeting = R"(
// A traversal meets only entries of the model, and each once.
void $name(luatable::Entry entry, std::set<std::uint64_t>& met) {
  MUST(!entry.value.is_nil() && entry.value.bits() == expected(entry.key).bits());
  MUST(met.insert(id(entry.key)).second);
}
)";

inline constexpr std::string_view engine_comparing = R"(
void $name() {
  MUST($map.size() == model.size());  @size
  walk();                             @walks
  for (const auto& [bits, entry] : model) get(entry.key);  @gets
  MUST(!$map.audit());                @audits
}
)";

inline constexpr std::string_view engine_setting = R"(
void $name(Value key, Value value) {
  if (key.is_nil() || key.is_nan()) {                     @forbidden_keys
    try {                                                 @forbidden_keys
      $map.set(key, value);                               @forbidden_keys
    } catch (const luatable::InvalidKey&) {               @forbidden_keys
      return;                                             @forbidden_keys
    }                                                     @forbidden_keys
    fail(__LINE__, "a nil or NaN key is refused");        @forbidden_keys
  }                                                       @forbidden_keys
  if (!model.contains(id(key))) end_traversals();         @cursors
  `$map.set(key, value)`;
  model[id(key)] = {key, value};
  if (value.is_nil()) model.erase(id(key));               @erases
}
)";

inline constexpr std::string_view engine_walking = R"(
void $name() {                                             @walk
// Changes the entry that it meets `first`, and each `every`-th after that.  @!walk
void $name(Int first, Int every) {                         @walk_erase
void $name(Int first, Int every, Value value) {            @walk_set
  const std::size_t size = model.size();                   @!walk
  std::set<std::uint64_t> met;
  for (const luatable::Entry entry : $map) {               @const
  for (auto at = $map.next(Value()); at; at = $map.next(at->key)) {  @!const
    const luatable::Entry entry = *at;                     @!const
    meet(entry, met);
    if (std::ssize(met) != first) continue;                @!walk
    first += every;                                        @!walk
    $map.erase(entry.key);                                 @walk_erase
    model.erase(id(entry.key));                            @walk_erase
    $map.set(entry.key, value);                            @walk_set
    model[id(entry.key)].value = value;                    @walk_set
  }
  MUST(met.size() == model.size());                        @walk
  MUST(met.size() == size);                                @!walk
}
)";

inline constexpr std::string_view engine_stepping = R"(
// Cursor 1 keeps its place, and cursor 2 only its key.
void $name(Int which, Int count) {
  Cursor& cursor = cursors[which - 1];
  for (; count > 0; --count) {
    const auto entry = which == 1 ? $map.next(cursor.place) : $map.next(cursor.key);
    if (!entry) {
      for (const auto& held : model) MUST(cursor.met.contains(held.first));
      cursor = {};
      return;
    }
    meet(*entry, cursor.met);
    cursor.key = entry->key;
  }
}
)";

inline constexpr std::string_view engine_nexting = R"(
void $name(Value key) {
  try {
    const auto entry = $map.next(key);
    if (key.is_nil()) MUST(entry.has_value() != model.empty());
    if (!entry) return;
    MUST(!entry->value.is_nil() && entry->value.bits() == expected(entry->key).bits());
    MUST(id(entry->key) != id(key));
  } catch (const luatable::InvalidNextKey&) {
    MUST(!key.is_nil() && !model.contains(id(key)));
  }
}
)";

inline constexpr std::string_view engine_combining = R"(
void $name(Table& other) {
  `$map = $other`;                                           @copy
  $map = std::move($other);                                  @move
  map = `std::make_unique<Map>($other)`;                     @copy_new
  map = std::make_unique<Map>(std::move($other));            @move_new
  model = other.model;                                       @!swap
  if ($map.get_allocator() != $other.get_allocator()) return;  // undefined  @swap arenas
  $map.swap($other);                                         @swap
  model.swap(other.model);                                   @swap
}
)";

inline constexpr VerbStencil engine_methods[] = {
    {Verb::get, R"(
void $name(Value key) { MUST($map.get(key).bits() == expected(key).bits()); }  @!transparent
void $name(Value key) {                                                        @transparent
  const double number = key.is_number() ? key.as_number() : NAN;               @transparent
  const bool whole = std::abs(number) < 0x1p63 && number == std::trunc(number);  @transparent
  MUST((whole ? $map.get_integer(Int(number)) : $map.get(key)).bits() == expected(key).bits());  @transparent
}                                                                              @transparent
)"},
    {Verb::contains,
     "void $name(Value key) { MUST($map.contains(key) == model.contains(id(key))); }\n"},
    {Verb::set, engine_setting},
    {Verb::erase, R"(
void $name(Value key) {
  if (!model.contains(id(key))) end_traversals();  @cursors
  MUST($map.erase(key) == (model.erase(id(key)) == 1));
}
)"},
    {Verb::size, "void $name() { MUST($map.size() == model.size()); }\n"},
    {Verb::length, R"(
void $name() {
  const Int border = $map.length();
  MUST(border == 0 || !expected(Value::integer(border)).is_nil());
  MUST(expected(Value::integer(border + 1)).is_nil());
}
)"},
    {Verb::next, engine_nexting},
    {Verb::walk, engine_walking},
    {Verb::walk_erase, engine_walking},
    {Verb::walk_set, engine_walking},
    {Verb::step, engine_stepping},
    {Verb::erase_cursor, R"(
void $name(Int which) {
  if (const Value key = cursors[which - 1].key; model.contains(id(key))) $edit(key);
}
)"},
    {Verb::set_cursor, R"(
void $name(Int which, Value value) {
  if (const Value key = cursors[which - 1].key; model.contains(id(key))) $edit(key, value);
}
)"},
    {Verb::clear, "void $name() { $map.clear(), model.clear(); }\n"},
    {Verb::reserve, "void $name(std::size_t count) { `$map.reserve({count, count})`; }\n"},
    {Verb::rehash,
     "void $name(std::size_t count) { `count == 0 ? $map.shrink_to_fit() : $map.reserve({0, "
     "count})`; }\n"},
    {Verb::presize, R"(
void $name(std::size_t array, std::size_t hash) {
  `$map = Map(luatable::Capacity{array, hash}, $map.hash_function(), $map.get_allocator())`;
  model.clear();
}
)"},
    {Verb::collect, R"(
void mark() {
  pool.mark($map);
  pool.mark(cursors[1].key);  @cursors
}
)"},
    {Verb::self_assign, "void $name() { `$map = std::as_const($map)`; }\n"},
    {Verb::self_swap, "void $name() { $map.swap($map); }\n"},
    {Verb::copy, engine_combining},
    {Verb::copy_new, engine_combining},
    {Verb::move, engine_combining},
    {Verb::move_new, engine_combining},
    {Verb::swap, engine_combining}};

inline constexpr std::string_view engine_bare_calls = R"(
void put(Map& map, Int key) { map.set(Value::integer(key), Value::integer(1)); }
void drop(Map& map, Int key) { map.erase(Value::integer(key)); }  @drops
std::vector<Int> keys_of(Map& map) {                              @lists_keys
  std::vector<Int> keys;                                          @lists_keys
  for (auto at = map.next(Value()); at; at = map.next(at->key)) keys.push_back(Int(at->key.as_number()));  @lists_keys
  return keys;                                                    @lists_keys
}                                                                 @lists_keys
Map fresh() { return Map(); }
)";

}  // namespace tablefuzz::reproducer
