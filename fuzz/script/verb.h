// What can be said of a verb, which is the name of an operation such as `get` or `rehash`. The
// verbs themselves are in verb_table.h.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>

namespace tablefuzz {

// verb_table.h lists them.
enum class Verb : std::uint8_t;
// The room in a VerbSet.
inline constexpr std::size_t most_verbs = 128;

// Verbs of one family reach a subject through the same call and are checked alike.
enum class Family : std::uint8_t {
  lookup,
  store,
  remove,
  query,
  traverse,
  bulk,
  adjust,
  combine,
  fault,
  cost,
  schedule,
  lua,
  own,  // one of the user's tablefuzz_operations, which the operation names
};

// Words after an operation's arguments that choose among a call's overloads. A subject without
// that overload makes the plain call.
using Style = std::uint16_t;
namespace style {
inline constexpr Style constant = 1;     // a const table or const_iterator; on a Lua-style table's
                                         // walk, its own iteration in place of `next`
inline constexpr Style moved = 2;        // the arguments are rvalues
inline constexpr Style hinted = 4;       // with a hint iterator
inline constexpr Style transparent = 8;  // the key is of another type
inline constexpr Style aliased = 16;     // the key is a reference to the stored key
inline constexpr Style allocator = 32;   // the constructor that also takes an allocator
inline constexpr Style postfix = 64;     // the iterator moves on by it++
inline constexpr Style backward = 128;   // from the last entry to the first
inline constexpr Style repeated = 256;  // the list ends with its first key again, and another value
// A Lua traversal runs in a coroutine, which yields to a collection on its way.
inline constexpr Style suspended = 512;
// The first number is an index into the counts of huge_counts.h. A subject is handed the count.
inline constexpr Style huge = 1 << 10;
inline constexpr Style jumping = 1 << 11;  // a random-access iterator's arithmetic is checked too
inline constexpr Style free = 1 << 12;     // the function that is no member, as swap(a, b)
inline constexpr Style ranged = 1 << 13;   // the overload that takes a range and not two iterators
// As `transparent`, where the standard allows that from C++23 or C++26. The table may make its own
// key of the argument.
inline constexpr Style heterogeneous = 1 << 14;
inline constexpr Style reentrant = 1 << 15;  // the destructor of the entry's value erases KEY ^ 1
// Indexed by bit.
inline constexpr std::array<std::string_view, 16> names{
    "const",   "moved",    "hinted",        "transparent", "aliased", "allocator",
    "postfix", "backward", "repeated",      "suspended",   "huge",    "jumping",
    "free",    "ranged",   "heterogeneous", "reentrant"};
}  // namespace style

// What a whole-number argument means, which tells the generator and the shrinker how to treat it.
enum class Role : std::uint8_t { key, amount, choice };

struct Parameter {
  std::string_view name;
  Role role;
  std::int64_t least;
  std::int64_t most;
  bool optional = false;  // left out, it is `least`; only the last word of a line may be
};

// What an operation does to a table, whichever verb does it.
enum class Change : std::uint8_t {
  none,
  insert,
  overwrite,
  erase,
  erase_range,
  clear,
  resize,
  collect,
  copy,
  move,
  swap,
  merge,
  load,
  sort,
  own,  // anything: the user's operation says what
};

// What one operation costs a correct table.
enum class Work : std::uint8_t {
  one_call,
  per_step,     // a call for each of its steps: see step_count
  whole_table,  // a pass over every entry or slot
};

using Traits = std::uint8_t;
namespace trait {
// An injected failure may strike in it. The other calls are commonly noexcept, where a failure
// could only end the program.
inline constexpr Traits may_throw = 1;
inline constexpr Traits replaces = 2;    // the table's old contents go
inline constexpr Traits copies = 4;      // it cannot run on elements that only move
inline constexpr Traits makes_room = 8;  // its numbers are a capacity to allocate
inline constexpr Traits aliases = 16;    // an argument refers to an entry of the table itself
}  // namespace trait

class VerbSet {
 public:
  constexpr VerbSet() = default;
  constexpr VerbSet(std::initializer_list<Verb> verbs) {
    for (const Verb verb : verbs) add(verb);
  }

  constexpr bool has(Verb verb) const { return (words_[word(verb)] & bit(verb)) != 0; }
  constexpr bool has_all(VerbSet verbs) const {
    verbs.remove(*this);
    return verbs.empty();
  }
  constexpr bool empty() const { return *this == VerbSet(); }
  constexpr void add(Verb verb) { words_[word(verb)] |= bit(verb); }
  constexpr void add(VerbSet verbs) {
    for (std::size_t index = 0; index < words_.size(); ++index)
      words_[index] |= verbs.words_[index];
  }
  constexpr void remove(Verb verb) { words_[word(verb)] &= ~bit(verb); }
  constexpr void remove(VerbSet verbs) {
    for (std::size_t index = 0; index < words_.size(); ++index)
      words_[index] &= ~verbs.words_[index];
  }
  friend constexpr bool operator==(VerbSet, VerbSet) = default;

 private:
  static constexpr std::size_t word(Verb verb) { return static_cast<std::size_t>(verb) / 64; }
  static constexpr std::uint64_t bit(Verb verb) {
    return std::uint64_t{1} << static_cast<unsigned>(verb) % 64;
  }
  std::array<std::uint64_t, most_verbs / 64> words_{};
};

// The kinds of table whose user would expect a verb to be tested, and is told when it is not.
enum class UsualIn : std::uint8_t {
  all,
  maps,
  sorted_maps,
  lua,
  few,  // it needs a rare member, or an option
};

// Arguments come in this order: the name of an operation of Family::own, key, numbers, value, style
// words.
struct VerbInfo {
  Verb verb;
  std::string_view name;
  Family family;
  bool takes_key;
  std::span<const Parameter> numbers;
  bool takes_value;
  Style styles;
  UsualIn usual_in = UsualIn::few;
  Change change = Change::none;
  Work work = Work::one_call;
  Traits traits = 0;
  // For a verb that the checker builds from others, such as `fill` from `set`: those others. No
  // subject is handed such a verb.
  VerbSet made_of = {};

  constexpr bool is(Traits wanted) const { return (traits & wanted) != 0; }
};

std::optional<Verb> find_verb(std::string_view name);
std::string_view name_of(Change change);

}  // namespace tablefuzz

#include "tablefuzz/script/verb_table.h"
