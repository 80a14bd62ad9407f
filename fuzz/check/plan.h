// A Plan says which verbs a run makes and which rules it checks. It is a subject's contract, with
// the user's choices and the accepted habits applied.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tablefuzz/check/failure.h"
#include "tablefuzz/check/roles.h"
#include "tablefuzz/script/datum.h"
#include "tablefuzz/subject/choices.h"

namespace tablefuzz {

inline constexpr std::array<std::string_view, 3> exceptions_names{"none", "basic", "strong"};
inline std::string_view name_of(Exceptions promise) {
  return exceptions_names[static_cast<std::size_t>(promise)];
}

inline constexpr std::array<std::string_view, 3> order_names{"none", "sorted", "insertion"};
inline constexpr std::array<std::string_view, 3> eviction_names{"any", "lru", "fifo"};

// What kind of table a subject is. make_model picks the Model by it, and that has the rules.
struct TableKind {
  bool repeated_keys = false;
  Order order = Order::none;
  // Keys and values are of any Kind, and nil is the value of an absent key. Otherwise they are
  // integers.
  bool holds_any_datum = false;
  std::optional<Eviction> evicts = {};  // it is a cache
};

// The arguments of rehash, max-load or the like that a table does not assert against.
struct ArgumentRange {
  Verb verb;
  std::int64_t least = 0;
  std::int64_t most = INT64_MAX;
  bool powers_of_two = false;  // and perhaps 0
};

// Whether the verb's number is a capacity or a load factor, which a table may refuse.
constexpr bool takes_a_setting(Verb verb) {
  return info(verb).is(trait::makes_room) || verb == Verb::max_load;
}

// What the habits that a plan assumes allow. habits.h has their names.
struct Habits {
  std::vector<std::string> names;

  enum class AtAbsentKey : std::uint8_t { throws_out_of_range, throws_anything, undefined };
  AtAbsentKey at_absent_key = AtAbsentKey::throws_out_of_range;
  // The verbs that replace the value of a key that is present: in any table, and in this one.
  static constexpr VerbSet always_overwriting{Verb::set, Verb::set_by, Verb::insert_or_assign,
                                              Verb::assign_from};
  VerbSet overwriting = always_overwriting;
  bool range_may_overwrite = false;  // and so may a list
  bool list_may_keep_last = false;
  bool keeps_both = false;
  bool merge_leaves_source = false;
  std::size_t capacity = 0;        // the size at which it is full, or 0
  bool crashes_when_full = false;  // so no call may need room for more than Table::max_size
  bool gives_up_on_collisions = false;
  bool insert_says_success = false;
  bool rehash_ignores = false;
  bool aborts_on_huge_counts = false;
  bool ignores_huge_counts = false;
  bool moves_entries = false;
  bool invalid_after_move = false;
  bool deallocates_null = false;
  bool offsetof_through_null = false;
  // The calls that count as a use of a cache's entry, besides those that its policy names.
  bool contains_refreshes = false;
  bool insert_refreshes = false;
  bool overwrite_refreshes = false;
  bool const_peeks = false;  // a lookup through a const cache is no use
  VerbSet throwing;  // the verbs that may throw on an argument that an empty table refuses too
  std::vector<ArgumentRange> arguments;
  VerbSet left_out;  // the verbs that a script may have, but that are passed over

  bool takes_argument(Verb verb, std::int64_t number) const;
};

struct Plan {
  // The subject's, with the user's choices applied. Its verbs are all that are run, including those
  // that the checker builds from others.
  Contract contract;
  // The subject or the user has said what holds after an exception, so breaking that is a bug.
  bool exceptions_declared = false;
  // The fail- verbs that --exceptions none has turned off.
  VerbSet uninjected;
  // What a comparison with the model can ask for, even if the operation is skipped.
  bool has_size = false;
  bool has_walk = false;
  // The verb that carries out a `set`, and so a fill: `insert` or the like, if the table has no
  // `set` of its own or that is skipped.
  Verb store_verb = Verb::set;
  std::vector<Rule> skipped_rules;
  // Keys that the table keeps for itself, as to mark an empty slot. No call is given one.
  std::vector<std::int64_t> skipped_keys;

  TableKind kind;
  int threads = 1;
  Roles roles;
  Habits habits;

  bool checks(Rule rule) const;
  // Whether this call, on a key that is already projected, would use one of `skipped_keys`.
  bool skips_key(Verb verb, Datum key) const;
};

// Makes the plan one for a table that keeps equal keys side by side.
void let_keys_repeat(Plan& plan);

// The plan assumes the habits of the choices and, unless they are strict, those of the contract.
// Throws std::invalid_argument for a habit or a name to skip that means nothing.
Plan make_plan(Contract contract, const Choices& choices = {});

}  // namespace tablefuzz
