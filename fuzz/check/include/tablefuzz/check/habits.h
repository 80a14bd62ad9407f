// Learns how a table differs from std::unordered_map on purpose, before a search.
#pragma once

#include "tablefuzz/check/run.h"

namespace tablefuzz {

// Runs a script under a plan in a child process, where a crash or a hang is a failure.
using JudgeUnder = std::function<Result(const Script&, const Plan&)>;

// What is said of a table that Result::full_at shows to be full.
std::string full_table_note(std::size_t capacity);

// The plan, holding the table to the habits that it shows on a few small scripts.
Plan learn_habits(Plan plan, const JudgeUnder& judge);

}  // namespace tablefuzz
