// Every call that is made on a map, each under a name of its own.
//
// A member may be declared and yet not compile for some element types, which no detection can see.
// The compiler's error then names the call as member::NAME, and TABLEFUZZ_OMIT turns it off.
#pragma once

#include <string_view>
#include <utility>

// Names of calls to leave out, separated by spaces.
#ifndef TABLEFUZZ_OMIT
#define TABLEFUZZ_OMIT ""
#endif

namespace tablefuzz::detail {

constexpr bool lists(std::string_view list, std::string_view name) {
  while (!list.empty()) {
    const std::string_view word = list.substr(0, list.find(' '));
    if (word == name) return true;
    list.remove_prefix(word.size() + (word.size() < list.size() ? 1 : 0));
  }
  return false;
}

template <class Member, class Map, class... Arguments>
concept can = !lists(TABLEFUZZ_OMIT, Member::name) && requires(Map & map, Arguments&&... given) {
  Member::on(map, std::forward<Arguments>(given)...);
};

template <class Member, class Map, class... Arguments>
using ResultOf = decltype(Member::on(std::declval<Map&>(), std::declval<Arguments>()...));

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define TABLEFUZZ_EXPRESSION(id, ...)                                         \
  struct id {                                                                 \
    static constexpr std::string_view name = #id;                             \
    template <class Map, class... Arguments>                                  \
    static auto on(Map& map, Arguments&&... given) -> decltype(__VA_ARGS__) { \
      return __VA_ARGS__;                                                     \
    }                                                                         \
  }
#define TABLEFUZZ_GIVEN static_cast<Arguments&&>(given)...
#define TABLEFUZZ_MEMBER(id, function) TABLEFUZZ_EXPRESSION(id, map.function(TABLEFUZZ_GIVEN))

// The four overloads of an inserting member.
#define TABLEFUZZ_OVERLOADS(Family, function, hinted_function) \
  namespace member {                                           \
  TABLEFUZZ_MEMBER(function, function);                        \
  TABLEFUZZ_MEMBER(function##_moved, function);                \
  TABLEFUZZ_MEMBER(function##_hinted, hinted_function);        \
  TABLEFUZZ_MEMBER(function##_hinted_moved, hinted_function);  \
  }                                                            \
  struct Family {                                              \
    using Copied = member::function;                           \
    using Moved = member::function##_moved;                    \
    using Hinted = member::function##_hinted;                  \
    using HintedMoved = member::function##_hinted_moved;       \
  }
// NOLINTEND(bugprone-macro-parentheses)

TABLEFUZZ_OVERLOADS(Insert, insert, insert);
TABLEFUZZ_OVERLOADS(Emplace, emplace, emplace_hint);
TABLEFUZZ_OVERLOADS(TryEmplace, try_emplace, try_emplace);
TABLEFUZZ_OVERLOADS(InsertOrAssign, insert_or_assign, insert_or_assign);

namespace member {

TABLEFUZZ_MEMBER(find, find);
TABLEFUZZ_MEMBER(find_const, find);
TABLEFUZZ_MEMBER(find_transparent, find);
TABLEFUZZ_MEMBER(at, at);
TABLEFUZZ_MEMBER(at_const, at);
TABLEFUZZ_MEMBER(count, count);
TABLEFUZZ_MEMBER(count_transparent, count);
TABLEFUZZ_MEMBER(contains, contains);
TABLEFUZZ_MEMBER(contains_transparent, contains);
TABLEFUZZ_MEMBER(equal_range, equal_range);
TABLEFUZZ_MEMBER(equal_range_const, equal_range);
TABLEFUZZ_MEMBER(equal_range_transparent, equal_range);

TABLEFUZZ_MEMBER(index, operator[]);
TABLEFUZZ_MEMBER(index_moved, operator[]);
TABLEFUZZ_MEMBER(insert_two, insert);
TABLEFUZZ_MEMBER(insert_list, insert);
TABLEFUZZ_MEMBER(insert_range, insert);
TABLEFUZZ_MEMBER(insert_node, insert);
TABLEFUZZ_MEMBER(insert_node_hinted, insert);

TABLEFUZZ_MEMBER(erase, erase);
TABLEFUZZ_MEMBER(erase_transparent, erase);
TABLEFUZZ_MEMBER(erase_at, erase);
TABLEFUZZ_MEMBER(erase_at_const, erase);
TABLEFUZZ_MEMBER(erase_range, erase);
TABLEFUZZ_MEMBER(extract, extract);
TABLEFUZZ_MEMBER(extract_at, extract);

TABLEFUZZ_MEMBER(begin_const, begin);
TABLEFUZZ_MEMBER(size, size);
TABLEFUZZ_MEMBER(empty, empty);
TABLEFUZZ_MEMBER(clear, clear);
TABLEFUZZ_MEMBER(reserve, reserve);
TABLEFUZZ_MEMBER(rehash, rehash);
TABLEFUZZ_MEMBER(bucket_count, bucket_count);
TABLEFUZZ_MEMBER(max_load_factor, max_load_factor);
TABLEFUZZ_MEMBER(hash_function, hash_function);
TABLEFUZZ_MEMBER(key_eq, key_eq);
TABLEFUZZ_MEMBER(get_allocator, get_allocator);

TABLEFUZZ_MEMBER(copy, operator=);
TABLEFUZZ_MEMBER(move, operator=);
TABLEFUZZ_MEMBER(swap, swap);
TABLEFUZZ_MEMBER(merge, merge);
TABLEFUZZ_MEMBER(merge_moved, merge);
TABLEFUZZ_EXPRESSION(equal, (map == ... == given));
TABLEFUZZ_EXPRESSION(unequal, (map != ... != given));

// These make another map of the type of `map`.
#define TABLEFUZZ_CONSTRUCTOR(id) TABLEFUZZ_EXPRESSION(id, (void(map), new Map(TABLEFUZZ_GIVEN)))
TABLEFUZZ_CONSTRUCTOR(copy_new);
TABLEFUZZ_CONSTRUCTOR(copy_new_allocator);
TABLEFUZZ_CONSTRUCTOR(move_new);
TABLEFUZZ_CONSTRUCTOR(move_new_allocator);
TABLEFUZZ_CONSTRUCTOR(range_new);

}  // namespace member

#undef TABLEFUZZ_CONSTRUCTOR
#undef TABLEFUZZ_OVERLOADS
#undef TABLEFUZZ_MEMBER
#undef TABLEFUZZ_GIVEN
#undef TABLEFUZZ_EXPRESSION

}  // namespace tablefuzz::detail
