// What runs do and check: a subject's contract, narrowed and widened by the user's choices.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tablefuzz/check/failure.h"
#include "tablefuzz/script/datum.h"
#include "tablefuzz/subject/choices.h"

namespace tablefuzz {

inline constexpr std::array<std::string_view, 3> exceptions_names{"none", "basic", "strong"};
inline std::string_view name_of(Exceptions promise) {
  return exceptions_names[static_cast<std::size_t>(promise)];
}

inline constexpr std::array<std::string_view, 3> order_names{"none", "sorted", "insertion"};

// How a table was seen to differ from std::unordered_map on purpose.
struct Habits {
  std::vector<std::string> notes;  // each habit, in plain words
};

struct Plan {
  // With the user's choices applied. Its verbs are all that run, those the checker builds too.
  Contract contract;
  // The fail- verbs that Exceptions::basic would add.
  VerbSet uninjected;
  // What a comparison with the model can ask for, even if the operation is skipped.
  bool has_size = false;
  bool has_walk = false;
  std::vector<Rule> skipped_rules;
  // Keys that the table keeps for itself, as to mark an empty slot. No call is given one.
  std::vector<std::int64_t> skipped_keys;

  bool strict = false;
  int threads = 1;
  Habits habits;

  bool checks(Rule rule) const;
  // Whether this call, on a key that is already projected, would use one of them.
  bool skips_key(Verb verb, Datum key) const;
};

// Throws std::invalid_argument for a name to skip that means nothing.
Plan make_plan(Contract contract, const Choices& choices = {});

}  // namespace tablefuzz
