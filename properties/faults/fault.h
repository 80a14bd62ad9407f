// The slips that can be planted in the tables of this folder. To add one: an entry here, a
// branch in its table, a row in catalogue.cpp and a script in witnesses/. To run the command on
// one: PLANTED_FAULT=NAME faulty_DESIGN --tablefuzz replay FILE.
#pragma once

#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace faults {

enum class Fault : std::uint8_t {
  none,

  // ChainedMap
  erasing_head_drops_chain,
  merge_keeps_cached_hash,
  copy_forgets_equality,
  walk_stops_before_last_bucket,
  rehash_zero_keeps_count,
  move_leaves_size,
  assignment_clears_first,
  swap_keeps_recent,
  chain_length_in_8_bits,
  copy_counts_in_16_bits,
  assign_reports_insertion,
  equality_is_one_sided,
  try_emplace_moves_early,
  assign_replaces_node,
  reserve_ignores_load,
  size_counted_before_node,
  failed_growth_leaks_node,
  move_ignores_allocator,
  erase_reads_dead_key,
  saturated_length_counts_down,
  rehash_hashes_while_moving,
  equality_walks_in_step,
  postfix_returns_next,
  sized_constructor_leaves_garbage,
  list_constructor_skips_search,
  load_factor_in_integers,
  bucket_masks_the_hash,
  insert_two_searches_head_only,
  erase_if_counts_survivors,

  // OpenMap
  last_slot_ends_run,
  insert_stops_at_erased_slot,
  erase_range_empties_slots,
  trim_does_not_wrap,
  growth_forgets_load_factor,
  growth_drops_far_entries,
  erase_skips_neighbour,
  assignment_in_place_keeps_hasher,
  copy_skips_erased_slots,
  erased_slots_uncounted,
  load_factor_unclamped,
  growth_places_in_16_bits,
  growth_limit_in_16_bits,
  failed_insert_stays_live,
  failed_insert_empties_slot,
  growth_moves_values,
  clear_skips_destructors,
  destructor_visits_erased_slots,
  erased_slots_never_reclaimed,
  purge_leaves_no_room,
  one_order_for_all_sizes,
  purge_strands_wrapped_entry,
  shrinking_fills_every_slot,
  large_clear_forgets_settings,
  consecutive_keys_double_table,

  // RobinMap
  shrinking_misses_long_runs,
  distance_in_16_bits,
  copy_shares_boxes,
  box_ignores_alignment,
  copied_entry_not_destroyed,
  strings_compared_up_to_nul,
  argument_read_after_growth,
  present_key_grows_table,
  deallocates_null,

  // Dictionary
  load_forgets_erased_slots,
  scan_counts_upwards,
  second_way_stops_at_erased_slot,
  reused_slot_keeps_its_place,

  // ScatterTable
  eviction_drops_tail,
  reused_node_loses_link,
  cleared_node_taken_as_free,
  last_array_key_stays_hashed,
  shrinking_drops_first_cut_key,
  next_refuses_cleared_key,
  next_assumes_one_traversal,
  clear_keeps_links,
  links_in_16_bits,
  rehash_counts_nil_value,
  array_grows_before_allocating,
  collector_skips_array,
  next_takes_zero_for_start,
  minus_zero_compared_by_bits,
  fraction_truncated,
  array_index_in_32_bits,
  nil_value_skips_key_check,
  length_ignores_hash_part,
  length_counts_cleared_keys,
  rehash_leaves_no_room,
  overwrite_moves_to_front,
  cached_length_half_checked,
  keys_compared_without_type,
  collector_stops_after_one_slice,
};

// Chosen as the program starts, so that each table is compiled once for all of its faults.
inline constexpr const char* fault_variable = "PLANTED_FAULT";
extern const Fault planted_fault;

inline bool planted(Fault fault) { return fault == planted_fault; }

// `number`, as a variable that is too narrow would hold it. An overflow takes no branch of its own,
// so coverage gives no hint of it.
template <class Narrow>
std::size_t narrowed(Fault fault, std::size_t number) {
  return planted(fault) ? static_cast<Narrow>(number) : number;
}

// Refuses a count of entries or slots that would overflow as it is rounded up.
inline void refuse_if_huge(std::size_t count) {
  if (count > SIZE_MAX / 64) throw std::length_error("too many slots");
}

}  // namespace faults
