// A locked table that has every member of an Adapter that threads may call. Its walks let go of the
// lock between entries, and its count lags behind them, as a correct concurrent table's may.
#pragma once

#include <cstdint>
#include <memory>

#include "tablefuzz/subject/declared_roles.h"

namespace tablefuzz {
class Subject;
}

namespace shared_table {

// None of these is a data race, so only the model can find them.
enum class Slip : std::uint8_t {
  none,
  walk_counts_entries,   // and so misses one when an earlier one is erased
  walk_meets_draft,      // `insert` shows a value to walks before it knows whether it may store it
  scan_counts_entries,   // as the walk
  size_counts_attempts,  // `insert` counts its key first, and takes that back if it is present
  reserve_hides_entries,
  reserve_breaks_reads,  // past 200 entries, so that the next walk aborts
  maintain_hides_entries,
  clear_forgets_count,  // also on one thread
  erase_if_erases_next,
  insert_looks_first,  // two writers may both insert one key
  erase_looks_first,
  bump_hides_entries,  // the user's operation `bump`
};

// The slip is switched on in this process, and in those that it forks.
std::unique_ptr<tablefuzz::Subject> make_subject(Slip slip, tablefuzz::DeclaredRoles roles = {},
                                                 bool has_set = true);

// Without a slip, and with these operations of the user's in place of `bump`: "erase-below" and
// "pop", which are not atomic, "contains", and "compact", which loses the writes beside it.
std::unique_ptr<tablefuzz::Subject> make_subject_with(std::vector<std::string> operations,
                                                      tablefuzz::DeclaredRoles roles);

}  // namespace shared_table
