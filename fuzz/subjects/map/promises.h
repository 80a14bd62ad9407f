// The promises of a standard map that the checker cannot see in an Answer, such as what a call did
// to its arguments. There is one function for each. The templates pass it what they observed, and
// if the promise is broken it fails the run, through Environment::complain.
//
// A parameter named `condition` is the C++ that a reproducer asserts, in the names of
// call_source.h. A function that returns a bool says whether the promise was kept.
#pragma once

#include <cstddef>
#include <cstdint>

namespace tablefuzz::detail {

// What a map holds besides its entries. A part that the map has no member to show is assumed to be
// what it should be.
struct MapState {
  int hash_salt = 0;  // in a sorted map, that of the comparator
  int equal_salt = 0;
  float max_load = 0;
  int arena = 0;
};

// The set of keys that a walk from some iterator to end() meets, as a count and a digest. The walk
// gives up after `most` + 1 keys.
struct RemainingKeys {
  int most;
  int count = 0;
  std::uint64_t digest = 0;

  bool complete() const { return count <= most; }
  void add(std::int64_t key);
};

namespace promise {

// Rule::argument.
void lvalue_is_unchanged(bool unchanged, const char* condition);
void try_emplace_keeps_arguments(bool unchanged, const char* condition);
void refused_node_is_returned(bool returned);

// Rule::iterator.
void arrow_agrees_with_star(bool agrees);
void insertion_returns_entry(bool is_entry, const char* condition);
void node_position_is_its_entry(bool is_its_entry, const char* condition);
void erase_returns_next(const RemainingKeys& expected, const RemainingKeys& from_result);
bool arithmetic_agrees_with_steps(bool agrees, const char* law);

// Rule::result.
void empty_agrees_with_size(bool empty, std::int64_t size);
void inequality_is_opposite(bool equal, bool unequal);
bool range_holds_only_its_key(bool within_key);
bool node_is_inserted_if_key_is_new(bool inserted, bool key_is_new);
// For an insert(key, value) of a present key that says that it inserted.
void claimed_insertion_stores(bool stored, const char* condition);
void rehash_gives_buckets(std::size_t wanted, std::size_t bucket_count);
// `room` is bucket_count() * max_load_factor() after the call.
void reserve_gives_room(std::size_t wanted, double room);
void rehash_leaves_room(std::size_t wanted, std::size_t size, double room);
void load_factor_is_ratio(double load_factor, std::size_t size, std::size_t bucket_count);
// For a map that does not show its bucket count.
void load_factor_is_zero_only_if_empty(double load_factor, std::size_t size);
bool bucket_exists(std::size_t bucket, std::size_t bucket_count);
void empty_bucket_has_no_key(bool key_is_present);
void bucket_size_counts_entries(std::size_t bucket_size, std::size_t walked);

// Rule::settings. `table` is "map" or "other".
void state_is_kept(const MapState& now, const MapState& before, const char* table);
void constructor_takes_state(const MapState& now, const MapState& source, bool takes_load);
void constructor_takes_allocator(int arena, int given_arena);
// After an assignment or a swap.
void functors_are_from_either(const MapState& now, const MapState& own, const MapState& source,
                              const char* table);
void load_is_carried(const MapState& now, const MapState& source, const char* table);

// Rule::lifetime.
void used_element_is_live(bool live);
void destroyed_element_is_live(bool live);

}  // namespace promise
}  // namespace tablefuzz::detail
