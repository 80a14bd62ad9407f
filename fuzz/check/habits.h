// The closed list of habits: the ways in which real tables differ from std::unordered_map on
// purpose. A habit is a name, such as "emplace-overwrites", or a name and a value, such as
// "full-at=64".
#pragma once

#include <span>
#include <string>
#include <vector>

#include "tablefuzz/check/plan.h"

namespace tablefuzz {

using HabitNames = std::vector<std::string>;

// Before a search, a table is given this many keys under a good hash, to see whether it becomes
// full.
inline constexpr std::size_t probed_entries = 1100;

// The names that code outside the list uses.
namespace habit {
inline constexpr const char* insert_overwrites = "insert-overwrites";
inline constexpr const char* emplace_overwrites = "emplace-overwrites";
inline constexpr const char* insert_and_emplace_overwrite = "insert-and-emplace-overwrite";
inline constexpr const char* insert_key_value_overwrites = "insert-key-value-overwrites";
inline constexpr const char* insert_says_success = "insert-says-success";
inline constexpr const char* range_overwrites = "range-overwrites";
inline constexpr const char* list_keeps_last = "list-keeps-last";
inline constexpr const char* keeps_both = "keeps-both";
inline constexpr const char* unique_keys = "unique-keys";
inline constexpr const char* merge_leaves_source = "merge-leaves-source";
inline constexpr const char* at_throws_other = "at-throws-other";
inline constexpr const char* at_needs_key = "at-needs-key";
inline constexpr const char* full_at = "full-at";
inline constexpr const char* crashes_when_full = "crashes-when-full";
inline constexpr const char* gives_up_on_collisions = "gives-up-on-collisions";
inline constexpr const char* refuses_keys = "refuses-keys";
inline constexpr const char* rehash_ignores = "rehash-ignores";
inline constexpr const char* aborts_on_huge_counts = "aborts-on-huge-counts";
inline constexpr const char* ignores_huge_counts = "ignores-huge-counts";
inline constexpr const char* not_exception_safe = "not-exception-safe";
inline constexpr const char* no_aliased_arguments = "no-aliased-arguments";
inline constexpr const char* moves_entries = "moves-entries";
inline constexpr const char* invalid_after_move = "invalid-after-move";
inline constexpr const char* deallocates_null = "deallocates-null";
inline constexpr const char* offsetof_through_null = "offsetof-through-null";
inline constexpr const char* does_not_compile = "does-not-compile";
inline constexpr const char* unsafe_beside_writers = "unsafe-beside-writers";

inline std::string unsafe_member(const std::string& name) {
  return unsafe_beside_writers + ('=' + name);
}
// Whether the habit is one of those, for any member.
bool names_unsafe_member(const std::string& habit);
inline constexpr const char* contains_refreshes = "contains-refreshes";
inline constexpr const char* insert_refreshes = "insert-refreshes";
inline constexpr const char* overwrite_refreshes = "overwrite-refreshes";
inline constexpr const char* const_peeks = "const-peeks";

// These two are for a verb that takes_a_setting: "reserve-throws", "rehash-takes=8..4096".
std::string throws_in(Verb verb);
std::string takes_only(const ArgumentRange& range);
}  // namespace habit

// Narrows the plan by the habit. Throws std::invalid_argument, with the nearest right names, for
// one that is not in the list.
void assume(Plan& plan, const std::string& habit);

// How a table with the habit differs, as a sentence without its full stop.
std::string describe_habit(const std::string& habit);

// Whether a table must behave as the habit says once it is assumed. Other habits only allow more.
bool is_binding(const std::string& habit);

// Whether accepting these habits accepts that one. "refuses-keys=0,-1" covers "refuses-keys=0".
bool covers(const HabitNames& accepted, const std::string& habit);

}  // namespace tablefuzz
