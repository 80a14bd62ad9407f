// The Lua for each verb. Speller::word says what each $word stands for. A line that comes out empty
// is dropped.
#pragma once

#include <optional>
#include <string_view>

#include "tablefuzz/script/verb.h"

namespace tablefuzz::lua {

struct Form {
  Verb verb;
  std::string_view statements;
  std::string_view answers = {};
  // The form is only for a call with this style word, or this first number.
  Style style = 0;
  std::optional<std::int64_t> number = {};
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

inline constexpr std::string_view alias_form = R"(local alias, stale = $t, 0
for round = 1, $first do
  $t[$key] = round
  $through_alias
  if $t[$key] ~= nil then stale = stale + 1 end
end)";

inline constexpr std::string_view garbage_form = R"($store_garbage
local kept = 0
for key, value in next, $t do
  if type($new) == "table" and $new.new then kept, $t[key] = kept + 1, nil end
end)";

// By the SHAPE of `garbage`, from 1.
inline constexpr std::string_view garbage_store_forms[] = {
    "for _ = 1, $second do $t[$key] = {new = true} $collect$visit end",
    "for _ = 1, $second do $t[{new = true}] = true end\n$collect",
    "for _ = 1, $second do local key = {new = true} $t[key] = {key} end\n$collect",
    "do local key = $key for _ = 1, $second do local new = {new = true} $t[key] = new key = new "
    "end end\n$collect"};

inline constexpr std::string_view memory_form = R"(local window, start, early = {}, $kilobytes(), 0
for key = 1, $memory_rounds do
  window[-key], window[100 - key] = true, nil
  if 8 * key == $memory_rounds then early = $kilobytes() - start end
  $visit
end
local late = $kilobytes() - start)";

// The first that fits a call is taken.
inline constexpr Form forms[] = {
    {Verb::get, "", "rawget($t, $key)", style::constant},
    {Verb::get, "", "$t[$key]"},
    {Verb::set, "rawset($t, $key, $value)", "", style::moved},
    {Verb::set, "$store"},
    {Verb::erase, "$erase"},
    {Verb::length, "", "#$t"},
    {Verb::raw_length, "", "rawlen($t)"},
    {Verb::next, "", "next($t, $key)"},
    {Verb::step, "$cursor, value = next($t, $from)", "$cursor, value"},

    {Verb::walk, suspended_walk_form, "", style::suspended},
    {Verb::walk, walk_form},
    {Verb::walk_erase, suspended_walk_form, "", style::suspended},
    {Verb::walk_erase, walk_form},
    {Verb::erase_if, walk_form},
    {Verb::walk_set, suspended_walk_form, "", style::suspended},
    {Verb::walk_set, walk_form},
    {Verb::ipairs, "for key, value in ipairs($t) do\n  $visit\nend"},
    {Verb::walk_nested, R"(local outer, inner = 0, 0
for _ in pairs($t) do
  outer = outer + 1
  if outer <= $first then for _ in pairs($t) do inner = inner + 1 end end
end)",
     "outer, inner"},
    {Verb::alias_erase, alias_form, "stale"},
    {Verb::alias_clear, alias_form, "stale"},

    {Verb::clear, "$clear($t)"},
    {Verb::presize, "$t = {$room}"},
    {Verb::collect, "$collect"},

    {Verb::list_append, "table.insert($t, $value)"},
    {Verb::list_insert, "table.insert($t, $first, $value)"},
    {Verb::list_remove, "local removed = table.remove($t)", "removed", 0, 0},
    {Verb::list_remove, "local removed = table.remove($t, $first)", "removed"},
    {Verb::list_move, "table.move($t, $first, $last, $third)"},
    {Verb::list_copy, "table.move($other, $first, $last, $third, $t)"},
    {Verb::list_sort, "table.sort($t)", "", 0, 0},
    {Verb::list_sort, "table.sort($t, function(left, right) return left > right end)"},
    {Verb::list_concat, "", "table.concat($t, \",\")", 0, 0},
    {Verb::list_concat, "", "table.concat($t, \",\", 1, $first)"},
    {Verb::list_unpack, "", "$unpack($t)", 0, 0},
    {Verb::list_unpack, "", "$unpack($t, 1, $first)"},
    {Verb::list_pack, "$t = table.pack($arguments)"},
    {Verb::create, "$t = $create($first, $second)"},
    {Verb::construct, "$constructor"},

    {Verb::meta_index, "$set_handler"},
    {Verb::meta_newindex, "$set_handler"},
    {Verb::meta_len, "$set_handler"},
    {Verb::meta_remove, "setmetatable($t, nil)"},
    {Verb::weak, "$t = setmetatable({}, {__mode = \"$mode\"})"},
    {Verb::garbage, garbage_form, "kept"},
    {Verb::cost_memory, memory_form, "early, late"},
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
  for (const Form& form : forms) verbs.add(form.verb);
  return verbs;
}

static_assert(verbs_with_a_form(verbs_without_a_form)
                  .has_all(primitive_verbs({Family::lookup, Family::store, Family::remove,
                                            Family::query, Family::traverse, Family::adjust,
                                            Family::lua})),
              "give the new verb a form in Lua, or list it as having none");

// A $word that names one of these also declares it. Each runs on every Lua.
struct Helper {
  std::string_view name;
  std::string_view declaration;
};
inline constexpr Helper helper_forms[] = {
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
    // NaN goes to the table that has room, since a resize would notice it.
    {"hot_store", R"(local function hot_store(t, key, value)
  local scratch, tables, keys = {}, {}, {}
  for i = 1, 199 do tables[i], keys[i] = scratch, i + 0.5 end
  tables[200], keys[200] = key == key and t or scratch, key
  for i = 1, 200 do tables[i][keys[i]] = value end
end
)"},
};

}  // namespace tablefuzz::lua
