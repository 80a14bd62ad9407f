// Makes a struct member::NAME of each row of overloads.inc. `member::NAME::on(map, arguments...)`
// records the call and makes it, and `can<member::NAME, Map, Arguments...>` says whether it exists.
//
// A member may be declared and yet not compile for some element types, which no detection can see.
// The compiler's error then names the call as member::NAME, and TABLEFUZZ_OMIT turns it off.
#pragma once

#include <concepts>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>
#ifdef __cpp_lib_containers_ranges
#include <ranges>
#endif

#include "tablefuzz/subjects/map/call_source.h"

// Names of calls to leave out, separated by spaces.
#ifndef TABLEFUZZ_OMIT
#define TABLEFUZZ_OMIT ""
#endif

// The arguments of the user's tablefuzz_save, tablefuzz_load and tablefuzz_maintain. These types
// are global so that argument-dependent lookup finds those functions in the global namespace too.
struct TablefuzzBytes : std::string {};
struct TablefuzzCount {
  std::size_t count;
  operator std::size_t() const { return count; }
};

namespace tablefuzz::detail {

// Whether `name` is one of the words of `list`, which are separated by spaces.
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
// member whose result is `auto` compiles its body, so an omitted member, or an argument of type
// Unknown, is ruled out first.
template <class Member, class Map, class... Arguments>
concept can = requires(Map& map, Arguments&... given) {
  requires sizeof(TABLEFUZZ_OMIT) == 1 || !lists(TABLEFUZZ_OMIT, Member::name);
  requires(!std::is_same_v<Arguments, Unknown> && ...);
  Member::on(map, given...);
};

namespace member {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and lists.
#define TABLEFUZZ_WITH(...) __VA_OPT__(, ) __VA_ARGS__
#define TABLEFUZZ_ROW(id, on_error, printed, result, parameters, ...)                              \
  struct id {                                                                                      \
    static_assert(__LINE__ < source::most_ids);                                                    \
    static constexpr const char* name = #id;                                                       \
    static constexpr source::Expression expression{__LINE__, source::Printed::printed, result,     \
                                                   #__VA_ARGS__};                                  \
    template <class Map>                                                                           \
    static auto on([[maybe_unused]] Map& map TABLEFUZZ_WITH parameters) -> decltype(__VA_ARGS__) { \
      source::call(expression, !std::is_void_v<decltype(__VA_ARGS__)>);                            \
      return __VA_ARGS__;                                                                          \
    }                                                                                              \
  };
// NOLINTEND(bugprone-macro-parentheses)
#include "tablefuzz/subjects/map/overloads.inc"
#undef TABLEFUZZ_ROW
#undef TABLEFUZZ_WITH

}  // namespace member

namespace free_swap {
// std::swap itself is no better a match than this, so only a swap that was written for the map is
// found.
template <class T>
void swap(T& one, T& other) = delete;

template <class Map>
concept is_declared = requires(Map& map) {
  swap(map, map);
};
}  // namespace free_swap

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
