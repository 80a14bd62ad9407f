// Why a script stopped before its end although no rule was broken. What was left of it has not been
// checked.
#pragma once

#include <cstdint>
#include <string_view>

namespace tablefuzz {

enum class Stop : std::uint8_t {
  none,
  table_gave_up,  // it refused calls or outgrew the memory limit, as it is allowed to
  skipped_rule,   // it broke a rule that is turned off, so its contents are unknown
  no_answer,      // the subject could not say what a call did
  open_outcome,   // correct tables may hold different entries after a call
  time_limit,
  work_limit,
  unnamed_entry,   // a user's operation stored a key or a value that no script can name
  too_many_calls,  // some of the user's operations were passed over, though the rest of it ran
};

// A sentence for people.
constexpr std::string_view reason_for(Stop stop) {
  switch (stop) {
    case Stop::none: break;
    case Stop::table_gave_up: return "The table gave up, as it is allowed to.";
    case Stop::skipped_rule: return "It broke a rule that is turned off.";
    case Stop::no_answer: return "The subject could not say what one of its calls did.";
    case Stop::open_outcome: return "Correct tables may differ after one of its calls.";
    case Stop::time_limit: return "It took too long.";
    case Stop::work_limit: return "It made the table hash and compare far more than it should.";
    case Stop::unnamed_entry:
      return "One of tablefuzz_operations stored a key or a value that no script can name.";
    case Stop::too_many_calls:
      return "It has so many calls of tablefuzz_operations on a large table that some were passed "
             "over.";
  }
  return "";
}

}  // namespace tablefuzz
