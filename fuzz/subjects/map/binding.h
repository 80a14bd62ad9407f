// Works out what a map template's parameters are for, and fills them in.
//
// A template's name cannot be tried with a wrong number of arguments without a hard error, so the
// macros wrap it in a generic lambda, of the type NameLambda. Calling that with Arity<N> is valid
// only if the template can take N types, and then gives an object that can instantiate it.
#pragma once

#if defined(__clang__) && __clang_major__ < 19 && !defined(__cpp_template_template_args)
#error "tablefuzz/map.h needs -frelaxed-template-template-args before Clang 19"
#endif

#include <functional>
#include <type_traits>
#include <utility>

#include "tablefuzz/subjects/map/types.h"

namespace tablefuzz::detail {

// With<Template> holds a template that can take `count` types, whatever parameters follow them.
// `apply` gives it arguments, and `last` finds the last of them in a finished type.
template <std::size_t count>
struct Arity {};
inline constexpr std::size_t most_arguments = 6;

// The name is that of a class.
template <>
struct Arity<0> {
  template <class Class>
  using With = Tag<Class>;
};

// The members go through `Self`, so that a variadic alias meets too many arguments only where that
// is no hard error.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists.
#define TABLEFUZZ_LIST(...) __VA_ARGS__
#define TABLEFUZZ_ARITY(count, Declared, Names, Last)                                     \
  template <>                                                                             \
  struct Arity<count> {                                                                   \
    template <template <TABLEFUZZ_LIST Declared> class Template, TABLEFUZZ_LIST Declared> \
    static Tag<Template<TABLEFUZZ_LIST Names>> apply_to(List<TABLEFUZZ_LIST Names>);      \
    template <template <TABLEFUZZ_LIST Declared> class Template, TABLEFUZZ_LIST Declared> \
    static Tag<Last> last_of(Tag<Template<TABLEFUZZ_LIST Names>>);                        \
    template <template <TABLEFUZZ_LIST Declared> class Template>                          \
    struct With {                                                                         \
      template <class In, class Self = Arity>                                             \
      static auto apply(In in) -> decltype(Self::template apply_to<Template>(in));        \
      template <class In, class Self = Arity>                                             \
      static auto last(In in) -> decltype(Self::template last_of<Template>(in));          \
    };                                                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)
TABLEFUZZ_ARITY(1, (class A), (A), A);
TABLEFUZZ_ARITY(2, (class A, class B), (A, B), B);
TABLEFUZZ_ARITY(3, (class A, class B, class C), (A, B, C), C);
TABLEFUZZ_ARITY(4, (class A, class B, class C, class D), (A, B, C, D), D);
TABLEFUZZ_ARITY(5, (class A, class B, class C, class D, class E), (A, B, C, D, E), E);
TABLEFUZZ_ARITY(6, (class A, class B, class C, class D, class E, class F), (A, B, C, D, E, F), F);
#undef TABLEFUZZ_ARITY
#undef TABLEFUZZ_LIST

// Arity<count>::With<Template>, or Unknown if the template cannot take that many types.
template <class NameLambda, std::size_t count>
auto binder() {
  if constexpr (std::is_invocable_v<NameLambda, Arity<count>>) {
    return std::invoke_result_t<NameLambda, Arity<count>>{};
  } else {
    return Unknown{};
  }
}

template <class NameLambda, class... Arguments>
auto apply_template() {
  using Binder = decltype(binder<NameLambda, sizeof...(Arguments)>());
  if constexpr (requires { Binder::apply(List<Arguments...>{}); }) {
    return decltype(Binder::apply(List<Arguments...>{})){};
  } else {
    return Tag<Unknown>{};
  }
}
// Template<Arguments...>, or Unknown if that is not a type.
template <class NameLambda, class... Arguments>
using Applied = typename decltype(apply_template<NameLambda, Arguments...>())::type;

// A pack of parameters has no defaults, so the map's typedefs are used as its defaults.
template <class Map, SuppliedTypes supplied>
auto next_typedef() {
  if constexpr (!supplied.hash && requires { typename Map::hasher; }) {
    return Tag<typename Map::hasher>{};
  } else if constexpr (supplied.hash && !supplied.equal && requires { typename Map::key_equal; }) {
    return Tag<typename Map::key_equal>{};
  } else if constexpr (supplied.equal && !supplied.allocator &&
                       requires { typename Map::allocator_type; }) {
    return Tag<typename Map::allocator_type>{};
  } else {
    return Tag<Unknown>{};
  }
}

// After the functors, a default of void asks for the library's own allocator.
template <class Binder, class Map, SuppliedTypes supplied>
concept void_stands_for_allocator = requires(Tag<void> none, typename Map::allocator_type) {
  none = Binder::last(Tag<Map>{});
  requires supplied.equal || requires { typename Map::key_compare; };
};

// The default of the parameter that follows these arguments.
template <class NameLambda, SuppliedTypes supplied, class... Arguments>
auto next_default() {
  using Binder = decltype(binder<NameLambda, sizeof...(Arguments) + 1>());
  using Finished = Applied<NameLambda, Arguments...>;
  if constexpr (!supplied.allocator && void_stands_for_allocator<Binder, Finished, supplied>) {
    return Tag<typename Finished::allocator_type>{};
  } else if constexpr (requires { Binder::last(Tag<Finished>{}); }) {
    return decltype(Binder::last(Tag<Finished>{})){};
  } else if constexpr (supplied.allocator ||
                       std::is_same_v<Applied<NameLambda, Arguments..., int>, Unknown>) {
    return Tag<Unknown>{};
  } else {
    return next_typedef<Finished, supplied>();
  }
}

template <class T>
concept hashes_integers = std::is_integral_v<std::invoke_result_t<T&, const std::int64_t&>>;
template <class T>
concept compares_integers =
    std::is_invocable_r_v<bool, T&, const std::int64_t&, const std::int64_t&> && !orders<T>;
template <class T>
concept allocates = requires(T& allocator, typename T::value_type* block) {
  allocator.deallocate(block, 1);
};

// Whether the parameter that follows these arguments is a sorted map's comparator, which defaults
// to the ascending order.
template <class Default, class NameLambda, class... Arguments>
concept sorts_ascending = requires {
  requires std::is_same_v<Default, std::less<std::int64_t>> || std::is_same_v<Default, std::less<>>;
  typename Applied<NameLambda, Arguments...>::key_compare;
};

constexpr SuppliedTypes with(SuppliedTypes supplied, bool SuppliedTypes::*type) {
  supplied.*type = true;
  return supplied;
}

// The result: the map type, the arguments that it was given, and which of those are ours.
template <class Finished, SuppliedTypes supplied_types, class ReplacedHash, class... Given>
struct Bound {
  using Map = Finished;
  using DefaultHash = ReplacedHash;  // for integers
  static constexpr const char* arguments[] = {signature_with<Given>()..., nullptr};
  static constexpr SuppliedTypes supplied = supplied_types;
};

// Fills in one parameter after another. A default hasher may exist for integers alone, so each
// default is judged with the arguments `Plain`, while the map is made with `Real`.
template <class NameLambda, class T, SuppliedTypes supplied, class DefaultHash, class... Plain,
          class... Real>
auto bind_rest(List<Plain...> /*plain*/, List<Real...> /*real*/) {
  using Default = typename decltype(next_default<NameLambda, supplied, Plain...>())::type;
  using RealDefault = typename decltype(next_default<NameLambda, supplied, Real...>())::type;
  using Integers = Types<Elements::plain, T::is_set>;
  constexpr bool finished = !std::is_same_v<Applied<NameLambda, Real...>, Unknown>;
  constexpr bool by_position = !finished && sizeof...(Real) < most_arguments;

  if constexpr (finished && lists(TABLEFUZZ_OMIT, "parameters")) {
    return Bound<Applied<NameLambda, Real...>, supplied, DefaultHash, Real...>{};
  } else if constexpr (!supplied.hash && (by_position || hashes_integers<Default>)) {
    return bind_rest<NameLambda, T, with(supplied, &SuppliedTypes::hash), Default>(
        List<Plain..., typename Integers::Hash>{}, List<Real..., typename T::Hash>{});
  } else if constexpr (!supplied.equal &&
                       (by_position || std::is_same_v<Default, std::equal_to<std::int64_t>> ||
                        (supplied.hash && compares_integers<Default>))) {
    return bind_rest<NameLambda, T, with(supplied, &SuppliedTypes::equal), DefaultHash>(
        List<Plain..., typename Integers::Equal>{}, List<Real..., typename T::Equal>{});
  } else if constexpr (requires {
                         requires T::takes_our_order && !supplied.hash && !supplied.compare;
                         requires sorts_ascending<Default, NameLambda, Real...>;
                       }) {
    return bind_rest<NameLambda, T, with(supplied, &SuppliedTypes::compare), DefaultHash>(
        List<Plain..., Default>{}, List<Real..., typename T::Less>{});
  } else if constexpr (!supplied.allocator && allocates<Default> && allocates<RealDefault>) {
    return bind_rest<NameLambda, T, with(supplied, &SuppliedTypes::allocator), DefaultHash>(
        List<Plain..., Default>{},
        List<Real..., typename T::template Allocator<typename RealDefault::value_type>>{});
  } else if constexpr (!supplied.allocator && by_position) {
    using Key = std::conditional_t<lists(TABLEFUZZ_OMIT, "const_key"), typename T::Key,
                                   const typename T::Key>;
    using Item = std::conditional_t<T::is_set, typename T::Key, std::pair<Key, typename T::Value>>;
    using Allocator = typename T::template Allocator<Item>;
    return bind_rest<NameLambda, T, with(supplied, &SuppliedTypes::allocator), DefaultHash>(
        List<Plain..., Allocator>{}, List<Real..., Allocator>{});
  } else if constexpr (!std::is_same_v<Default, Unknown> && !std::is_same_v<RealDefault, Unknown>) {
    return bind_rest<NameLambda, T, supplied, DefaultHash>(List<Plain..., Default>{},
                                                           List<Real..., RealDefault>{});
  } else {
    return Bound<Applied<NameLambda, Real...>, supplied, DefaultHash, Real...>{};
  }
}

// A Bound, whose Map is Unknown if the template does not take a key and a value first.
template <class NameLambda, class T>
auto bind_template() {
  if constexpr (T::is_set) {
    return bind_rest<NameLambda, T, SuppliedTypes{}, Unknown>(List<std::int64_t>{},
                                                              List<typename T::Key>{});
  } else {
    return bind_rest<NameLambda, T, SuppliedTypes{}, Unknown>(
        List<std::int64_t, std::int64_t>{}, List<typename T::Key, typename T::Value>{});
  }
}

}  // namespace tablefuzz::detail
