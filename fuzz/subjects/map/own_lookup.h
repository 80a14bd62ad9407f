// Finds the user's tablefuzz_audit and tablefuzz_operations, and tells a hook that is absent from
// one that is declared but cannot be called.
//
// The hooks are declared after this header, so its templates could find only those in the namespace
// of an argument. A Finder is therefore made where the user names the table, by one of the macros
// at the end, and makes the calls from there. Adapters use this file too, so it is C++14.
#pragma once

#include <utility>

#include "tablefuzz/subject/cxx14.h"

// Converts to any type, so a function that is no template accepts it whatever its parameter is. As
// an argument it brings in the functions of the global namespace and of the table's.
template <class Table>
struct TablefuzzAnything {
  template <class T>
  operator T&() const;
};

// Name lookup finds these until the user declares something of the same name. So a call with five
// ints compiles only if there is no such declaration, whatever its signature.
namespace tablefuzz_absent_hooks {
void tablefuzz_audit(int, int, int, int, int);
void tablefuzz_operations(int, int, int, int, int);
}  // namespace tablefuzz_absent_hooks
using namespace tablefuzz_absent_hooks;  // NOLINT(google-global-names-in-headers)

TABLEFUZZ_DETAIL_BEGIN_CXX14
namespace tablefuzz::detail::own {

// A Finder's first argument, which says what it calls with the others.
struct Audit {};
struct Operations {};
template <class Hook>
struct Global {};  // the same name, after ::

template <class Function, class... Arguments>
using CallResult = decltype(std::declval<Function&>()(std::declval<Arguments>()...));
template <class Function, class... Arguments, class = CallResult<Function, Arguments...>>
constexpr bool accepts(int /*preferred*/) {
  return true;
}
template <class Function, class... Arguments>
constexpr bool accepts(long /*otherwise*/) {
  return false;
}

// Whether anything of the hook's name is declared in the scopes around the Finder.
template <class Finder, class Hook>
constexpr bool is_named() {
  return !accepts<Finder, Hook, int, int, int, int, int>(0) ||
         !accepts<Finder, Global<Hook>, int, int, int, int, int>(0);
}

// The same, or in the table's namespace. A
// template there is seen only if it takes anything, a pointer to the table, or `Kindred`.
template <class Finder, class Hook, class Table, class Kindred>
constexpr bool is_declared() {
  using Any = TablefuzzAnything<Table>&;
  if constexpr (is_named<Finder, Hook>()) {
    return true;
  } else {
    return accepts<Finder, Hook, Any>(0) || accepts<Finder, Hook, Any, Any>(0) ||
           accepts<Finder, Hook, Any, Any, Any>(0) || accepts<Finder, Hook, Table*>(0) ||
           accepts<Finder, Hook, Kindred&>(0);
  }
}

// A hook that was written as a member of the table, by mistake.
struct MemberAudit {
  template <class Table, class... Arguments>
  auto operator()(Table& table, Arguments&... arguments) const
      -> decltype(table.tablefuzz_audit(arguments...));
};
struct MemberOperations {
  template <class Table, class Add>
  auto operator()(Table& table, Add& add) const -> decltype(table.tablefuzz_operations(add));
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, and pieces of a declaration.
#define TABLEFUZZ_DETAIL_CALLS(function) \
  ->decltype(function(arguments...)) { return function(arguments...); }
#define TABLEFUZZ_DETAIL_EACH_CALL(CALL)                                                     \
  CALL(::tablefuzz::detail::own::Audit, tablefuzz_audit)                                     \
  CALL(::tablefuzz::detail::own::Operations, tablefuzz_operations)                           \
  CALL(::tablefuzz::detail::own::Global<::tablefuzz::detail::own::Audit>, ::tablefuzz_audit) \
  CALL(::tablefuzz::detail::own::Global<::tablefuzz::detail::own::Operations>,               \
       ::tablefuzz_operations)
#define TABLEFUZZ_DETAIL_CALL_BY_MEMBER(Hook, function) \
  template <class... Arguments>                         \
  auto operator()(Hook, Arguments&&... arguments) const TABLEFUZZ_DETAIL_CALLS(function)
#define TABLEFUZZ_DETAIL_CALL_BY_LAMBDA(Hook, function) \
  , [](Hook, auto&&... arguments) TABLEFUZZ_DETAIL_CALLS(function)

// Declares a struct that is a Finder.
#define TABLEFUZZ_DETAIL_FINDER(Name)                           \
  struct Name {                                                 \
    TABLEFUZZ_DETAIL_EACH_CALL(TABLEFUZZ_DETAIL_CALL_BY_MEMBER) \
  }
// For an expression, in C++20: the lambdas that make a Finder, each after a comma.
#define TABLEFUZZ_DETAIL_FINDER_LAMBDAS TABLEFUZZ_DETAIL_EACH_CALL(TABLEFUZZ_DETAIL_CALL_BY_LAMBDA)
// NOLINTEND(bugprone-macro-parentheses)

// For a table that is named without a macro. It finds the hooks in that table's namespace.
TABLEFUZZ_DETAIL_FINDER(ByArguments);

}  // namespace tablefuzz::detail::own
TABLEFUZZ_DETAIL_END_CXX14
