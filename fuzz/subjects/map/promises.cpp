#include "tablefuzz/subjects/map/promises.h"

#include <fmt/format.h>

#include <cmath>

#include "tablefuzz/subject/environment.h"
#include "tablefuzz/subjects/map/base.h"

namespace tablefuzz::detail {

void RemainingKeys::add(std::int64_t key) {
  ++count;
  digest += mix(static_cast<std::uint64_t>(key) + 1);
}

namespace promise {
namespace {

void complain(Rule rule, const char* symptom, std::string expected, std::string got,
              const std::string& condition) {
  Environment::current().complain(
      {rule, symptom, std::move(expected), std::move(got), source::spelled(condition.c_str())});
}

// For a table whose hasher or equality should have had the salt of `one` or of `another`.
void complain_of_functor(const char* table, bool hash, const MapState& one, const MapState& another,
                         const char* expected) {
  const bool orders = functor_state.map->constructor.compare;
  const std::string functor = orders ? "comparator" : hash ? "hasher" : "equality";
  const char* observer = orders ? "key_comp" : hash ? "hash_function" : "key_eq";
  const auto has_salt_of = [&](const MapState& state) {
    return fmt::format("{}.{}().salt == {}", table, observer,
                       hash ? state.hash_salt : state.equal_salt);
  };
  const std::string first = has_salt_of(one);
  const std::string second = has_salt_of(another);
  complain(Rule::settings, (functor + " lost").c_str(),
           orders ? replaced(expected, "hasher and equality", functor) : expected,
           fmt::format("another {}, such as a default-constructed one", functor),
           first == second ? first : first + " || " + second);
}

void complain_of_load(const char* table, float expected, float got) {
  complain(Rule::settings, "load factor lost", fmt::format("max_load_factor() {}", expected),
           fmt::format("{}", got),
           fmt::format("{}.max_load_factor() == float({})", table, expected));
}

void expect_room(std::size_t entries, double room, const char* expected,
                 const char* entries_source) {
  // A table may divide by its load factor in float.
  constexpr double rounding = 1.000001;
  if (room * rounding >= static_cast<double>(entries)) return;
  complain(Rule::result, "too few buckets", expected, "fewer",
           fmt::format("double(map.bucket_count()) * map.max_load_factor() * {} >= {}", rounding,
                       entries_source));
}

bool same_functors(const MapState& left, const MapState& right) {
  return left.hash_salt == right.hash_salt && left.equal_salt == right.equal_salt;
}

constexpr const char* dead_element =
    "one that was never built, is destroyed, or was moved by memcpy";

}  // namespace

void lvalue_is_unchanged(bool unchanged, const char* condition) {
  if (unchanged) return;
  complain(Rule::argument, "lvalue changed", "an lvalue argument to be left as it was",
           "an argument that was changed or moved from", condition);
}

void try_emplace_keeps_arguments(bool unchanged, const char* condition) {
  if (unchanged) return;
  complain(Rule::argument, "moved from", "try_emplace to leave its arguments when the key exists",
           "an argument that was moved from", condition);
}

void refused_node_is_returned(bool returned) {
  if (returned) return;
  complain(Rule::argument, "node lost", "a refused node to be handed back", "an empty node",
           "!result.node.empty()");
}

void arrow_agrees_with_star(bool agrees) {
  if (agrees) return;
  complain(Rule::iterator, "arrow", "-> and * to give the same entry", "two addresses",
           "it.operator->() == &*it");
}

void insertion_returns_entry(bool is_entry, const char* condition) {
  if (is_entry) return;
  complain(Rule::iterator, "no entry", "an insertion to return the key's entry", "the end",
           condition);
}

void node_position_is_its_entry(bool is_its_entry, const char* condition) {
  if (is_its_entry) return;
  complain(Rule::iterator, "node position", "the entry with the node's key", "another position",
           condition);
}

void erase_returns_next(const RemainingKeys& expected, const RemainingKeys& from_result) {
  const int count = expected.count;
  if (from_result.count == count && from_result.digest == expected.digest) return;
  complain(Rule::iterator, from_result.count < count ? "skips entries" : "repeats entries",
           fmt::format("the returned iterator to lead to the {} that followed what was erased",
                       count == 1 ? "1 entry" : fmt::format("{} entries", count)),
           from_result.count == count
               ? "as many, but others"
               : fmt::format("{}{}", from_result.count, from_result.complete() ? "" : " or more"),
           "steps(after) == following");
}

bool arithmetic_agrees_with_steps(bool agrees, const char* law) {
  if (agrees) return true;
  complain(Rule::iterator, "arithmetic",
           fmt::format("{}, where `to` is `steps` increments after `it`", law), "false", "agrees");
  return false;
}

void empty_agrees_with_size(bool empty, std::int64_t size) {
  if (empty == (size == 0)) return;
  complain(Rule::result, "empty", "empty() to agree with size()",
           size == 0 ? "false at size 0" : "true at a size above 0", "map.empty() == (n == 0)");
}

void inequality_is_opposite(bool equal, bool unequal) {
  if (equal != unequal) return;
  complain(Rule::result, "inequality", "!= to be the opposite of ==", "the same answer",
           "(map != other) != same");
}

bool range_holds_only_its_key(bool within_key) {
  if (within_key) return true;
  complain(Rule::result, "range", "equal_range to span the key's entries", "a longer range",
           "[&] { auto from = range.first; auto left = map.count(key); while (left != 0) "
           "--left, ++from; return !(from != range.second); }()");
  return false;
}

bool node_is_inserted_if_key_is_new(bool inserted, bool key_is_new) {
  if (inserted == key_is_new) return true;
  complain(Rule::result, "node inserted", key_is_new ? "inserted" : "not inserted", "the opposite",
           key_is_new ? "result.inserted" : "!result.inserted");
  return false;
}

void claimed_insertion_stores(bool stored, const char* condition) {
  if (stored) return;
  complain(Rule::result, "claims an insertion",
           "insert(key, value) to say false when it keeps the old value of a present key", "true",
           condition);
}

void rehash_gives_buckets(std::size_t wanted, std::size_t bucket_count) {
  // The checker judges a huge count, which a table may also clamp.
  if (bucket_count >= wanted || wanted > limits::bulk_count) return;
  complain(Rule::result, "too few buckets", "at least N buckets after rehash(N)", "fewer",
           "map.bucket_count() >= count");
}

void reserve_gives_room(std::size_t wanted, double room) {
  if (wanted > limits::bulk_count) return;
  expect_room(wanted, room, "at least N / max_load_factor() buckets after reserve(N)", "count");
}

void rehash_leaves_room(std::size_t wanted, std::size_t size, double room) {
  if (wanted > limits::bulk_count) return;
  expect_room(size, room, "at least size() / max_load_factor() buckets after rehash", "map.size()");
}

void load_factor_is_ratio(double load_factor, std::size_t size, std::size_t bucket_count) {
  if (bucket_count == 0) {
    if (size == 0) load_factor_is_zero_only_if_empty(load_factor, size);
    return;
  }
  const double expected = static_cast<double>(size) / static_cast<double>(bucket_count);
  if (std::abs(load_factor - expected) <= expected / 1000) return;
  complain(Rule::result, "load factor",
           fmt::format("load_factor() to be size() / bucket_count(), {:.4}", expected),
           fmt::format("{:.4}", load_factor),
           "std::abs(map.load_factor() * map.bucket_count() - map.size()) <= map.size() / 1e3");
}

void load_factor_is_zero_only_if_empty(double load_factor, std::size_t size) {
  if (size == 0 ? load_factor == 0 : load_factor > 0 && std::isfinite(load_factor)) return;
  complain(
      Rule::result, "load factor",
      size == 0 ? "load_factor() to be 0 in an empty table" : "a load_factor() above 0",
      fmt::format("{:.4}", load_factor),
      size == 0 ? "map.load_factor() == 0" : "map.load_factor() > 0 && map.load_factor() < 1e9");
}

bool bucket_exists(std::size_t bucket, std::size_t bucket_count) {
  if (bucket < bucket_count) return true;
  complain(Rule::result, "no such bucket", "bucket(key) to be below bucket_count()", "one past it",
           "slot < map.bucket_count()");
  return false;
}

void empty_bucket_has_no_key(bool key_is_present) {
  if (!key_is_present) return;
  complain(Rule::result, "bucket size", "the bucket of a present key to have an entry", "none",
           "map.bucket_size(slot) != 0");
}

void bucket_size_counts_entries(std::size_t bucket_size, std::size_t walked) {
  if (walked == bucket_size) return;
  complain(Rule::result, "bucket size", "bucket_size(n) to count from begin(n) to end(n)",
           walked < bucket_size ? "more" : "fewer",
           "[&] { auto left = map.bucket_size(slot); for (auto in = map.begin(slot); in != "
           "map.end(slot); ++in) --left; return left == 0; }()");
}

void state_is_kept(const MapState& now, const MapState& before, const char* table) {
  if (!same_functors(now, before)) {
    complain_of_functor(table, now.hash_salt != before.hash_salt, before, before,
                        "the table to keep its hasher and equality");
  } else if (now.max_load != before.max_load) {
    complain_of_load(table, before.max_load, now.max_load);
  } else if (now.arena != before.arena) {
    complain(Rule::settings, "allocator lost", "the table to keep its allocator", "another",
             fmt::format("{}.get_allocator().arena == {}", table, before.arena));
  }
}

void constructor_takes_state(const MapState& now, const MapState& source, bool takes_load) {
  if (!same_functors(now, source)) {
    complain_of_functor("map", now.hash_salt != source.hash_salt, source, source,
                        "the hasher and equality it was constructed from");
  } else if (takes_load) {
    load_is_carried(now, source, "map");
  }
}

void constructor_takes_allocator(int arena, int given_arena) {
  if (arena == given_arena) return;
  complain(Rule::settings, "allocator", "the allocator that the table was given", "another",
           "map.get_allocator() == allocator");
}

void functors_are_from_either(const MapState& now, const MapState& own, const MapState& source,
                              const char* table) {
  const bool hash_lost = now.hash_salt != own.hash_salt && now.hash_salt != source.hash_salt;
  if (hash_lost || (now.equal_salt != own.equal_salt && now.equal_salt != source.equal_salt)) {
    complain_of_functor(table, hash_lost, own, source,
                        "the hasher and equality of one of the two tables");
  }
}

void load_is_carried(const MapState& now, const MapState& source, const char* table) {
  if (now.max_load != source.max_load) complain_of_load(table, source.max_load, now.max_load);
}

void used_element_is_live(bool live) {
  if (live) return;
  complain(Rule::lifetime, "dead element used", "only live elements to be used", dead_element, "");
}

void destroyed_element_is_live(bool live) {
  if (live) return;
  complain(Rule::lifetime, "dead element destroyed", "only live elements to be destroyed",
           dead_element, "");
}

}  // namespace promise
}  // namespace tablefuzz::detail
