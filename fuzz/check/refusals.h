// A table may turn a call down, but only for a reason that can be seen: it is full, its keys
// collide, or it takes no such argument. A refusal that none of these explains is a finding.
#pragma once

#include "checked_table.h"

namespace tablefuzz::check {

// No table is made to hold fewer, so a refusal at a smaller size is a bug.
inline constexpr std::size_t least_capacity = 4;
// How many keys a table is given before a search, to see whether it becomes full.
inline constexpr std::size_t probed_entries = 1100;

// Whether many of the keys that the table holds or is being given collide, under the script's hash
// or under a weak one of its own.
bool keys_collide(CheckedTable& checked);

// Whether the table may refuse this call, after which it would hold `needed` entries.
bool explains_refusal(CheckedTable& checked, const Call& call, std::size_t needed);

}  // namespace tablefuzz::check
