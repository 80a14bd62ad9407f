// What a subject has and what it promises. Nothing outside it is generated or checked.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tablefuzz/script/datum.h"
#include "tablefuzz/script/settings.h"
#include "tablefuzz/script/verb.h"
#include "tablefuzz/subject/declared_roles.h"

namespace tablefuzz {

// What holds after an allocation, a hash or an element throws.
enum class Exceptions : std::uint8_t {
  none,    // nothing, so no failure is injected
  basic,   // size, traversal and lookup agree, and nothing leaks
  strong,  // also, a failed call on one entry, or a failed resize, changes nothing
};

// The keys and values that a subject is handed, and must hand back. The checker turns any other
// literal of a script into one of these.
enum class Domain : std::uint8_t {
  integers,     // Kind::integer alone
  integer_set,  // the same keys; every value is the integer 0
  lua51,        // every kind but Kind::integer: all numbers are reals
  lua54,        // every kind; a real key with a whole value comes back as an integer
};

// The order in which a traversal meets the entries.
enum class Order : std::uint8_t { none, sorted, insertion };

// Which entry a full cache drops to make room for a new key.
enum class Eviction : std::uint8_t {
  any,
  lru,   // the one that was least recently looked up or stored
  fifo,  // the one that was inserted first
};

// A member that a table declares, but that does not compile once it is called.
struct UncompiledMember {
  std::string name;   // as the table's user calls it, such as "contains"
  std::string error;  // the compiler's first
  std::string call;   // a C++ statement that makes the call, in the words of source.h
};

struct Contract {
  std::string name;
  std::string summary;  // one line, for `list`

  // The verbs that the tables serve. A subject names only those that reach it: the checker builds
  // fill, drain, churn, erase-cursor, set-cursor and the cost verbs from `set`, `erase` and `step`.
  // It names a fail- verb where it asks Environment::fails, or allocates from the ledger.
  VerbSet verbs;
  // Those that it also serves if references are declared stable: walk-erase, as erase(it++).
  VerbSet stable_verbs;
  // The style words, such as `const` or `moved`, for which it makes a different call.
  Style styles = 0;

  // In a Lua domain a nil or NaN key is refused by `set` (with KeyRefused) and reads as absent,
  // `set` is handed nil values, and a traversal outlives the clearing or overwriting of any entry.
  Domain domain = Domain::integers;
  bool objects = false;   // it takes Kind::object; otherwise it is handed a pointer instead
  int integer_bits = 64;  // in an integer domain, keys and values fit this many signed bits
  int value_bits = 64;    // and values this many, where that is fewer

  // Which of a script's Settings it follows: the hash, the equality, unequal allocators, and the
  // kinds of element.
  bool follows_hash = false;
  bool follows_modulus = false;
  bool follows_allocators = false;
  std::vector<Elements> elements{Elements::plain};
  VerbSet copying_verbs;  // those it lacks with Elements::move_only

  // Its own hash is easy to defeat (std::hash of an integer), so chosen keys collide under it.
  bool weak_own_hash = false;

  // What it promises. If it promises nothing but has fail- verbs, it is held to the standard's
  // basic guarantee, and breaking that is a difference.
  Exceptions exceptions = Exceptions::none;
  bool stable_references = false;  // an entry keeps its address (Answer::address) while it lives
  bool stable_reserve = false;     // after `reserve N`, inserting up to N entries never rehashes

  // Lines for the user on what was detected, and what will not be tested and why.
  std::vector<std::string> notes;

  // Equal keys may be held side by side.
  bool repeated_keys = false;
  Order order = Order::none;  // Table::precedes gives that of a sorted table
  // Its keys and values are types of its own, which integers stand for: see Table::key_class.
  bool own_types = false;
  int ways_to_set = 1;  // 1 for `set`, plus the number of WAYs of set-by that it has
  // The verbs that several threads may call at once.
  VerbSet concurrent_verbs;
  // Keys that the table keeps for itself, as to mark an empty slot. No call is given one.
  std::vector<std::int64_t> reserved_keys;
  bool ephemerons = false;  // in a table with weak keys, a value does not keep its own key alive

  std::vector<std::string> habits;  // accepted on every user's behalf, as by --habit
  std::vector<UncompiledMember> uncompiled;
  // For a table whose writers may run at once. make_plan then works out `concurrent_verbs` from it.
  std::optional<DeclaredRoles> roles;
  // The largest count that its reserve, rehash and constructor take as it is. With 0, it is given
  // no huge count. A subject that has one must allocate in this process, and cast Call::numbers to
  // std::size_t.
  std::uint64_t largest_count = 0;
  // It was compiled with -fno-exceptions, so where the standard's map throws, it can only abort.
  bool built_without_exceptions = false;

  // The user's hooks: the names that `call` takes (see Table::call_own), and tablefuzz_audit.
  std::vector<std::string> own_operations;
  bool own_audit = false;
  bool hooks_need_plain = false;  // the tables have them only with Elements::plain

  // Without own_types: the table is given a string for each integer.
  bool string_keys = false;
  bool string_values = false;

  bool lua_rules() const { return domain == Domain::lua51 || domain == Domain::lua54; }
};

}  // namespace tablefuzz
