// Every call that is made on a map. Each is one expression, which is detected, run, and recorded as
// the source of a reproducer.
//
// A member may be declared and yet not compile for some element types, which no detection can see.
// The compiler's error then names the call as member::NAME, and TABLEFUZZ_OMIT turns it off.
#pragma once

#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tablefuzz/subjects/map/call_source.h"

// Names of calls to leave out, separated by spaces.
#ifndef TABLEFUZZ_OMIT
#define TABLEFUZZ_OMIT ""
#endif

// Since these are global, the user's tablefuzz_save, tablefuzz_load and tablefuzz_maintain may
// stand in the global namespace as well as in that of the map.
struct TablefuzzBytes : std::string {};
struct TablefuzzCount {
  std::size_t count;
  operator std::size_t() const { return count; }
};

namespace tablefuzz::detail {

constexpr bool lists(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    const std::string_view word = list.substr(0, list.find(' '));
    if (word == name) return true;
    list.remove_prefix(word.size() + (word.size() < list.size() ? 1 : 0));
  }
  return false;
}

// Stands for a type that could not be formed or found.
struct Unknown {};

// Arguments are lvalues: a call that wants an rvalue says so in its expression. Asking about a
// member whose result is `auto` compiles its body, so nothing is asked that is known to be
// senseless.
template <class Member, class Map, class... Arguments>
concept can = requires(Map& map, Arguments&... given) {
  requires sizeof(TABLEFUZZ_OMIT) == 1 || !lists(TABLEFUZZ_OMIT, Member::name);
  requires(!std::is_same_v<Arguments, Unknown> && ...);
  Member::on(map, given...);
};

