// A table refuses a call by throwing, or by a result that says so. That is legal if the table
// declares a max_size() and has reached it. It is a difference if the table is full at some other
// size, if its keys collide, or if it takes no such argument. Any other refusal is a bug.
#pragma once

#include "tablefuzz/check/checked_table.h"

namespace tablefuzz::check {

// No table is made to hold fewer, so a refusal at a smaller size is a bug.
inline constexpr std::size_t least_capacity = 4;

// Whether many of the keys that the table holds or is being given collide, under the script's hash
// or under a weak one of its own.
bool keys_collide(CheckedTable& checked);

// The size at which the table is declared or accepted to be full, or 0.
std::size_t known_capacity(const RunContext& context, Table& table);

struct RefusalVerdict {
  bool legal = false;
  std::string habit = {};  // that would make it legal, if there is one
};

// For a call after which the table would hold `needed` entries. With `only_if_full`, colliding keys
// are no reason.
RefusalVerdict judge_refusal(CheckedTable& checked, const Call& call, std::size_t needed,
                             bool only_if_full = false);

}  // namespace tablefuzz::check
