// Works out what a map template's parameters are for, and fills them in.
//
// A template's name cannot be tried with a wrong number of arguments without a hard error, so the
// macros wrap it in a Namer: a generic lambda that hands it to whichever Arity it is called with.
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

template <class Namer, std::size_t count>
auto binder() {
  if constexpr (std::is_invocable_v<Namer, Arity<count>>) {
    return std::invoke_result_t<Namer, Arity<count>>{};
  } else {
    return Unknown{};
  }
}

template <class Namer, class... Arguments>
auto apply_template() {
  using Binder = decltype(binder<Namer, sizeof...(Arguments)>());
  if constexpr (requires { Binder::apply(List<Arguments...>{}); }) {
    return decltype(Binder::apply(List<Arguments...>{})){};
  } else {
    return Tag<Unknown>{};
  }
}
template <class Namer, class... Arguments>
using Applied = typename decltype(apply_template<Namer, Arguments...>())::type;

// A pack of parameters has no defaults, but the map's typedefs tell what it stood in for.
template <class Map, Taken taken>
auto next_typedef() {
  if constexpr (!taken.hash && requires { typename Map::hasher; }) {
    return Tag<typename Map::hasher>{};
  } else if constexpr (taken.hash && !taken.equal && requires { typename Map::key_equal; }) {
    return Tag<typename Map::key_equal>{};
  } else if constexpr (taken.equal && !taken.allocator &&
                       requires { typename Map::allocator_type; }) {
    return Tag<typename Map::allocator_type>{};
  } else {
    return Tag<Unknown>{};
  }
}

// After the functors, a default of void asks for the library's own allocator.
template <class Binder, class Map, Taken taken>
concept void_stands_for_allocator = requires(Tag<void> none, typename Map::allocator_type) {
  none = Binder::last(Tag<Map>{});
  requires taken.equal || requires { typename Map::key_compare; };
};

// The default of the parameter that follows these arguments.
template <class Namer, Taken taken, class... Arguments>
auto next_default() {
  using Binder = decltype(binder<Namer, sizeof...(Arguments) + 1>());
  using Finished = Applied<Namer, Arguments...>;
  if constexpr (!taken.allocator && void_stands_for_allocator<Binder, Finished, taken>) {
    return Tag<typename Finished::allocator_type>{};
  } else if constexpr (requires { Binder::last(Tag<Finished>{}); }) {
    return decltype(Binder::last(Tag<Finished>{})){};
  } else if constexpr (taken.allocator ||
                       std::is_same_v<Applied<Namer, Arguments..., int>, Unknown>) {
    return Tag<Unknown>{};
  } else {
    return next_typedef<Finished, taken>();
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

template <class Finished, Taken roles, class ReplacedHash, class... Given>
struct Bound {
  using Map = Finished;
  using DefaultHash = ReplacedHash;  // for integers
  static constexpr const char* arguments[] = {signature_with<Given>()..., nullptr};
  static constexpr Taken taken = roles;
};

// Fills in one parameter after another. A default hasher may exist for integers alone, so each
// default is judged with the arguments `Plain`, while the map is made with `Real`.
template <class Namer, class T, Taken taken, class DefaultHash, class... Plain, class... Real>
auto bind_rest(List<Plain...> /*plain*/, List<Real...> /*real*/) {
  using Default = typename decltype(next_default<Namer, taken, Plain...>())::type;
  using RealDefault = typename decltype(next_default<Namer, taken, Real...>())::type;
  using Integers = Types<Elements::plain, T::is_set>;
  constexpr bool finished = !std::is_same_v<Applied<Namer, Real...>, Unknown>;
  constexpr bool by_position = !finished && sizeof...(Real) < most_arguments;

  if constexpr (finished && lists(TABLEFUZZ_OMIT, "parameters")) {
    return Bound<Applied<Namer, Real...>, taken, DefaultHash, Real...>{};
  } else if constexpr (!taken.hash && (by_position || hashes_integers<Default>)) {
    return bind_rest<Namer, T, Taken{true, taken.equal, taken.allocator}, Default>(
        List<Plain..., typename Integers::Hash>{}, List<Real..., typename T::Hash>{});
  } else if constexpr (!taken.equal &&
                       (by_position || std::is_same_v<Default, std::equal_to<std::int64_t>> ||
                        (taken.hash && compares_integers<Default>))) {
    return bind_rest<Namer, T, Taken{taken.hash, true, taken.allocator}, DefaultHash>(
        List<Plain..., typename Integers::Equal>{}, List<Real..., typename T::Equal>{});
  } else if constexpr (!taken.allocator && allocates<Default> && allocates<RealDefault>) {
    return bind_rest<Namer, T, Taken{taken.hash, taken.equal, true}, DefaultHash>(
        List<Plain..., Default>{},
        List<Real..., typename T::template Allocator<typename RealDefault::value_type>>{});
  } else if constexpr (!taken.allocator && by_position) {
    using Key = std::conditional_t<lists(TABLEFUZZ_OMIT, "const_key"), typename T::Key,
                                   const typename T::Key>;
    using Item = std::conditional_t<T::is_set, typename T::Key, std::pair<Key, typename T::Value>>;
    using Allocator = typename T::template Allocator<Item>;
    return bind_rest<Namer, T, Taken{taken.hash, taken.equal, true}, DefaultHash>(
        List<Plain..., Allocator>{}, List<Real..., Allocator>{});
  } else if constexpr (!std::is_same_v<Default, Unknown> && !std::is_same_v<RealDefault, Unknown>) {
    return bind_rest<Namer, T, taken, DefaultHash>(List<Plain..., Default>{},
                                                   List<Real..., RealDefault>{});
  } else {
    return Bound<Applied<Namer, Real...>, taken, DefaultHash, Real...>{};
  }
}

// A Bound, whose Map is Unknown if the template does not take a key and a value first.
template <class Namer, class T>
auto bind_template() {
  if constexpr (T::is_set) {
    return bind_rest<Namer, T, Taken{}, Unknown>(List<std::int64_t>{}, List<typename T::Key>{});
  } else {
    return bind_rest<Namer, T, Taken{}, Unknown>(List<std::int64_t, std::int64_t>{},
                                                 List<typename T::Key, typename T::Value>{});
  }
}

}  // namespace tablefuzz::detail
