// The one table of verbs: what each is called, what it takes, what it does to a table and what it
// costs. The parser, the printer, the byte form, the generator, the shrinker and the checker all
// read it. Include verb.h, which ends by including this file.
#pragma once

#include "tablefuzz/script/verb.h"

namespace tablefuzz {

// A verb's number is its code in the byte form, so new ones go at the end.
// clang-format off
enum class Verb : std::uint8_t {
  get, at, count, contains, equal_range,
  set, insert, emplace, try_emplace, insert_or_assign, index, insert_list,
  erase, erase_at, extract, erase_range,
  size, length, next,
  walk, walk_erase, walk_set, step, erase_cursor, set_cursor,
  fill, drain, churn,
  clear, reserve, rehash, max_load, presize, collect, self_assign, self_swap,
  copy, copy_new, move, move_new, swap, merge, transfer, insert_range, range_new, equal,
  fail_alloc, fail_hash, fail_equal, fail_copy,
  cost_churn, cost_reinsert, cost_memory,
  // Version 2.
  lower_bound, upper_bound, bucket,
  insert_two, set_by, update, emplace_from, assign_from,
  scan, maintain, reload, buckets_new, list_new,
  switch_thread,
  raw_length, ipairs, walk_nested, alias_erase, alias_clear,
  list_append, list_insert, list_remove, list_move, list_copy, list_sort, list_concat, list_unpack,
  list_pack, create, construct,
  meta_index, meta_newindex, meta_len, meta_remove, weak, garbage,
  erase_if,
  // Version 3.
  list_assign, call, stale, fail_exchange, walk_hot, alias_newindex,
};
// clang-format on
inline constexpr std::size_t verb_count = static_cast<std::size_t>(Verb::alias_newindex) + 1;

static_assert(verb_count <= most_verbs);

namespace limits {
inline constexpr std::int64_t bulk_count = 1 << 22;  // keys or rounds in one operation
inline constexpr std::int64_t bulk_key = std::int64_t{1} << 52;
inline constexpr int calling_threads = 4;
// t1 to t4 make calls; t5 to t8 are threads that the table starts.
inline constexpr int threads = 8;
inline constexpr int missed_stores = 8;          // by one stale load
inline constexpr std::int64_t lua_values = 100;  // arguments or results of one call in Lua
}  // namespace limits

namespace detail::verb_table {

inline constexpr Parameter first_key{"FIRST", Role::key, -limits::bulk_key, limits::bulk_key};
inline constexpr Parameter last_key{"LAST", Role::key, -limits::bulk_key, limits::bulk_key};
inline constexpr Parameter which_cursor{"CURSOR", Role::choice, 1, 2};

inline constexpr std::span<const Parameter> none;
inline constexpr Parameter range[] = {
    first_key, last_key, {"STRIDE", Role::amount, 1, limits::bulk_key, true}};
inline constexpr Parameter window[] = {
    first_key, last_key, {"ROUNDS", Role::amount, 1, limits::bulk_count}};
inline constexpr Parameter amount[] = {{"COUNT", Role::amount, 0, limits::bulk_count}};
inline constexpr Parameter part_sizes[] = {{"ARRAY", Role::amount, 0, limits::bulk_count},
                                           {"HASH", Role::amount, 0, limits::bulk_count}};
inline constexpr Parameter visits[] = {{"FIRST", Role::amount, 1, limits::bulk_count},
                                       {"EVERY", Role::amount, 0, limits::bulk_count}};
inline constexpr Parameter cursor[] = {which_cursor};
inline constexpr Parameter cursor_steps[] = {which_cursor,
                                             {"COUNT", Role::amount, 1, limits::bulk_count, true}};
inline constexpr Parameter percent[] = {{"PERCENT", Role::choice, 10, 1000}};
inline constexpr Parameter nth[] = {{"NTH", Role::amount, 1, limits::bulk_count}};
inline constexpr Parameter entries[] = {{"ENTRIES", Role::amount, 256, 1 << 20}};

inline constexpr Parameter way[] = {{"WAY", Role::choice, 2, 4}};
inline constexpr Parameter source_key[] = {
    {"SOURCE", Role::key, -limits::bulk_key, limits::bulk_key}};
inline constexpr Parameter handover[] = {{"STEPS", Role::amount, 0, 1'000'000}};
inline constexpr Parameter stale_load[] = {
    {"NTH", Role::amount, 1, limits::bulk_count},
    {"STORES", Role::amount, 1, limits::missed_stores, true}};

inline constexpr Parameter nesting[] = {{"COUNT", Role::amount, 1, 64}};
inline constexpr Parameter rounds[] = {{"ROUNDS", Role::amount, 1, 100'000}};
inline constexpr Parameter position[] = {{"POSITION", Role::amount, 1, limits::bulk_count}};
inline constexpr Parameter position_or_last[] = {
    {"POSITION", Role::amount, 0, limits::bulk_count, true}};
inline constexpr Parameter moved_items[] = {{"FIRST", Role::amount, 1, limits::bulk_count},
                                            {"COUNT", Role::amount, 0, 4096},
                                            {"TO", Role::amount, 1, limits::bulk_count}};
inline constexpr Parameter direction[] = {{"DOWNWARDS", Role::choice, 0, 1, true}};
inline constexpr Parameter last_item[] = {{"LAST", Role::amount, 0, limits::lua_values, true}};
inline constexpr Parameter arguments[] = {{"COUNT", Role::amount, 0, limits::lua_values}};
inline constexpr Parameter fields[] = {{"ITEMS", Role::amount, 0, 60'000},
                                       {"FIELDS", Role::amount, 0, 5'000},
                                       {"RESULTS", Role::amount, 0, limits::lua_values}};
inline constexpr Parameter index_handler[] = {{"HANDLER", Role::choice, 0, 2}};
inline constexpr Parameter newindex_handler[] = {{"HANDLER", Role::choice, 0, 3}};
inline constexpr Parameter claimed_length[] = {{"LENGTH", Role::amount, 0, 1000}};
inline constexpr Parameter weakness[] = {{"MODE", Role::choice, 1, 3}};
inline constexpr Parameter garbage_shape[] = {{"SHAPE", Role::choice, 1, 4},
                                              {"COUNT", Role::amount, 1, 1000, true}};

inline constexpr bool key = true;
inline constexpr bool value = true;
inline constexpr bool no = false;
inline constexpr Style finding = style::constant | style::transparent;
inline constexpr Style inserting = style::moved | style::hinted;
inline constexpr Style any_key = style::heterogeneous;

// The columns are VerbInfo's: verb, name, family, whether it takes a key, its numbers, whether it
// takes a value, its style words, and then optionally usual_in, change, work, traits and made_of.
// clang-format off
inline constexpr std::array<VerbInfo, verb_count> rows{{
    {Verb::get, "get", Family::lookup, key, none, no, finding, UsualIn::all, Change::none,
     Work::one_call, trait::may_throw},
    {Verb::at, "at", Family::lookup, key, none, no, style::constant | any_key, UsualIn::maps,
     Change::none, Work::one_call, trait::may_throw},
    {Verb::count, "count", Family::lookup, key, none, no, style::transparent, UsualIn::maps,
     Change::none, Work::one_call, trait::may_throw},
    {Verb::contains, "contains", Family::lookup, key, none, no, style::transparent, UsualIn::maps,
     Change::none, Work::one_call, trait::may_throw},
    {Verb::equal_range, "equal-range", Family::lookup, key, none, no, finding, UsualIn::maps,
     Change::none, Work::one_call, trait::may_throw},

    // Inserts or overwrites. A nil value erases.
    {Verb::set, "set", Family::store, key, none, value, style::moved, UsualIn::all, Change::insert,
     Work::one_call, trait::may_throw},
    {Verb::insert, "insert", Family::store, key, none, value, inserting | any_key, UsualIn::maps,
     Change::insert, Work::one_call, trait::may_throw},
    {Verb::emplace, "emplace", Family::store, key, none, value, inserting, UsualIn::maps,
     Change::insert, Work::one_call, trait::may_throw},
    {Verb::try_emplace, "try-emplace", Family::store, key, none, value, inserting | any_key,
     UsualIn::maps, Change::insert, Work::one_call, trait::may_throw},
    {Verb::insert_or_assign, "insert-or-assign", Family::store, key, none, value,
     inserting | any_key, UsualIn::maps, Change::insert, Work::one_call, trait::may_throw},
    // Reads through operator[], which inserts the value 0 for an absent key.
    {Verb::index, "index", Family::store, key, none, no, style::moved | any_key, UsualIn::maps,
     Change::insert, Work::one_call, trait::may_throw},
    // Inserts KEY and KEY ^ 1, both with VALUE, from one initializer list.
    {Verb::insert_list, "insert-list", Family::store, key, none, value, style::repeated,
     UsualIn::maps, Change::insert, Work::one_call, trait::may_throw | trait::copies},

    {Verb::erase, "erase", Family::remove, key, none, no,
     style::transparent | style::aliased | style::reentrant, UsualIn::all, Change::erase,
     Work::one_call, trait::may_throw},
    // Erases through the iterator that find gives, if it gives one.
    {Verb::erase_at, "erase-at", Family::remove, key, none, no, style::constant | style::reentrant,
     UsualIn::maps, Change::erase},
    // Takes the entry out as a node: by key, or with `const` by iterator.
    {Verb::extract, "extract", Family::remove, key, none, no, style::constant | any_key,
     UsualIn::maps, Change::erase},
    // Erases up to COUNT entries, from KEY or, if that is absent, from the first.
    {Verb::erase_range, "erase-range", Family::remove, key, amount, no, 0, UsualIn::maps,
     Change::erase_range},

    {Verb::size, "size", Family::query, no, none, no, 0, UsualIn::all},
    {Verb::length, "length", Family::query, no, none, no, 0, UsualIn::lua},
    {Verb::next, "next", Family::query, key, none, no, 0, UsualIn::lua},

    {Verb::walk, "walk", Family::traverse, no, none, no,
     style::constant | style::postfix | style::backward | style::suspended | style::jumping,
     UsualIn::all, Change::none, Work::whole_table},
    // Walks, changing the FIRST entry that it meets and every EVERY-th after it (0: no other).
    {Verb::walk_erase, "walk-erase", Family::traverse, no, visits, no,
     style::constant | style::suspended, UsualIn::all, Change::erase, Work::whole_table},
    {Verb::walk_set, "walk-set", Family::traverse, no, visits, value,
     style::constant | style::postfix | style::suspended, UsualIn::all, Change::overwrite,
     Work::whole_table},
    // Moves one of a table's two cursors on by COUNT entries, or to the end of its traversal.
    {Verb::step, "step", Family::traverse, no, cursor_steps, no, 0, UsualIn::all},
    // Erases or overwrites the entry that the cursor last met.
    {Verb::erase_cursor, "erase-cursor", Family::traverse, no, cursor, no, 0, UsualIn::lua,
     Change::erase, Work::one_call, 0, {Verb::step, Verb::erase}},
    {Verb::set_cursor, "set-cursor", Family::traverse, no, cursor, value, 0, UsualIn::lua,
     Change::overwrite, Work::one_call, 0, {Verb::step, Verb::set}},

    // Sets each key from FIRST to LAST, upwards or downwards, to itself; erases each.
    {Verb::fill, "fill", Family::bulk, no, range, no, 0, UsualIn::maps, Change::insert,
     Work::per_step, trait::may_throw, {Verb::set}},
    {Verb::drain, "drain", Family::bulk, no, range, no, 0, UsualIn::maps, Change::erase,
     Work::per_step, trait::may_throw, {Verb::erase}},
    // Slides a window of keys upwards: round i, from 0, erases FIRST + i and sets LAST + 1 + i.
    {Verb::churn, "churn", Family::bulk, no, window, no, 0, UsualIn::maps, Change::insert,
     Work::per_step, trait::may_throw, {Verb::set, Verb::erase}},

    {Verb::clear, "clear", Family::adjust, no, none, no, style::reentrant, UsualIn::maps,
     Change::clear, Work::whole_table, trait::replaces},
    {Verb::reserve, "reserve", Family::adjust, no, amount, no, style::huge, UsualIn::maps,
     Change::resize, Work::whole_table, trait::may_throw | trait::makes_room},
    {Verb::rehash, "rehash", Family::adjust, no, amount, no, style::huge, UsualIn::maps,
     Change::resize, Work::whole_table, trait::may_throw | trait::makes_room},
    {Verb::max_load, "max-load", Family::adjust, no, percent, no, 0, UsualIn::maps, Change::resize,
     Work::whole_table},
    // Replaces the table with an empty one made with room in each part.
    {Verb::presize, "presize", Family::adjust, no, part_sizes, no, 0, UsualIn::lua, Change::clear,
     Work::whole_table, trait::may_throw | trait::replaces | trait::makes_room},
    // Runs a full garbage collection.
    {Verb::collect, "collect", Family::adjust, no, none, no, 0, UsualIn::lua, Change::collect,
     Work::whole_table},
    {Verb::self_assign, "self-assign", Family::adjust, no, none, no, 0, UsualIn::maps, Change::copy,
     Work::whole_table, trait::may_throw | trait::copies},
    {Verb::self_swap, "self-swap", Family::adjust, no, none, no, 0, UsualIn::maps, Change::swap,
     Work::whole_table},

    // The operation's table takes from the other one. A "-new" verb constructs it anew.
    {Verb::copy, "copy", Family::combine, no, none, no, 0, UsualIn::maps, Change::copy,
     Work::whole_table, trait::may_throw | trait::replaces | trait::copies},
    {Verb::copy_new, "copy-new", Family::combine, no, none, no, style::allocator, UsualIn::maps,
     Change::copy, Work::whole_table, trait::may_throw | trait::replaces | trait::copies},
    {Verb::move, "move", Family::combine, no, none, no, 0, UsualIn::maps, Change::move,
     Work::whole_table, trait::replaces},
    {Verb::move_new, "move-new", Family::combine, no, none, no, style::allocator, UsualIn::maps,
     Change::move, Work::whole_table, trait::replaces},
    {Verb::swap, "swap", Family::combine, no, none, no, style::free, UsualIn::maps, Change::swap,
     Work::whole_table},
    {Verb::merge, "merge", Family::combine, no, none, no, style::moved, UsualIn::maps,
     Change::merge, Work::whole_table, trait::may_throw},
    // Extracts KEY's node from the other table and inserts it; a refused node goes back.
    {Verb::transfer, "transfer", Family::combine, key, none, no, style::hinted, UsualIn::maps,
     Change::merge},
    {Verb::insert_range, "insert-range", Family::combine, no, none, no, style::ranged, UsualIn::maps,
     Change::insert, Work::whole_table, trait::may_throw | trait::copies},
    {Verb::range_new, "range-new", Family::combine, no, none, no, style::ranged, UsualIn::maps,
     Change::insert, Work::whole_table, trait::may_throw | trait::replaces | trait::copies},
    {Verb::equal, "equal", Family::combine, no, none, no, 0, UsualIn::maps, Change::none,
     Work::whole_table},

    // The NTH allocation, hash, comparison or element copy of the next operation fails.
    {Verb::fail_alloc, "fail-alloc", Family::fault, no, nth, no, 0, UsualIn::few},
    {Verb::fail_hash, "fail-hash", Family::fault, no, nth, no, 0, UsualIn::few},
    {Verb::fail_equal, "fail-equal", Family::fault, no, nth, no, 0, UsualIn::few},
    {Verb::fail_copy, "fail-copy", Family::fault, no, nth, no, 0, UsualIn::few},

    // Counts work and bytes on fresh tables of about ENTRIES entries.
    {Verb::cost_churn, "cost-churn", Family::cost, no, entries, no, 0, UsualIn::few, Change::none,
     Work::per_step, 0, {Verb::set, Verb::erase}},
    {Verb::cost_reinsert, "cost-reinsert", Family::cost, no, entries, no, 0, UsualIn::few,
     Change::none, Work::per_step, 0, {Verb::set}},
    {Verb::cost_memory, "cost-memory", Family::cost, no, entries, no, 0, UsualIn::few, Change::none,
     Work::per_step, 0, {Verb::set, Verb::erase}},

    // In a sorted table, the first entry whose key is not before KEY; the first that is after it.
    {Verb::lower_bound, "lower-bound", Family::lookup, key, none, no, finding,
     UsualIn::sorted_maps},
    {Verb::upper_bound, "upper-bound", Family::lookup, key, none, no, finding,
     UsualIn::sorted_maps},
    // Looks KEY up among the entries of its bucket, through the bucket interface.
    {Verb::bucket, "bucket", Family::lookup, key, none, no, any_key, UsualIn::maps},

    // insert(key, value), which no standard defines: it may keep or overwrite, as a habit.
    {Verb::insert_two, "insert-two", Family::store, key, none, value, 0, UsualIn::few,
     Change::insert, Work::one_call, trait::may_throw},
    // As `set`, in an adapter's second, third or fourth way.
    {Verb::set_by, "set-by", Family::store, key, way, value, 0, UsualIn::few, Change::insert,
     Work::one_call, trait::may_throw},
    // Adds VALUE to the value of KEY in one atomic step, if the key is there.
    {Verb::update, "update", Family::store, key, none, value, 0, UsualIn::few, Change::overwrite},
    // As try-emplace and insert-or-assign, with a reference to the value that the table holds for
    // SOURCE. Nothing happens if it holds none.
    {Verb::emplace_from, "emplace-from", Family::store, key, source_key, no, 0, UsualIn::few,
     Change::insert, Work::one_call, trait::copies | trait::aliases},
    {Verb::assign_from, "assign-from", Family::store, key, source_key, no, 0, UsualIn::few,
     Change::insert, Work::one_call, trait::copies | trait::aliases},

    // Takes one of a table's two scans on by COUNT calls, or to its end. It outlives any change.
    {Verb::scan, "scan", Family::traverse, no, cursor_steps, no, 0, UsualIn::few},
    // Anything that must leave the contents alone, such as COUNT steps of rehashing.
    {Verb::maintain, "maintain", Family::adjust, no, amount, no, 0, UsualIn::few, Change::resize,
     Work::whole_table},
    // Saves the table, and replaces it with a new one that has loaded those bytes.
    {Verb::reload, "reload", Family::adjust, no, none, no, 0, UsualIn::few, Change::load,
     Work::whole_table},
    // Replaces the table with one constructed from a bucket count alone; from the list of
    // insert-list.
    {Verb::buckets_new, "buckets-new", Family::adjust, no, amount, no, style::huge, UsualIn::maps,
     Change::clear, Work::whole_table, trait::may_throw | trait::replaces | trait::makes_room},
    {Verb::list_new, "list-new", Family::adjust, key, none, value, style::repeated, UsualIn::maps,
     Change::insert, Work::whole_table, trait::may_throw | trait::replaces | trait::copies},

    // Its thread makes STEPS more steps of the call that it has begun, and then gives way to the
    // next line.
    {Verb::switch_thread, "switch", Family::schedule, no, handover, no, 0, UsualIn::few},

    // rawlen, which `length` also calls; ipairs, which `walk const` also runs.
    {Verb::raw_length, "raw-length", Family::lua, no, none, no, 0, UsualIn::lua},
    {Verb::ipairs, "ipairs", Family::lua, no, none, no, 0, UsualIn::lua, Change::none,
     Work::whole_table},
    // A loop over pairs, with another inside it for each of its first COUNT entries.
    {Verb::walk_nested, "walk-nested", Family::lua, no, nesting, no, 0, UsualIn::lua, Change::none,
     Work::whole_table},
    // Each round sets KEY, erases it or clears the table through a second name, and reads KEY.
    {Verb::alias_erase, "alias-erase", Family::lua, key, rounds, no, 0, UsualIn::lua,
     Change::erase},
    {Verb::alias_clear, "alias-clear", Family::lua, key, rounds, no, 0, UsualIn::lua, Change::clear,
     Work::whole_table, trait::replaces},

    // The table library: table.insert, without and with a position, and table.remove. A position
    // past the list is passed over, and 0 is left out of the call.
    {Verb::list_append, "list-append", Family::lua, no, none, value, 0, UsualIn::lua,
     Change::insert, Work::whole_table},
    {Verb::list_insert, "list-insert", Family::lua, no, position, value, 0, UsualIn::lua,
     Change::insert, Work::whole_table},
    {Verb::list_remove, "list-remove", Family::lua, no, position_or_last, no, 0, UsualIn::lua,
     Change::erase, Work::whole_table},
    // table.move, within the table or from the other one.
    {Verb::list_move, "list-move", Family::lua, no, moved_items, no, 0, UsualIn::lua, Change::move,
     Work::whole_table},
    {Verb::list_copy, "list-copy", Family::lua, no, moved_items, no, 0, UsualIn::lua, Change::copy,
     Work::whole_table},
    // table.sort, if the list holds only numbers.
    {Verb::list_sort, "list-sort", Family::lua, no, direction, no, 0, UsualIn::lua, Change::sort,
     Work::whole_table},
    // table.concat and unpack, of the items up to LAST, or with 0 of the whole list.
    {Verb::list_concat, "list-concat", Family::lua, no, last_item, no, 0, UsualIn::lua,
     Change::none, Work::whole_table},
    {Verb::list_unpack, "list-unpack", Family::lua, no, last_item, no, 0, UsualIn::lua,
     Change::none, Work::whole_table},

    // These replace the table. table.pack takes 1 to COUNT, with VALUE in place of 2.
    {Verb::list_pack, "list-pack", Family::lua, no, arguments, value, 0, UsualIn::lua, Change::load,
     Work::whole_table, trait::replaces},
    // table.new or table.create.
    {Verb::create, "create", Family::lua, no, part_sizes, no, 0, UsualIn::lua, Change::clear,
     Work::whole_table, trait::replaces | trait::makes_room},
    // A constructor of [KEY] = VALUE, unless KEY is nil or NaN; of the list 1 to ITEMS; of k1 = 1
    // and so on for FIELDS names; and of a last call that adds RESULTS items to the list.
    {Verb::construct, "construct", Family::lua, key, fields, value, style::repeated, UsualIn::lua,
     Change::load, Work::whole_table, trait::replaces},

    // Each sets one field of the table's metatable, which it makes if there is none. HANDLER 0 is
    // nil and 1, for table a alone, is table b. 2 is a function that returns its key, or that
    // stores with rawset; 3 stores under the key "last" instead.
    {Verb::meta_index, "meta-index", Family::lua, no, index_handler, no, 0, UsualIn::lua},
    {Verb::meta_newindex, "meta-newindex", Family::lua, no, newindex_handler, no, 0, UsualIn::lua},
    // A __len that returns LENGTH, or with 0 none.
    {Verb::meta_len, "meta-len", Family::lua, no, claimed_length, no, 0, UsualIn::lua},
    {Verb::meta_remove, "meta-remove", Family::lua, no, none, no, 0, UsualIn::lua},
    // Replaces the table with an empty one whose keys (1), values (2) or both (3) are weak.
    {Verb::weak, "weak", Family::lua, no, weakness, no, 0, UsualIn::lua, Change::clear,
     Work::whole_table, trait::replaces},
    // Stores COUNT new tables that nothing else refers to, collects, and erases those that stayed.
    // SHAPE 1 is the value of KEY, with a collection after each; 2 is a key; 3 is a key whose value
    // refers to it; 4 is a chain from KEY, in which each value is the next key.
    {Verb::garbage, "garbage", Family::lua, key, garbage_shape, no, 0, UsualIn::lua,
     Change::collect, Work::whole_table},

    // As walk-erase, in one call that takes a predicate. It may ask in any order.
    {Verb::erase_if, "erase-if", Family::traverse, no, visits, no, 0, UsualIn::maps, Change::erase,
     Work::whole_table},

    // Assigns the list of insert-list to the table, through an operator= that takes a list.
    {Verb::list_assign, "list-assign", Family::adjust, key, none, value, style::repeated,
     UsualIn::maps, Change::insert, Work::whole_table,
     trait::may_throw | trait::replaces | trait::copies},

    // Calls the operation that the user's tablefuzz_operations adds under Operation::name.
    {Verb::call, "call", Family::own, key, none, value, 0, UsualIn::few, Change::own,
     Work::whole_table},

    // Of the loads in its thread's last call that could be stale, the NTH misses the latest STORES
    // stores, or as many as it may.
    {Verb::stale, "stale", Family::schedule, no, stale_load, no, 0, UsualIn::few},
    // Of the weak exchanges in its thread's last call that would succeed, the NTH fails.
    {Verb::fail_exchange, "fail-exchange", Family::schedule, no, nth, no, 0, UsualIn::few},

    // Up to 100,000 rounds of a loop over pairs that has another inside it.
    {Verb::walk_hot, "walk-hot", Family::lua, no, none, no, 0, UsualIn::lua, Change::none,
     Work::whole_table},
    // Each of 200 rounds sets KEY, erases it through a second name, and sets it again, which must
    // call __newindex. The table has that handler only meanwhile, and lacks KEY afterwards.
    {Verb::alias_newindex, "alias-newindex", Family::lua, key, none, no, 0, UsualIn::lua,
     Change::erase},
}};
// clang-format on

}  // namespace detail::verb_table

namespace detail {

// What each version of the script forms holds. In bytes, codes are taken modulo these counts, so
// they belong to the version and not to the enums: a later verb must not change what a saved byte
// means.
struct Version {
  int number;
  unsigned verbs;
  unsigned elements;
  Style styles;
  int threads = 0;
  bool has_fresh_memory = false;
};

inline constexpr Version version_1{.number = 1, .verbs = 53, .elements = 3, .styles = 0x3f};
inline constexpr Version version_2{
    .number = 2, .verbs = 90, .elements = 7, .styles = 0x3ff, .threads = 8};
inline constexpr Version version_3{.number = 3,
                                   .verbs = 96,
                                   .elements = 7,
                                   .styles = 0xffff,
                                   .threads = 8,
                                   .has_fresh_memory = true};
// Each holds all that those before it do.
inline constexpr std::array versions{version_1, version_2, version_3};
inline constexpr unsigned datum_kinds = 7;
inline constexpr unsigned hash_kind_count = 7;

static_assert(verb_count == versions.back().verbs &&
                  1 << style::names.size() == versions.back().styles + 1 &&
                  limits::threads == versions.back().threads,
              "an addition goes in an unreleased version, read beside the released ones");

}  // namespace detail

constexpr const VerbInfo& info(Verb verb) {
  return detail::verb_table::rows[static_cast<std::size_t>(verb)];
}
constexpr std::span<const VerbInfo> all_verbs() { return detail::verb_table::rows; }

// The verbs of these families that a subject may be handed. A subject asserts at compile time that
// it has accounted for each, so that a new verb is not forgotten.
constexpr VerbSet primitive_verbs(std::initializer_list<Family> families) {
  VerbSet verbs;
  for (const VerbInfo& verb : all_verbs()) {
    for (const Family family : families) {
      if (verb.family == family && verb.made_of.empty()) verbs.add(verb.verb);
    }
  }
  return verbs;
}

}  // namespace tablefuzz
