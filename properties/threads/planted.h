// Three concurrent tables that are correct until one of these faults is switched on.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

namespace tablefuzz {
class Subject;
}

namespace planted {

enum class Design : std::uint8_t { striped, lock_free, seqlock };

enum class Fault : std::uint8_t {
  none,
  size_not_rechecked,
  retry_keeps_old_size,
  lookup_takes_no_lock,
  value_read_after_unlock,
  insert_unlocks_after_search,
  update_unlocks_after_read,
  count_loaded_then_stored,
  clear_resets_count_late,
  growth_locks_own_stripe_first,
  push_is_a_store,
  push_is_relaxed,
  retry_skips_search,
  retry_searches_one_node,
  third_push_is_a_store,
  erase_loads_then_stores,
  update_revives_erased,
  miss_not_validated,
  odd_sequence_accepted,
  sequence_is_a_flag,
  shards_share_sequence,
  growth_frees_old_slots,
  writer_wakes_one_reader,
  writer_tests_then_sets,
};

struct Planted {
  Fault fault;
  std::string_view name;
  Design design;
  int threads;  // the fewest that show it
};

#define PLANTED(fault, design, threads) \
  Planted { Fault::fault, #fault, Design::design, threads }
inline constexpr std::array catalogue{
    PLANTED(size_not_rechecked, striped, 2),
    PLANTED(retry_keeps_old_size, striped, 2),
    PLANTED(lookup_takes_no_lock, striped, 2),
    PLANTED(value_read_after_unlock, striped, 2),
    PLANTED(insert_unlocks_after_search, striped, 2),
    PLANTED(update_unlocks_after_read, striped, 2),
    PLANTED(count_loaded_then_stored, striped, 2),
    PLANTED(clear_resets_count_late, striped, 2),
    PLANTED(growth_locks_own_stripe_first, striped, 2),
    PLANTED(push_is_a_store, lock_free, 2),
    PLANTED(push_is_relaxed, lock_free, 2),
    PLANTED(retry_skips_search, lock_free, 2),
    PLANTED(retry_searches_one_node, lock_free, 2),
    PLANTED(third_push_is_a_store, lock_free, 2),
    PLANTED(erase_loads_then_stores, lock_free, 2),
    PLANTED(update_revives_erased, lock_free, 2),
    PLANTED(miss_not_validated, seqlock, 2),
    PLANTED(odd_sequence_accepted, seqlock, 2),
    PLANTED(sequence_is_a_flag, seqlock, 2),
    PLANTED(shards_share_sequence, seqlock, 3),
    PLANTED(growth_frees_old_slots, seqlock, 2),
    PLANTED(writer_wakes_one_reader, seqlock, 3),
    PLANTED(writer_tests_then_sets, seqlock, 2),
};
#undef PLANTED

// One fault at a time is on, in this process and in those that it forks.
inline Fault active_fault = Fault::none;
inline bool has(Fault fault) { return active_fault == fault; }

// Switches the fault on.
std::unique_ptr<tablefuzz::Subject> make_subject(Design design, Fault fault = Fault::none);

}  // namespace planted
