// A table refuses a call by throwing, or by a result that says so. That is legal if the table
// declares a max_size() and has reached it. It is a difference if the table is full at some other
// size, if its keys collide, or if it takes no such argument. Any other refusal is a bug.
#pragma once

#include "tablefuzz/check/plan.h"
#include "tablefuzz/subject/subject.h"

namespace tablefuzz::check {

class CheckedTable;

// No real table is designed to hold fewer entries, so a refusal at a smaller size is a bug.
inline constexpr std::size_t least_capacity = 4;

// What an adapter's `set` returns has no agreed meaning: it may be a status, a slot or a count. So
// it is taken to mean failure only if it stands out from all that successful insertions returned.
class Statuses {
 public:
  void note_success(std::int64_t status);
  bool may_mean_failure(std::int64_t status) const;

 private:
  bool is_seen(std::int64_t status) const;

  // Two codes may both mean success, as for an empty slot and a reused one. With more than two
  // values, the result is a slot or a count.
  std::array<std::int64_t, 2> codes_{};
  std::size_t count_ = 0;  // of distinct statuses, up to one more than `codes_` holds
  bool has_negative_ = false;
};

// What a run has seen of refusals, on either table.
struct Refusals {
  std::size_t count = 0;             // of the legal ones
  std::array<Statuses, 5> statuses;  // by the WAY of set-by, with `set` at 0
};

// What may explain a refusal by one table, besides its contents.
struct RefusalEvidence {
  // After a reserve or the like: how many entries a table that never grows must still take.
  std::optional<std::size_t> given_room;
  std::size_t most_comparisons = 0;  // of keys, in any one call
  CheckedTable* source = nullptr;    // the table that the call in progress takes entries from
};

// Whether many of the keys that the table holds or is being given collide, under the script's hash
// or under a weak one of its own.
bool keys_collide(CheckedTable& checked);

// The size at which the table is declared or accepted to be full, or 0.
std::size_t known_capacity(const Plan& plan, Table& table);

struct RefusalVerdict {
  bool legal = false;
  std::string habit = {};  // that would make it legal, if there is one
};

// For a call after which the table would hold `needed` entries. With `only_if_full`, colliding keys
// are no reason.
RefusalVerdict judge_refusal(CheckedTable& checked, const Call& call, std::size_t needed,
                             bool only_if_full = false);

// For calls that threads made at once, after which the table may hold up to `needed` entries, and
// of which some `threw`. Nobody knows what the table held at each call, so this says only whether
// it could have had a legal reason to refuse one.
bool may_have_refused(const Plan& plan, Table& table, std::size_t needed, bool threw);

}  // namespace tablefuzz::check
