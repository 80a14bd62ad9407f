// The parts of the verbs' checks that more than one file uses, by the file that defines them.
#pragma once

#include "tablefuzz/check/checked_table.h"

namespace tablefuzz::check {

// entries.cpp. Where a habit lets the table keep an entry's value or take the offered one, this
// looks which it did, and does the same in the model.
void follow_overwrite(CheckedTable& checked, Record& record, Datum offered);
// Stores in the model the entries of a verb that takes_list.
void store_list(CheckedTable& checked, const Call& call);

// huge_counts.cpp. For a call with the style `huge`.
void check_huge_count(CheckedTable& checked, Call call);

// reentry.cpp. Readies the table and the model for a call with the style `reentrant`, and returns
// the call to make: its numbers are the key that is erased from within, and the value that does so.
Call prepare_reentry(CheckedTable& checked, Call call);

// queries.cpp
void check_size(CheckedTable& checked);

// traversals.cpp. Makes and checks a call of Table::walk.
void check_whole_walk(CheckedTable& checked, const Call& call);
// Whether a walk that edits changes the entry that it meets `visit`-th.
bool is_chosen(const Call& call, std::int64_t visit);

// scans.cpp
void check_scan(CheckedTable& checked, const Call& call);

// order.cpp. Checks that a traversal may meet this entry after the last one that it met.
void check_order(CheckedTable& checked, const Traversal& traversal, int lane, const Record& record);
void check_bound(CheckedTable& checked, const Call& call, const Answer& answer);

// tables.cpp. Fails unless every member that the table declares compiles, or is accepted not to.
void check_members_compile(CheckedTable& checked);
// Makes a moved-from table fit for use.
void clear_moved_from(CheckedTable& checked);

}  // namespace tablefuzz::check
