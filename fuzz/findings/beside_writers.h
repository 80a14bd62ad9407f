// Tells whether a failure with threads needs a call that the table never promised to be safe beside
// writers. Such a failure is a difference.
#pragma once

#include "tablefuzz/findings/habit_trials.h"

namespace tablefuzz {

// The habit that names such a member, if the script fails only because its threads call it.
std::optional<std::string> unsafe_member_habit(HabitTrials& trials, const Script& script,
                                               const Failure& failure, const HabitNames& assumed);

}  // namespace tablefuzz
