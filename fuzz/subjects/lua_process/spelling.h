// A script's operations and literals, as Lua source needs them.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "tablefuzz/script/script.h"

namespace tablefuzz::lua_programs {

// All that plain Lua can do to a table.
inline constexpr VerbSet plain_verbs{
    Verb::get,   Verb::set,        Verb::erase,    Verb::length,     Verb::next,         Verb::walk,
    Verb::step,  Verb::walk_erase, Verb::walk_set, Verb::set_cursor, Verb::erase_cursor, Verb::fill,
    Verb::drain, Verb::churn,      Verb::presize,  Verb::collect};

struct Step {
  std::size_t index;  // in the script
  const Operation* operation;
  bool hot_nan;  // it sets a NaN key, which a compiled store is to be given too
};
using Steps = std::vector<Step>;

// The operations with these verbs, for each table that has any. No verb of Lua's joins two tables,
// so a program takes one after the other.
std::vector<Steps> steps_by_table(const Script& script, VerbSet verbs, bool hot_nan);

// With bulk operations spelled out.
std::int64_t work_of(const Steps& steps);

// The same, in time: a fresh table, a collection and a hot NaN each count as several operations.
std::int64_t round_work(const Steps& steps);
inline constexpr std::int64_t collection_work = 40;

// Whether it is to be rawget, rawset or pairs, in place of indexing or `next`.
bool is_variant(const Operation& operation);

// Whether it is a `set` that must raise an error: of a nil key, or of a NaN.
bool is_refused(const Operation& operation);

// A constructor of an empty table with about the room that a `presize` asks for.
std::string presized_table(const Operation& presize);

// Spells keys and values as expressions that every Lua reads. Objects, and pointers too, which
// plain Lua lacks, are the elements of a list called `objects`.
class Speller {
 public:
  std::string operator()(Datum datum);
  std::string operator()(const Literal& literal) { return (*this)(literal.view()); }

  // What the script calls each element of that list.
  const std::vector<std::string>& objects() const { return objects_; }

 private:
  std::vector<std::string> objects_;
  std::map<std::string, std::size_t> places_;
};

// The statements that make that list, if it is needed.
std::string object_list(const Speller& speller);

// Defines same(left, right): whether two keys or values are alike, as the model sees it.
inline constexpr std::string_view same_function = R"(local function same(left, right)
  if left ~= right then return left ~= left and right ~= right end
  return not math.type or math.type(left) == math.type(right)
end
)";

// Defines compiled_store_takes(key). A NaN has the type of a good key, so a JIT's guards let it by.
inline constexpr std::string_view compiled_store_function =
    R"(-- Whether a store that a JIT has compiled for fractions takes the key without an error.
local function compiled_store_takes(key)
  local t, keys = {}, {}
  for index = 1, 200 do keys[index] = index + 0.5 end
  keys[200] = key
  return pcall(function() for index = 1, 200 do t[keys[index]] = true end end)
end
)";
inline constexpr std::int64_t compiled_store_work = 200;

// The line that opens a loop of this many rounds.
std::string hot_loop(std::int64_t rounds);

}  // namespace tablefuzz::lua_programs
