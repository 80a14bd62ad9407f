#include "tablefuzz/lua_programs/reproducer.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "calls.h"
#include "heat.h"
#include "statements.h"

namespace tablefuzz::lua_programs {
namespace {

// Where expectations cannot be worked out beforehand, the program keeps them itself, with a short
// version of each function of verbs.lua. These are always needed.
constexpr std::string_view common_functions = R"(local t, entries, by_name, cursors
local function presize(fresh) t, entries, by_name, cursors = fresh, {}, {}, {} end

-- The record of what t must hold for a key. It is found by name, not by the key itself.
local function entry_for(key)
  if math.type and math.type(key) == "float" then key = math.tointeger(key) or key end
  local name = type(key) == "number" and string.format("%.17g", key + 0.0) or tostring(key)
  local entry = by_name[name]
  while entry and entry.key ~= key do entry = entry.link end
  if entry then return entry end
  entry = {key = key, link = by_name[name]}
  entries[#entries + 1], by_name[name] = entry, entry
  return entry
end

local function set(key, value, raw)
  if key == nil or key ~= key then
    local assign = raw and rawset or function() t[key] = value end
    return assert(not pcall(assign, t, key, value), "a bad key was accepted")
  end
  if entry_for(key).value == nil then cursors = {} end  -- a new key ends every traversal
  if raw then rawset(t, key, value) else t[key] = value end
  entry_for(key).value = value
end

-- Checks one result of a traversal, which has so far `met` these entries.
local function meet(met, key, value)
  for index = 1, key == nil and #entries or 0 do
    assert(entries[index].value == nil or met[entries[index]], "an entry was missed")
  end
  if key == nil then return end
  local entry = entry_for(key)
  assert(same(key, entry.key) and same(value, entry.value) and value ~= nil, "a wrong entry")
  assert(not met[entry], "an entry was met twice")
  met[entry] = true
end

local function is_border(n)
  return same(n, entry_for(n).key) and (n == 0 or t[n] ~= nil) and (n + 1 <= n or t[n + 1] == nil)
end

local function check()
  local met = {}
  for i = 1, #entries do assert(same(t[entries[i].key], entries[i].value), "a lookup is wrong") end
  for key, value in next, t do meet(met, key, value) end
  meet(met, nil)
  assert(is_border(#t), "#t is not a border")
end

)";

constexpr bool has_hot_nan(const Step& step) { return step.hot_nan; }

struct Helper {
  VerbSet needed_by;
  std::string_view source;
  bool (*only_if)(const Step&) = nullptr;
};

constexpr Helper helpers[] = {
    {{Verb::get}, R"(local function get(key, raw)
  local got
  if raw then got = rawget(t, key) else got = t[key] end
  assert(same(got, entry_for(key).value), "a lookup is wrong")
end
)"},
    {{Verb::length}, R"(local function length()
  assert(is_border(#t) and (not rawlen or is_border(rawlen(t))), "a length is not a border")
end
)"},
    {{Verb::walk, Verb::walk_erase, Verb::walk_set},
     R"(-- Gives `new_value` to the `first` entry that it meets, and to each `every`-th after that.
local function walk(iterator, first, every, new_value)
  local met, visits, advance, state, start = {}, 0, next, t, nil
  if iterator == pairs then advance, state, start = pairs(t) end
  for key, value in advance, state, start do
    meet(met, key, value)
    visits = visits + 1
    if visits == first then first = first + every; set(key, new_value) end
  end
  meet(met, nil)
end
)"},
    {{Verb::walk},
     R"(local function walk_list()
  local count = 0
  for index, value in ipairs(t) do
    count = count + 1
    assert(index == count and value ~= nil and same(value, t[count]), "ipairs gave a wrong entry")
  end
  assert(t[count + 1] == nil, "ipairs ended early")
end
)",
     [](const Step& step) { return is_variant(*step.operation); }},
    {{Verb::set}, compiled_store_function, has_hot_nan},
    {{Verb::set},
     R"(local function set_nan_when_hot() assert(not compiled_store_takes(0/0), "NaN was taken") end
)",
     has_hot_nan},
    {{Verb::erase, Verb::drain, Verb::churn},
     "local function erase(key) if entry_for(key).value ~= nil then set(key, nil) end end\n"},
    {{Verb::next}, R"(local function next_after(key)
  if key ~= nil and entry_for(key).value == nil then return pcall(next, t, key) end
  local found, value = next(t, entry_for(key).key)
  assert(found == nil or found ~= key, "next gave the same key")
  if found ~= nil or key == nil then meet({}, found, value) end
end
)"},
    {{Verb::step}, R"(local function step(number, count)
  local cursor = cursors[number] or {met = {}}
  for _ = 1, count do
    local key, value = next(t, cursor.key)
    meet(cursor.met, key, value)
    cursor.key, cursors[number] = key, key ~= nil and cursor
    if key == nil then return end
  end
end
)"},
    {{Verb::set_cursor, Verb::erase_cursor}, R"(local function set_cursor(number, value)
  local cursor = cursors[number]
  if cursor and entry_for(cursor.key).value ~= nil then set(cursor.key, value) end
end
)"},
    {{Verb::fill}, R"(local function fill(first, stride, count)
  for index = 0, count - 1 do set(first + index * stride, first + index * stride) end
end
)"},
    {{Verb::drain}, R"(local function drain(first, stride, count)
  for index = 0, count - 1 do erase(first + index * stride) end
end
)"},
    {{Verb::churn}, R"(local function churn(first, last, rounds)
  for index = 0, rounds - 1 do erase(first + index); set(last + 1 + index, last + 1 + index) end
end
)"},
    {{Verb::collect}, "local function collect() pcall(collectgarbage, \"collect\") end\n"},
};

std::string helpers_for(const Steps& steps) {
  std::string text = fmt::format("{}\n{}", same_function, common_functions);
  for (const Helper& helper : helpers) {
    const bool needed = std::any_of(steps.begin(), steps.end(), [&](const Step& step) {
      return helper.needed_by.has(step.operation->verb) &&
             (helper.only_if == nullptr || helper.only_if(step));
    });
    if (needed) text += fmt::format("{}\n", helper.source);
  }
  return text;
}

std::string with_helpers(const Steps& steps) {
  Speller spell;
  std::vector<std::string> lines{"presize({})"};
  // A long script goes in parts, each within Lua's limits on one function.
  constexpr std::size_t part_steps = 2000;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const bool in_parts = steps.size() > part_steps;
    if (in_parts && index % part_steps == 0) lines.emplace_back("do local function part()");
    lines.push_back(as_call(steps[index], spell));
    if (in_parts && ((index + 1) % part_steps == 0 || index + 1 == steps.size())) {
      lines.emplace_back("end part() end");
    }
  }
  lines.emplace_back("check()");
  const std::string opening = helpers_for(steps) + object_list(spell);
  const std::int64_t rounds = rounds_within(reproducer_checked_work, round_work(steps));
  if (rounds == 1) return fmt::format("{}{}\n", opening, fmt::join(lines, "\n"));
  return fmt::format("{}{}\n  {}\nend\n", opening, hot_loop(rounds), fmt::join(lines, "\n  "));
}

// Map verbs that mean what a verb of Lua's does become that verb.
Script in_lua_terms(Script script) {
  for (Operation& operation : script.operations) {
    Verb verb = operation.verb;
    if (info(verb).family == Family::lookup) verb = Verb::get;
    if (info(verb).family == Family::remove && verb != Verb::erase_range) verb = Verb::erase;
    if (verb == Verb::insert_or_assign) verb = Verb::set;
    if (verb == Verb::clear) verb = Verb::presize;
    if (verb == Verb::size) verb = Verb::walk;
    if (verb != operation.verb) operation.style = 0;
    operation.verb = verb;
  }
  return script;
}

std::string opening_comment(const Script& script) {
  std::set<std::string> left_out;
  if (script.settings.hash.kind != HashKind::good) left_out.emplace("forced hashes");
  if (script.settings.modulus != 0) left_out.emplace("an equality with a modulus");
  bool has_pointers = false;
  for (const Operation& operation : script.operations) {
    has_pointers |= operation.key.view().kind() == Kind::pointer ||
                    operation.value.view().kind() == Kind::pointer;
    if (operation.verb == Verb::fail_alloc) {
      left_out.emplace("failing allocation");
    } else if (!plain_verbs.has(operation.verb)) {
      left_out.insert(fmt::format("`{}`", info(operation.verb).name));
    }
  }
  std::string text =
      "-- From tablefuzz. Raises an error where a table is wrong, in Lua 5.1 to 5.4.\n";
  if (!left_out.empty()) {
    text += fmt::format(
        "-- Left out, as plain Lua cannot express it: {}.\n"
        "-- The failure may not show without that.\n",
        fmt::join(left_out, ", "));
  }
  if (has_pointers)
    text += "-- Plain Lua has no light userdata, so tables stand in for pointers.\n";
  return text;
}

}  // namespace
}  // namespace tablefuzz::lua_programs

namespace tablefuzz {

std::string lua_reproducer(const Script& script, bool stress_jit) {
  using namespace lua_programs;
  const Script translated = in_lua_terms(script);
  std::string text = opening_comment(translated);
  for (const Steps& steps : steps_by_table(translated, plain_verbs, stress_jit)) {
    const Statements statements = as_statements(steps);
    const std::int64_t rounds = rounds_within(reproducer_statement_work, statements.work);
    text += '\n' + (statements.complete ? statements.in_loop(rounds) : with_helpers(steps));
  }
  return text;
}

}  // namespace tablefuzz
