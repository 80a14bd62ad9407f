// The Lua source of each verb, from which both reproducers and the programs that test an
// interpreter are printed. A $word is replaced by a snippet or a helper from this file, or else by
// Speller::word. A line that comes out empty is dropped.
#pragma once

#include <optional>
#include <string_view>

#include "tablefuzz/reproduce/lua/speller.h"

namespace tablefuzz::lua {

// The calls of a verb that a form is for.
struct Match {
  Verb verb;
  std::optional<std::int64_t> number = {};  // if set, only those with this first number
  Style style = 0;                          // only those with this style word
};

struct Form {
  Match match;
  std::string_view statements;
  std::string_view answers = {};  // as in Source
  Gives gives = Gives::values;
};

inline constexpr std::string_view walk_form = R"($visits
for key, value in $entries do
  $visit
  $edit
end)";

inline constexpr std::string_view suspended_walk_form = R"($visits
local resume = coroutine.wrap(function()
  for key, value in $entries do
    $visit
    $edit
    coroutine.yield(true)
  end
end)
for turn = 1, 1e9 do if not resume() then break elseif turn <= 4 then $collect end end)";

inline constexpr std::string_view nested_walk_form = R"(local outer, inner = 0, 0
for _ in pairs($t) do
  outer = outer + 1
  if outer <= $first then for _ in pairs($t) do inner = inner + 1 end end
end)";

// A JIT may give up on a loop that it has often failed to compile, and change the loop's code. That
// takes tens of thousands of rounds. A call of `pause` makes it leave compiled code in each.
inline constexpr std::string_view hot_walk_form =
    R"(local function pause(...) for _ = 1, 16 do end end
local few, size, miscounts = {1, 2, 3}, 0, 0
for _ in pairs($t) do size = size + 1 end
for round = 1, 100000 do
  local met = 0 pause()
  for _ in pairs($t) do for _ in pairs(few) do end met = met + 1 end
  if met ~= size then miscounts = miscounts + 1 end
  if round * size > 800000 then break end $visit
end)";

// The stores are first compiled for two tables, and then given one table under both names.
inline constexpr std::string_view alias_newindex_form = R"(local handled
local meta = {__newindex = function(self, key, value) handled = handled + 1 rawset(self, key, value) end}
local function store(one, other, key)
  one[key] = 0 handled = 0 setmetatable(one, meta) setmetatable(other, meta)
  for _ = 1, 200 do one[$key] = 1 other[key] = nil one[$key] = 2 other[key] = 3 end
end
store({}, {}, $key) store($t, $t, $key)
setmetatable($t, nil)[$key] = nil
local skipped = 200 - handled)";

inline constexpr std::string_view memory_form = R"(local window, start, early = {}, $kilobytes(), 0
for key = 1, $memory_rounds do
  window[-key], window[100 - key] = true, nil
  if 8 * key == $memory_rounds then early = $kilobytes() - start end
  $visit
end
local late = $kilobytes() - start)";

// A call takes the first form that matches it. Statements that start with two underscores set a
// field of the table's metatable: see Speller::set_metatable_field.
inline constexpr Form forms[] = {
    {{Verb::get, {}, style::constant}, "", "rawget($t, $key)"},
    {{Verb::get}, "", "$t[$key]"},
    {{Verb::set, {}, style::moved}, "rawset($t, $key, $value)"},
    {{Verb::set}, "$store"},
    {{Verb::erase}, "$erase"},
    {{Verb::length}, "", "#$t"},
    {{Verb::raw_length}, "", "rawlen($t)"},
    {{Verb::next}, "", "next($t, $key)", Gives::entry_or_error},
    {{Verb::step}, "$cursor, value = next($t, $from)", "$cursor, value"},

    {{Verb::walk, {}, style::suspended}, suspended_walk_form, "", Gives::entries},
    {{Verb::walk}, walk_form, "", Gives::entries},
    {{Verb::walk_erase, {}, style::suspended}, suspended_walk_form, "", Gives::entries},
    {{Verb::walk_erase}, walk_form, "", Gives::entries},
    {{Verb::erase_if}, walk_form, "", Gives::entries},
    {{Verb::walk_set, {}, style::suspended}, suspended_walk_form, "", Gives::entries},
    {{Verb::walk_set}, walk_form, "", Gives::entries},
    {{Verb::ipairs}, "for key, value in ipairs($t) do\n  $visit\nend", "", Gives::entries},
    {{Verb::walk_nested}, nested_walk_form, "outer, inner"},
    {{Verb::walk_hot}, hot_walk_form, "size, miscounts"},
    {{Verb::alias_newindex}, alias_newindex_form, "skipped"},
    {{Verb::alias_erase}, "$alias_loop\n  alias[$key] = nil\n$count_stale", "stale"},
    {{Verb::alias_clear}, "$alias_loop\n  $clear(alias)\n$count_stale", "stale"},

    {{Verb::clear}, "$clear($t)"},
    {{Verb::presize}, "$t = {$room}"},
    {{Verb::collect}, "$collect"},

    {{Verb::list_append}, "table.insert($t, $value)"},
    {{Verb::list_insert}, "table.insert($t, $first, $value)"},
    {{Verb::list_remove, 0}, "local removed = table.remove($t)", "removed"},
    {{Verb::list_remove}, "local removed = table.remove($t, $first)", "removed"},
    {{Verb::list_move}, "table.move($t, $first, $last, $third)"},
    {{Verb::list_copy}, "table.move($other, $first, $last, $third, $t)"},
    {{Verb::list_sort, 0}, "table.sort($t)"},
    {{Verb::list_sort}, "table.sort($t, function(left, right) return left > right end)"},
    {{Verb::list_concat, 0}, "", "table.concat($t, \",\")", Gives::value_or_error},
    {{Verb::list_concat}, "", "table.concat($t, \",\", 1, $first)", Gives::value_or_error},
    {{Verb::list_unpack, 0}, "", "$unpack($t)", Gives::many_values},
    {{Verb::list_unpack}, "", "$unpack($t, 1, $first)", Gives::many_values},
    {{Verb::list_pack}, "$t = table.pack($arguments)"},
    {{Verb::create}, "$t = $create($first, $second)"},
    {{Verb::construct}, "$constructor"},

    {{Verb::meta_index, 0}, "__index = nil"},
    {{Verb::meta_index, 1}, "__index = $other"},
    {{Verb::meta_index, 2}, "__index = function(_, key) return key end"},
    {{Verb::meta_newindex, 0}, "__newindex = nil"},
    {{Verb::meta_newindex, 1}, "__newindex = $other"},
    {{Verb::meta_newindex, 2},
     "__newindex = function(self, key, value) rawset(self, key, value) end"},
    {{Verb::meta_newindex, 3},
     "__newindex = function(self, _, value) rawset(self, $redirected_key, value) end"},
    {{Verb::meta_len, 0}, "__len = nil"},
    {{Verb::meta_len}, "__len = function() return $first end"},
    {{Verb::meta_remove}, "setmetatable($t, nil)"},

    {{Verb::weak, 1}, R"($t = setmetatable({}, {__mode = "k"}))"},
    {{Verb::weak, 2}, R"($t = setmetatable({}, {__mode = "v"}))"},
    {{Verb::weak, 3}, R"($t = setmetatable({}, {__mode = "kv"}))"},
    {{Verb::garbage, 1},
     "for _ = 1, $second do $t[$key] = {new = true} $collect$visit end\n$count_new_values",
     "kept"},
    {{Verb::garbage, 2},
     "for _ = 1, $second do $t[{new = true}] = true end\n$collect\n$count_new_keys",
     "kept"},
    {{Verb::garbage, 3},
     "for _ = 1, $second do local key = {new = true} $t[key] = {key} end\n"
     "$collect\n$count_new_keys",
     "kept"},
    {{Verb::garbage, 4},
     "do local key = $key for _ = 1, $second do local new = {new = true} $t[key] = new key = new "
     "end end\n$collect\n$count_new_values",
     "kept"},
    {{Verb::cost_memory}, memory_form, "early, late"},
};

