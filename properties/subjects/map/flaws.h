// The flaws of this folder's maps, of which one at a time is turned on.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

namespace faulty {

enum class Flaw : std::uint8_t {
  none,
  try_emplace_consumes,
  insert_steals_lvalue,
  erase_returns_begin,
  at_throws_another_type,
  empty_is_stale,
  range_runs_on,
  rehash_does_nothing,
  clear_forgets_functors,
  clear_forgets_load,
  copy_forgets_functors,
  relocates_by_memcpy,
  destroys_twice,
  leaks_an_element,
  frees_through_default_allocator,
  frees_null,
  load_is_rounded,
  bucket_is_next,
  bucket_size_is_capped,
  sized_map_is_not_empty,
  list_loses_its_last,
  list_joins_old_entries,
  large_erase_skips_one,
  // Of Sorted.
  postfix_returns_next,
  decrement_skips,
  trusts_hints,
  upper_bound_is_lower,
  range_holds_one,
  erases_one_of_many,
  reads_argument_late,
  moves_when_touched,
  load_drops_an_entry,
  maintain_drops_an_entry,
  // Of Forgetful.
  keeps_old_value,
  // Of Overloaded.
  const_insert_overwrites,
  arrow_gives_first_entry,
  // Of Loaded.
  copy_drops_load,
  move_drops_load,
  copy_assignment_keeps_load,
  move_assignment_keeps_load,
  swap_keeps_load,
  swap_gives_no_load_back,
  reserve_ignores_load,
  rehash_ignores_load,
  insert_says_success,
  // Of sized_maps.h.
  rounding_never_ends,
  count_is_cut_to_32_bits,
  reserve_doubles_to_nothing,
  refusal_empties,
  failed_allocation_empties,
  asserts_against_huge_counts,
  load_of_no_buckets_is_nan,
  takes_zero_buckets,
  never_grows,
  // Of flat_map.h.
  minus_loses_its_sign,
  ignores_comparator,
  free_swap_keeps_comparator,
  heterogeneous_emplace_overwrites,
  range_stops_at_present_key,
  destroys_before_erasing,
};
// A reproducer takes its flaw from the environment.
inline Flaw flaw =
    static_cast<Flaw>(std::getenv("FLAW") != nullptr ? std::stoi(std::getenv("FLAW")) : 0);

}  // namespace faulty
