// What a failed run reports: the rules that it broke, and where.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

#include "tablefuzz/script/script.h"
#include "tablefuzz/subject/rule.h"

namespace tablefuzz {

// So that tests print a rule by its name.
inline std::ostream& operator<<(std::ostream& stream, Rule rule) { return stream << name_of(rule); }
std::optional<Rule> find_rule(std::string_view name);

// One broken rule.
struct Violation {
  Rule rule = Rule::error;
  std::string symptom;  // fixed words, the same for every instance of one bug
  std::string expected;
  std::string got;
  std::string habit = {};  // that would make it legal, if the checker can tell
};

// The user's hooks: tablefuzz_audit, and an operation of tablefuzz_operations.
enum class Hook : std::uint8_t { none, audit, operation };

// Where a run is. A tick is one change to a table, or one read; a bulk operation has many.
struct Position {
  std::size_t step = 0;  // the operation's index, or their count once the tables are destroyed
  std::uint64_t tick = 0;
  std::uint64_t compared_tick = 0;  // both tables matched their models after this tick
  Change change = Change::none;     // the last change, begun or done
  bool injected = false;            // an injected failure has happened
  Hook inside = Hook::none;         // the hook that is running
  // If `change` is Change::own, the name of that operation, with a NUL after it.
  std::array<char, limits::name_bytes + 1> own_operation{};
};

struct Failure {
  std::vector<Violation> violations;  // every rule broken at the step; never empty
  Position position;
  std::string log;  // what a process that died wrote, such as a sanitizer's report

  Rule rule() const { return violations.front().rule; }
  // The rule, the symptom and the last change, as in "get: stale, after insert". Minimising a
  // script preserves this, and failures that share it are taken for duplicates.
  std::string identity() const;
};

}  // namespace tablefuzz
