// A script is one test case: a few settings and a list of operations on two tables, a and b. It
// holds all that its run depends on, as plain values, and any script runs on any subject, so
// removing an operation never needs a repair.
//
// verb_table.h says what each operation does, settings.h what a script fixes for its whole run, and
// datum.h what keys and values are. A script has a text form for people and a byte form for
// fuzzers. This folder knows nothing of tables or of checking.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "tablefuzz/script/datum.h"
#include "tablefuzz/script/settings.h"
#include "tablefuzz/script/verb.h"

namespace tablefuzz {

// Arguments that the verb does not take stay at their defaults.
struct Operation {
  Verb verb = Verb::size;
  std::uint8_t table = 0;  // 0 for table a, 1 for table b
  Style style = 0;
  Literal key;
  Literal value;
  std::array<std::int64_t, 3> numbers{};
  std::uint8_t thread = 0;  // from 1; 0 in the set-up, and in a script without threads
  std::string name = {};    // for `call`: that of the user's operation

  friend bool operator==(const Operation&, const Operation&) = default;
};

struct Script {
  Settings settings;
  std::vector<Operation> operations;

  friend bool operator==(const Script&, const Script&) = default;
};

// An unreadable, mistyped or oversized script. The message names the place and the cause.
class ScriptError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace limits {
inline constexpr std::int64_t steps = 1 << 24;  // in a script, with bulk operations spelled out
inline constexpr std::size_t operations = 1 << 22;
inline constexpr std::size_t string_bytes = 65535;
inline constexpr std::size_t name_bytes = 64;
inline constexpr std::size_t file_bytes = std::size_t{256} << 20;
}  // namespace limits

// The keys of a `fill` or a `drain`: first, first + stride, ...
struct KeyRange {
  std::int64_t first;
  std::int64_t stride;  // negative when the range descends
  std::int64_t count;

  std::int64_t operator[](std::int64_t index) const { return first + index * stride; }
};
KeyRange key_range(const Operation& operation);

// A bulk operation is a loop. Round i makes each of these calls in turn, on `keys[i]`, and a `set`
// stores its key as the value. The ranges are equally long.
struct LoopCall {
  Verb verb;
  KeyRange keys;
};
std::vector<LoopCall> loop_of(const Operation& bulk);

// How many single steps the operation stands for: 1 unless it is a bulk or cost operation.
std::int64_t step_count(const Operation& operation);

// Brings the operation's numbers within their ranges and clears what its verb does not take.
void normalise(Operation& operation);

bool within_limits(const Script& script);

// The oldest format version that can hold the script. Scripts are written in that version, so that
// an earlier release can read every script that it could run.
int version_of(const Script& script);

}  // namespace tablefuzz