namespace member {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.
#define TABLEFUZZ_WITH(...) __VA_OPT__(, ) __VA_ARGS__
#define TABLEFUZZ_EXPRESSION(shown, id, result, parameters, text, ...)                             \
  struct id {                                                                                      \
    static_assert(__LINE__ < source::most_ids);                                                    \
    static constexpr const char* name = #id;                                                       \
    static constexpr source::Expression expression{__LINE__, source::Shown::shown, result, text};  \
    template <class Map>                                                                           \
    static auto on([[maybe_unused]] Map& map TABLEFUZZ_WITH parameters) -> decltype(__VA_ARGS__) { \
      source::call(expression, !std::is_void_v<decltype(__VA_ARGS__)>);                            \
      return __VA_ARGS__;                                                                          \
    }                                                                                              \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define TABLEFUZZ_CALL(id, result, parameters, ...) \
  TABLEFUZZ_EXPRESSION(always, id, result, parameters, #__VA_ARGS__, __VA_ARGS__)
#define TABLEFUZZ_ASIDE(id, result, parameters, ...) \
  TABLEFUZZ_EXPRESSION(if_used, id, result, parameters, #__VA_ARGS__, __VA_ARGS__)
#define TABLEFUZZ_QUERY(id, parameters, ...) \
  TABLEFUZZ_EXPRESSION(never, id, "", parameters, #__VA_ARGS__, __VA_ARGS__)

// clang-format off
TABLEFUZZ_CALL(find, "it", (auto& key), map.find(key));
TABLEFUZZ_CALL(find_const, "it", (auto& key), map.find(key));
TABLEFUZZ_CALL(find_transparent, "it", (auto& view), map.find(view));
TABLEFUZZ_CALL(at, "&got", (auto& key), map.at(key));
TABLEFUZZ_CALL(at_const, "&got", (auto& key), map.at(key));
TABLEFUZZ_CALL(count, "n", (auto& key), map.count(key));
TABLEFUZZ_CALL(count_transparent, "n", (auto& view), map.count(view));
TABLEFUZZ_CALL(contains, "n", (auto& key), map.contains(key));
TABLEFUZZ_CALL(contains_transparent, "n", (auto& view), map.contains(view));
TABLEFUZZ_CALL(equal_range, "range", (auto& key), map.equal_range(key));
TABLEFUZZ_CALL(equal_range_const, "range", (auto& key), map.equal_range(key));
TABLEFUZZ_CALL(equal_range_transparent, "range", (auto& view), map.equal_range(view));
TABLEFUZZ_CALL(lower_bound, "it", (auto& key), map.lower_bound(key));
TABLEFUZZ_CALL(lower_bound_const, "it", (auto& key), map.lower_bound(key));
TABLEFUZZ_CALL(upper_bound, "it", (auto& key), map.upper_bound(key));
TABLEFUZZ_CALL(upper_bound_const, "it", (auto& key), map.upper_bound(key));
TABLEFUZZ_CALL(bucket, "slot", (auto& key), map.bucket(key));
TABLEFUZZ_CALL(bucket_begin, "it", (auto& slot), map.begin(slot));
TABLEFUZZ_QUERY(bucket_end, (auto& slot), map.end(slot));
TABLEFUZZ_QUERY(bucket_size, (auto& slot), map.bucket_size(slot));

TABLEFUZZ_ASIDE(locate, "it", (auto& key), map.find(key));
TABLEFUZZ_ASIDE(locate_begin, "it", (), map.begin());
TABLEFUZZ_ASIDE(locate_end, "it", (), map.end());
TABLEFUZZ_ASIDE(locate_bound, "it", (auto& key), map.lower_bound(key));

TABLEFUZZ_CALL(index, "&got", (auto& key), map[key]);
TABLEFUZZ_CALL(index_moved, "&got", (auto& key), map[std::move(key)]);
TABLEFUZZ_CALL(assign, "", (auto& key, auto& value), map[key] = std::move(value));
TABLEFUZZ_CALL(assign_moved, "", (auto& key, auto& value), map[std::move(key)] = std::move(value));
TABLEFUZZ_CALL(insert, "result", (auto& item), map.insert(item));
TABLEFUZZ_CALL(insert_const, "result", (auto& item), map.insert(std::as_const(item)));
TABLEFUZZ_CALL(insert_moved, "result", (auto& item), map.insert(std::move(item)));
TABLEFUZZ_CALL(insert_hinted, "result", (auto& it, auto& item), map.insert(it, item));
TABLEFUZZ_CALL(insert_hinted_const, "result", (auto& it, auto& item), map.insert(it, std::as_const(item)));
TABLEFUZZ_CALL(insert_hinted_moved, "result", (auto& it, auto& item), map.insert(it, std::move(item)));
TABLEFUZZ_CALL(emplace, "result", (auto& key, auto& value), map.emplace(key, value));
TABLEFUZZ_CALL(emplace_moved, "result", (auto& key, auto& value), map.emplace(std::move(key), std::move(value)));
TABLEFUZZ_CALL(emplace_hinted, "result", (auto& it, auto& key, auto& value), map.emplace_hint(it, key, value));
TABLEFUZZ_CALL(emplace_hinted_moved, "result", (auto& it, auto& key, auto& value), map.emplace_hint(it, std::move(key), std::move(value)));
TABLEFUZZ_CALL(emplace_key, "result", (auto& key), map.emplace(key));
TABLEFUZZ_CALL(emplace_key_moved, "result", (auto& key), map.emplace(std::move(key)));
TABLEFUZZ_CALL(emplace_key_hinted, "result", (auto& it, auto& key), map.emplace_hint(it, key));
TABLEFUZZ_CALL(emplace_key_hinted_moved, "result", (auto& it, auto& key), map.emplace_hint(it, std::move(key)));
TABLEFUZZ_CALL(try_emplace, "result", (auto& key, auto& value), map.try_emplace(key, value));
TABLEFUZZ_CALL(try_emplace_moved, "result", (auto& key, auto& value), map.try_emplace(std::move(key), std::move(value)));
TABLEFUZZ_CALL(try_emplace_hinted, "result", (auto& it, auto& key, auto& value), map.try_emplace(it, key, value));
TABLEFUZZ_CALL(try_emplace_hinted_moved, "result", (auto& it, auto& key, auto& value), map.try_emplace(it, std::move(key), std::move(value)));
TABLEFUZZ_CALL(insert_or_assign, "result", (auto& key, auto& value), map.insert_or_assign(key, value));
TABLEFUZZ_CALL(insert_or_assign_moved, "result", (auto& key, auto& value), map.insert_or_assign(std::move(key), std::move(value)));
TABLEFUZZ_CALL(insert_or_assign_hinted, "result", (auto& it, auto& key, auto& value), map.insert_or_assign(it, key, value));
TABLEFUZZ_CALL(insert_or_assign_hinted_moved, "result", (auto& it, auto& key, auto& value), map.insert_or_assign(it, std::move(key), std::move(value)));
TABLEFUZZ_CALL(insert_two, "result", (auto& key, auto& value), map.insert(std::move(key), std::move(value)));
TABLEFUZZ_CALL(insert_list, "", (auto& items), map.insert(items));
TABLEFUZZ_CALL(insert_range, "", (auto& other), map.insert(other.begin(), other.end()));
TABLEFUZZ_CALL(insert_node, "result", (auto& node), map.insert(std::move(node)));
TABLEFUZZ_CALL(insert_node_hinted, "result", (auto& it, auto& node), map.insert(it, std::move(node)));

TABLEFUZZ_CALL(erase, "n", (auto& key), map.erase(key));
TABLEFUZZ_CALL(remove, "n", (auto& key), map.remove(key));
TABLEFUZZ_CALL(erase_transparent, "n", (auto& view), map.erase(view));
TABLEFUZZ_CALL(erase_at, "after", (auto& it), map.erase(it));
TABLEFUZZ_CALL(erase_at_const, "after", (auto& it), map.erase(it));
TABLEFUZZ_CALL(erase_range, "after", (auto& it, auto& to), map.erase(it, to));
TABLEFUZZ_CALL(erase_if_free, "n", (auto& chosen), erase_if(map, chosen));
TABLEFUZZ_CALL(erase_if_member, "n", (auto& chosen), map.erase_if(chosen));
TABLEFUZZ_CALL(extract, "node", (auto& key), map.extract(key));
TABLEFUZZ_CALL(extract_at, "node", (auto& it), map.extract(it));

TABLEFUZZ_QUERY(begin_const, (), map.begin());
TABLEFUZZ_QUERY(cbegin, (), map.cbegin());
TABLEFUZZ_QUERY(cend, (), map.cend());
TABLEFUZZ_QUERY(rbegin, (), map.rbegin());
TABLEFUZZ_QUERY(rend, (), map.rend());
TABLEFUZZ_QUERY(postfix, (auto& it), it++);
TABLEFUZZ_QUERY(arrow, (auto& it), it.operator->() == std::addressof(*it));
TABLEFUZZ_QUERY(decrement, (auto& it), --it);

TABLEFUZZ_CALL(size, "n", (), map.size());
TABLEFUZZ_QUERY(max_size, (), map.max_size());
TABLEFUZZ_QUERY(empty, (), map.empty());
TABLEFUZZ_QUERY(bucket_count, (), map.bucket_count());
TABLEFUZZ_QUERY(load_factor, (), map.load_factor());
TABLEFUZZ_QUERY(max_load_factor, (), map.max_load_factor());
TABLEFUZZ_QUERY(hash_function, (), map.hash_function());
TABLEFUZZ_QUERY(key_eq, (), map.key_eq());
TABLEFUZZ_QUERY(key_comp, (), map.key_comp());
TABLEFUZZ_QUERY(get_allocator, (), map.get_allocator());

TABLEFUZZ_CALL(clear, "", (), map.clear());
TABLEFUZZ_CALL(reserve, "", (std::size_t count), map.reserve(count));
TABLEFUZZ_CALL(rehash, "", (std::size_t count), map.rehash(count));
TABLEFUZZ_CALL(set_max_load_factor, "", (float count), map.max_load_factor(count / 100.0F));
TABLEFUZZ_CALL(shrink_to_fit, "", (), map.shrink_to_fit());
TABLEFUZZ_CALL(set_empty_key, "", (auto& key), map.set_empty_key(key));
TABLEFUZZ_CALL(set_deleted_key, "", (auto& key), map.set_deleted_key(key));
TABLEFUZZ_CALL(maintain, "", (auto& count), tablefuzz_maintain(map, count));
TABLEFUZZ_CALL(save, "", (auto& bytes), tablefuzz_save(map, bytes));
TABLEFUZZ_CALL(load, "", (auto& bytes), tablefuzz_load(map, bytes));

TABLEFUZZ_CALL(copy, "", (auto& other), map = std::as_const(other));
TABLEFUZZ_CALL(move, "", (auto& other), map = std::move(other));
TABLEFUZZ_CALL(list_assign, "", (auto& items), map = items);
TABLEFUZZ_CALL(swap, "", (auto& other), map.swap(other));
TABLEFUZZ_CALL(merge, "", (auto& other), map.merge(other));
TABLEFUZZ_CALL(merge_moved, "", (auto& other), map.merge(std::move(other)));
TABLEFUZZ_CALL(equal, "same", (auto& other), map == other);
TABLEFUZZ_QUERY(unequal, (auto& other), map != other);

// These make another map of the type of `map`.
TABLEFUZZ_CALL(copy_new, "", (auto& other), new Map(std::as_const(other)));
TABLEFUZZ_CALL(copy_new_allocator, "", (auto& other, auto& allocator), new Map(std::as_const(other), allocator));
TABLEFUZZ_CALL(move_new, "", (auto& other), new Map(std::move(other)));
TABLEFUZZ_CALL(move_new_allocator, "", (auto& other, auto& allocator), new Map(std::move(other), allocator));
TABLEFUZZ_CALL(range_new, "", (auto& other), new Map(other.begin(), other.end()));
TABLEFUZZ_CALL(range_new_functors, "", (auto& other, std::size_t count, auto& hash, auto& equal, auto& allocator), new Map(other.begin(), other.end(), count, hash, equal, allocator));
TABLEFUZZ_CALL(buckets_new, "", (std::size_t count), new Map(count));
TABLEFUZZ_CALL(list_new, "", (auto& items), new Map(items));
// clang-format on

#undef TABLEFUZZ_QUERY
#undef TABLEFUZZ_ASIDE
#undef TABLEFUZZ_CALL
#undef TABLEFUZZ_EXPRESSION
#undef TABLEFUZZ_WITH

}  // namespace member

// The four overloads of an inserting member.
template <class CopiedCall, class MovedCall, class HintedCall, class HintedMovedCall>
struct Overloads {
  using Copied = CopiedCall;
  using Moved = MovedCall;
  using Hinted = HintedCall;
  using HintedMoved = HintedMovedCall;
};
// Structs, so that a compiler's error names only the member that is at fault.
struct Insert : Overloads<member::insert, member::insert_moved, member::insert_hinted,
                          member::insert_hinted_moved> {};
struct Emplace : Overloads<member::emplace, member::emplace_moved, member::emplace_hinted,
                           member::emplace_hinted_moved> {};
struct EmplaceKey : Overloads<member::emplace_key, member::emplace_key_moved,
                              member::emplace_key_hinted, member::emplace_key_hinted_moved> {};
struct TryEmplace : Overloads<member::try_emplace, member::try_emplace_moved,
                              member::try_emplace_hinted, member::try_emplace_hinted_moved> {};
struct InsertOrAssign
    : Overloads<member::insert_or_assign, member::insert_or_assign_moved,
                member::insert_or_assign_hinted, member::insert_or_assign_hinted_moved> {};

}  // namespace tablefuzz::detail