// clang-format off
inline constexpr VerbSet verbs_without_a_form{
    Verb::at, Verb::count, Verb::contains, Verb::equal_range, Verb::lower_bound, Verb::upper_bound,
    Verb::bucket, Verb::insert, Verb::emplace, Verb::try_emplace, Verb::insert_or_assign,
    Verb::index, Verb::insert_list, Verb::insert_two, Verb::set_by, Verb::update,
    Verb::emplace_from, Verb::assign_from, Verb::erase_at, Verb::extract, Verb::erase_range,
    Verb::size, Verb::scan, Verb::reserve, Verb::rehash, Verb::max_load, Verb::self_assign,
    Verb::self_swap, Verb::maintain, Verb::reload, Verb::buckets_new, Verb::list_new,
    Verb::list_assign};
// clang-format on

constexpr VerbSet verbs_with_a_form(VerbSet verbs = {}) {
  for (const Form& form : forms) verbs.add(form.match.verb);
  return verbs;
}

static_assert(verbs_with_a_form(verbs_without_a_form)
                  .has_all(primitive_verbs({Family::lookup, Family::store, Family::remove,
                                            Family::query, Family::traverse, Family::adjust,
                                            Family::lua})),
              "give the new verb a form in Lua, or list it as having none");

struct NamedSource {
  std::string_view name;
  std::string_view source;
};

// Source that several forms share. $name is replaced by it.
inline constexpr NamedSource snippets[] = {
    {"alias_loop", "local alias, stale = $t, 0\nfor round = 1, $first do\n  $t[$key] = round"},
    {"count_stale", "  if $t[$key] ~= nil then stale = stale + 1 end\nend"},
    {"count_new_keys", R"(local kept = 0
for key, value in next, $t do
  if type(key) == "table" and key.new then kept, $t[key] = kept + 1, nil end
end)"},
    {"count_new_values", R"(local kept = 0
for key, value in next, $t do
  if type(value) == "table" and value.new then kept, $t[key] = kept + 1, nil end
end)"},
};

// Functions that a program declares at its top if it uses them. $name is replaced by the name. Each
// declaration runs on every version of Lua.
inline constexpr NamedSource helper_forms[] = {
    {"unpack", "local unpack = table.unpack or unpack\n"},
    {"clear", R"(local clear = table.clear or jit and require("table.clear")
  or function(t) for key in next, t do t[key] = nil end end
)"},
    {"create",
     "local create = table.create or table.new or jit and require(\"table.new\") or function() "
     "return {} end\n"},
    {"kilobytes", R"lua(local function kilobytes()
  collectgarbage()
  return collectgarbage("count") or 4 * io.open("/proc/self/statm"):read("*l"):match(" (%d+)")
end
)lua"},
    // Stores 199 fractions in a scratch table, so that a JIT compiles the store, and then the real
    // key. NaN goes to the scratch table too: that has free slots, and a resize would refuse NaN.
    {"hot_store", R"(local function hot_store(t, key, value)
  local scratch, tables, keys = {}, {}, {}
  for i = 1, 199 do tables[i], keys[i] = scratch, i + 0.5 end
  tables[200], keys[200] = key == key and t or scratch, key
  for i = 1, 200 do tables[i][keys[i]] = value end
end
)"},
};

}  // namespace tablefuzz::lua
