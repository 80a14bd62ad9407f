// What the search asks of a verb, answered from its row.
#pragma once

#include "tablefuzz/script/script.h"

namespace tablefuzz::search {

// Whether random scripts may hold the verb. A cost verb runs alone in a script of its own, and
// `switch` is written only by the generator of scripts with threads.
constexpr bool is_generated(const VerbInfo& verb) {
  return verb.family != Family::cost && verb.family != Family::schedule;
}

// One call, about one entry of one table.
constexpr bool is_on_one_key(const VerbInfo& verb) {
  return verb.takes_key && verb.work == Work::one_call && verb.family != Family::combine &&
         verb.change != Change::erase_range;
}

// It may take entries out of a table, other than by replacing them all.
constexpr bool erases(const VerbInfo& verb) {
  return verb.change == Change::erase || verb.change == Change::erase_range ||
         verb.made_of.has(Verb::erase) || (verb.change == Change::merge && verb.takes_key);
}

// Its numbers are those of a KeyRange.
constexpr bool takes_range(const VerbInfo& verb) {
  return verb.family == Family::bulk && verb.verb != Verb::churn;
}

// Whether the number of this index names one key, as SOURCE does, and is not the end of a range.
constexpr bool is_single_key(const VerbInfo& verb, std::size_t index) {
  return verb.family != Family::bulk && verb.numbers[index].role == Role::key;
}

// Whether the verb's amounts measure its work, as the count of `reserve` does. For other verbs,
// such as `step`, an amount is only an upper bound.
constexpr bool is_sized(const VerbInfo& verb) {
  return verb.work == Work::per_step || verb.is(trait::makes_room) || verb.family == Family::lua;
}

// The sum of the operation's amounts.
inline std::int64_t amount_of(const Operation& operation) {
  const std::span<const Parameter> numbers = info(operation.verb).numbers;
  std::int64_t sum = 0;
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    if (numbers[index].role == Role::amount) sum += operation.numbers[index];
  }
  return sum;
}

}  // namespace tablefuzz::search
