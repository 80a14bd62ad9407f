#include "catalogue.h"

#include <cstdio>
#include <cstdlib>

namespace faults {
namespace {

#define FAULT(name) Fault::name, #name

// For the last column: what the benchmark's baselines lack in order to show a fault.
constexpr std::string_view lacks_length = "thousands of operations, or 256 keys in one run";
constexpr std::string_view lacks_functors = "functors or allocators that differ between tables";
constexpr std::string_view lacks_failures = "injected failures";
constexpr std::string_view lacks_check = "the check";
constexpr std::string_view lacks_call = "the call or the key";
constexpr std::string_view lacks_test = "a test of this table";

constexpr FaultInfo rows[] = {
    {FAULT(erasing_head_drops_chain), Design::chained, Kind::chain, "get"},
    {FAULT(merge_keeps_cached_hash), Design::chained, Kind::growth, "get", "", lacks_functors},
    {FAULT(copy_forgets_equality), Design::chained, Kind::growth, "settings", "", lacks_functors},
    {FAULT(walk_stops_before_last_bucket), Design::chained, Kind::traversal, "walk"},
    {FAULT(rehash_zero_keeps_count), Design::chained, Kind::state, "crash"},
    {FAULT(move_leaves_size), Design::chained, Kind::state, "size"},
    {FAULT(assignment_clears_first), Design::chained, Kind::state, "get"},
    {FAULT(swap_keeps_recent), Design::chained, Kind::state, "crash"},
    {FAULT(chain_length_in_8_bits), Design::chained, Kind::full, "get", "", lacks_length},
    {FAULT(copy_counts_in_16_bits), Design::chained, Kind::full, "get", "", lacks_length},
    {FAULT(assign_reports_insertion), Design::chained, Kind::result, "result"},
    {FAULT(equality_is_one_sided), Design::chained, Kind::result, "result"},
    {FAULT(try_emplace_moves_early), Design::chained, Kind::result, "argument", "", lacks_check},
    {FAULT(assign_replaces_node), Design::chained, Kind::result, "reference", "--stable-references",
     lacks_check},
    {FAULT(reserve_ignores_load), Design::chained, Kind::growth, "reserve",
     "--stable-reserve --habit rehash-ignores", lacks_check},
    {FAULT(size_counted_before_node), Design::chained, Kind::failure, "size", "", lacks_failures},
    {FAULT(failed_growth_leaks_node), Design::chained, Kind::failure, "leak", "", lacks_failures},
    {FAULT(move_ignores_allocator), Design::chained, Kind::lifetime, "allocator", "",
     lacks_functors},
    {FAULT(erase_reads_dead_key), Design::chained, Kind::lifetime, "crash"},
    {FAULT(saturated_length_counts_down), Design::chained, Kind::full, "get", "", lacks_length},
    {FAULT(rehash_hashes_while_moving), Design::chained, Kind::failure, "size", "", lacks_failures},
    {FAULT(equality_walks_in_step), Design::chained, Kind::result, "result"},
    {FAULT(postfix_returns_next), Design::chained, Kind::traversal, "walk", "", lacks_call},
    {FAULT(sized_constructor_leaves_garbage), Design::chained, Kind::state, "crash", "",
     lacks_call},
    {FAULT(list_constructor_skips_search), Design::chained, Kind::result, "get", "", lacks_call},
    {FAULT(load_factor_in_integers), Design::chained, Kind::result, "result", "", lacks_call},
    {FAULT(bucket_masks_the_hash), Design::chained, Kind::result, "result", "", lacks_call},
    {FAULT(insert_two_searches_head_only), Design::chained, Kind::result, "walk", "", lacks_call},
    {FAULT(erase_if_counts_survivors), Design::chained, Kind::result, "result", "", lacks_call},

    {FAULT(last_slot_ends_run), Design::open, Kind::chain, "get"},
    {FAULT(insert_stops_at_erased_slot), Design::open, Kind::chain, "get"},
    {FAULT(erase_range_empties_slots), Design::open, Kind::chain, "get"},
    {FAULT(trim_does_not_wrap), Design::open, Kind::chain, "crash"},
    {FAULT(growth_forgets_load_factor), Design::open, Kind::growth, "settings", "", lacks_check},
    {FAULT(growth_drops_far_entries), Design::open, Kind::growth, "get", "", lacks_length},
    {FAULT(erase_skips_neighbour), Design::open, Kind::traversal, "iterator"},
    {FAULT(assignment_in_place_keeps_hasher), Design::open, Kind::state, "get", "", lacks_functors},
    {FAULT(copy_skips_erased_slots), Design::open, Kind::state, "get"},
    {FAULT(erased_slots_uncounted), Design::open, Kind::full, "hang"},
    {FAULT(load_factor_unclamped), Design::open, Kind::full, "hang"},
    {FAULT(growth_places_in_16_bits), Design::open, Kind::full, "get", "", lacks_length},
    {FAULT(growth_limit_in_16_bits), Design::open, Kind::full, "memory", "", lacks_length},
    {FAULT(failed_insert_stays_live), Design::open, Kind::failure, "size", "", lacks_failures},
    {FAULT(failed_insert_empties_slot), Design::open, Kind::failure, "get", "", lacks_failures},
    {FAULT(growth_moves_values), Design::open, Kind::failure, "get", "--exceptions strong",
     lacks_failures},
    {FAULT(clear_skips_destructors), Design::open, Kind::lifetime, "leak"},
    {FAULT(destructor_visits_erased_slots), Design::open, Kind::lifetime, "lifetime"},
    {FAULT(erased_slots_never_reclaimed), Design::open, Kind::cost, "cost-memory", "", lacks_check},
    {FAULT(purge_leaves_no_room), Design::open, Kind::cost, "cost-churn", "--cost", lacks_check},
    {FAULT(one_order_for_all_sizes), Design::open, Kind::cost, "cost-reinsert", "--cost",
     lacks_check},
    {FAULT(purge_strands_wrapped_entry), Design::open, Kind::chain, "get"},
    {FAULT(shrinking_fills_every_slot), Design::open, Kind::full, "hang"},
    {FAULT(large_clear_forgets_settings), Design::open, Kind::state, "settings", "", lacks_length},
    {FAULT(consecutive_keys_double_table), Design::open, Kind::cost, "cost-memory", "",
     lacks_check},

    {FAULT(eviction_drops_tail), Design::engine, Kind::chain, "get"},
    {FAULT(reused_node_loses_link), Design::engine, Kind::chain, "get"},
    {FAULT(cleared_node_taken_as_free), Design::engine, Kind::chain, "get"},
    {FAULT(last_array_key_stays_hashed), Design::engine, Kind::growth, "get"},
    {FAULT(shrinking_drops_first_cut_key), Design::engine, Kind::growth, "get"},
    {FAULT(next_refuses_cleared_key), Design::engine, Kind::traversal, "walk"},
    {FAULT(next_assumes_one_traversal), Design::engine, Kind::traversal, "next", "", lacks_call},
    {FAULT(clear_keeps_links), Design::engine, Kind::state, "audit"},
    {FAULT(links_in_16_bits), Design::engine, Kind::full, "get", "", lacks_length},
    {FAULT(rehash_counts_nil_value), Design::engine, Kind::result, "size"},
    {FAULT(array_grows_before_allocating), Design::engine, Kind::failure, "get", "",
     lacks_failures},
    {FAULT(collector_skips_array), Design::engine, Kind::lifetime, "crash"},
    {FAULT(next_takes_zero_for_start), Design::engine, Kind::keys, "walk"},
    {FAULT(minus_zero_compared_by_bits), Design::engine, Kind::keys, "get"},
    {FAULT(fraction_truncated), Design::engine, Kind::keys, "get"},
    {FAULT(array_index_in_32_bits), Design::engine, Kind::keys, "get", "", lacks_call},
    {FAULT(nil_value_skips_key_check), Design::engine, Kind::keys, "error"},
    {FAULT(length_ignores_hash_part), Design::engine, Kind::length, "length"},
    {FAULT(length_counts_cleared_keys), Design::engine, Kind::length, "length"},
    {FAULT(rehash_leaves_no_room), Design::engine, Kind::cost, "cost-churn", "--cost", lacks_check},
    {FAULT(overwrite_moves_to_front), Design::engine, Kind::traversal, "walk"},
    {FAULT(cached_length_half_checked), Design::engine, Kind::length, "length"},
    {FAULT(keys_compared_without_type), Design::engine, Kind::keys, "get"},
    {FAULT(collector_stops_after_one_slice), Design::engine, Kind::lifetime, "crash", "",
     lacks_length},

    {FAULT(shrinking_misses_long_runs), Design::robin, Kind::growth, "get", "", lacks_test},
    {FAULT(distance_in_16_bits), Design::robin, Kind::full, "get", "", lacks_test},
    {FAULT(copy_shares_boxes), Design::robin, Kind::lifetime, "crash", "", lacks_test},
    {FAULT(box_ignores_alignment), Design::robin, Kind::lifetime, "crash", "", lacks_test},
    {FAULT(copied_entry_not_destroyed), Design::robin, Kind::lifetime, "leak", "", lacks_test},
    {FAULT(strings_compared_up_to_nul), Design::robin, Kind::keys, "get", "", lacks_test},
    {FAULT(argument_read_after_growth), Design::robin, Kind::lifetime, "crash", "", lacks_test},
    {FAULT(present_key_grows_table), Design::robin, Kind::growth, "reference", "", lacks_test},
    {FAULT(deallocates_null), Design::robin, Kind::lifetime, "allocator", "", lacks_test},

    {FAULT(load_forgets_erased_slots), Design::adapter, Kind::full, "hang", "", lacks_test},
    {FAULT(scan_counts_upwards), Design::adapter, Kind::traversal, "scan", "", lacks_test},
    {FAULT(second_way_stops_at_erased_slot), Design::adapter, Kind::chain, "walk", "", lacks_test},
    {FAULT(reused_slot_keeps_its_place), Design::adapter, Kind::traversal, "order",
     "--order insertion", lacks_test},
};

#undef FAULT

Fault fault_in_environment() {
  const char* name = std::getenv(fault_variable);
  if (name == nullptr || *name == '\0') return Fault::none;
  for (const FaultInfo& row : rows) {
    if (row.name == name) return row.fault;
  }
  std::fprintf(stderr, "%s: no fault is called \"%s\"\n", fault_variable, name);
  std::exit(2);
}

}  // namespace

const Fault planted_fault = fault_in_environment();

std::span<const FaultInfo> catalogue() { return rows; }

}  // namespace faults
