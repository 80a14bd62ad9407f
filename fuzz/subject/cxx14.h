// For the headers that are compiled with an adapter, under its user's standard and flags.
//
// Such a header may use only C++14's library, and neither exceptions nor RTTI. Of the later
// language it may use what Clang and GCC both accept in C++14 with a warning: `if constexpr`, fold
// expressions, structured bindings, inline variables, attributes and nested namespaces. It turns
// that warning off with the two macros below.
#pragma once

#include <type_traits>

#define TABLEFUZZ_DETAIL_BEGIN_CXX14                                              \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wpedantic\"") \
      _Pragma("GCC diagnostic ignored \"-Wc++17-extensions\"")
#define TABLEFUZZ_DETAIL_END_CXX14 _Pragma("GCC diagnostic pop")

TABLEFUZZ_DETAIL_BEGIN_CXX14
namespace tablefuzz::detail {

template <class...>
struct Ignored {
  using type = void;
};
template <class, template <class...> class Expression, class... Types>
struct Compiles : std::false_type {};
template <template <class...> class Expression, class... Types>
struct Compiles<typename Ignored<Expression<Types...>>::type, Expression, Types...>
    : std::true_type {};

// Takes the place of `requires`. Expression is an alias template, such as one for a decltype.
template <template <class...> class Expression, class... Types>
constexpr bool compiles = Compiles<void, Expression, Types...>::value;

// As std::declval, for an lvalue.
template <class T>
T& lvalue();

}  // namespace tablefuzz::detail
TABLEFUZZ_DETAIL_END_CXX14
