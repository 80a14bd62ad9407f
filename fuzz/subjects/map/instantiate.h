// Turns the name of a map template or class into a Subject. This is how the folder works:
//
// 1. binding.h fills in a template's parameters with the types of elements.h and functors.h, once
//    for each type of elements. A class keeps its own types, and values.h makes its keys and
//    values.
// 2. overloads.inc lists every call that could be made on a map, and abilities.h detects which of
//    them this one has.
// 3. MapTable makes the calls. It has four layers: reads.h, erases.h, stores.h and table.h. Each
//    lists the verbs that it handles. They report what the map answered to the checker, and to
//    promises.h what an Answer cannot hold. They record each call through call_source.h.
// 4. This file describes the result as a MapInstantiation, and subject.cpp makes one Subject of the
//    instantiations for all kinds of elements. syntaxes.h declares the map for a reproducer.
//
// To support a new verb, add its call to overloads.inc. Then, in the layer for its family, add a
// row to the list of verbs and a branch that makes the call.
//
// A map that cannot be tested fails one of the static_asserts here. The command finds their
// messages in the compiler's output by the prefix "tablefuzz: ".
#pragma once

#include "tablefuzz/subjects/map/abilities.h"
#include "tablefuzz/subjects/map/base.h"
#include "tablefuzz/subjects/map/binding.h"
#include "tablefuzz/subjects/map/own_binding.h"

// The layers of MapTable touch the map and its entries only through functions that UBSan checks, so
// they need no checks of their own. They keep ASan's, or the map's code could not be inlined in
// them.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("undefined"))), apply_to = function)
#endif
#include "tablefuzz/subjects/map/table.h"
#ifdef __clang__
#pragma clang attribute pop
#endif

// When a build fails and is tried again without some members, it defines this as the first errors.
#ifndef TABLEFUZZ_DETAIL_ERRORS
#define TABLEFUZZ_DETAIL_ERRORS ""
#endif

namespace tablefuzz::detail {

template <class A>
constexpr bool is_testable() {
  constexpr bool finds = A::finds || (A::is_set && (A::contains || A::counts));
  constexpr bool stores = A::inserts || A::inserts_two || A::emplaces || A::try_emplaces ||
                          A::inserts_or_assigns || A::indexes;
  static_assert(finds,
                "tablefuzz: it has no find(key) that returns an iterator, a pointer or an "
                "optional, nor as a set contains(key) or count(key)");
  static_assert(stores,
                "tablefuzz: it has no insert(pair), insert(key, value), emplace, try_emplace, "
                "insert_or_assign or operator[]");
  static_assert(A::constructor.exists,
                "tablefuzz: it has no constructor that takes nothing, a bucket count or a hasher");
  return finds && stores && A::constructor.exists;
}

inline constexpr VerbSet verbs_to_consider =
    primitive_verbs({Family::lookup, Family::store, Family::remove, Family::query, Family::traverse,
                     Family::adjust, Family::combine, Family::fault});

struct MapVerbs {
  VerbSet considered;
  VerbSet supported;
  VerbSet on_const_map;
};

// Joins the lists of verbs of the four layers.
template <class A>
constexpr MapVerbs verbs_of() {
  constexpr VerbSupport faults[] = {{Verb::fail_alloc, A::supplied.allocator},
                                    {Verb::fail_hash, !A::is_class},
                                    {Verb::fail_equal, !A::is_class},
                                    {Verb::fail_copy, !A::is_class}};
  using Layers = MapTable<A>;
  const std::span<const VerbSupport> layers[] = {Layers::read_verbs, Layers::erase_verbs,
                                                 Layers::store_verbs, Layers::table_verbs, faults};
  // Only adapters and Lua-style tables have these.
  MapVerbs verbs{{Verb::set_by, Verb::update, Verb::scan, Verb::length, Verb::next, Verb::collect}};
  for (const std::span<const VerbSupport> rows : layers) {
    for (const VerbSupport& row : rows) {
      verbs.considered.add(row.verb);
      if (row.supported) verbs.supported.add(row.verb);
      if (row.supported && row.on_const_map) verbs.on_const_map.add(row.verb);
    }
  }
  return verbs;
}

template <class A>
constexpr MapInstantiation describe() {
  using Map = typename A::Map;
  constexpr MapVerbs verbs = verbs_of<A>();
  static_assert(verbs.considered == verbs_to_consider,
                "a verb has no row in reads.h, erases.h, stores.h or table.h");
  MapInstantiation map{A::elements, A::is_set};
  map.make_table = [](const MapInstantiation& self, int index) -> Table* {
    return new MapTable<A>(self, index);
  };
  map.omitted = TABLEFUZZ_OMIT;
  map.compile_errors = TABLEFUZZ_DETAIL_ERRORS;
  map.verbs = verbs.supported;
  map.const_verbs = verbs.on_const_map;
  map.styles = styles_of<A>();
  map.integer_keys = std::is_same_v<typename A::Key, std::int64_t>;
  map.sorted = A::sorted;
  map.repeats_keys = A::repeats_keys;
  map.reserves_keys = A::reserves_keys;
  map.erase_returns_no_iterator = A::erases_iterators && !A::erase_returns_next;
  map.has_unreadable_iterators = !A::walks && !std::is_same_v<BeginOf<Map>, Unknown>;
#ifndef __cpp_exceptions
  map.built_without_exceptions = true;
#endif
  map.largest_count = largest_count<MapTable<A>::template TakesCount>();
  map.erasure = A::erases_keys ? A::Erase::expression.text : "map.erase(map.find(key))";
  map.supplied = A::supplied;
  map.constructor = A::constructor;
  map.shows_equal = A::shows_equal;
  map.shows_allocator = A::shows_allocator;
  if (!requires { requires std::is_same_v<typename A::Item, typename Map::value_type>; }) {
    map.item = signature_with<typename A::Item>();
  }
  map.item_is_aggregate = std::is_aggregate_v<typename A::Item>;
  map.default_constructible = std::is_default_constructible_v<Map>;
  map.takes_hash_alone = std::is_constructible_v<Map, std::size_t, const typename A::Hash&>;
  return map;
}

// An allocator with a `reference` typedef was written before C++11: std::allocator has none now.
template <class Map>
concept has_cxx03_allocator = requires {
  typename Map::allocator_type::reference;
};

template <class T, class NameLambda>
constexpr MapInstantiation instantiate_template() {
  using Binding = decltype(bind_template<NameLambda, T>());
  using Map = typename Binding::Map;
  constexpr bool bound = !std::is_same_v<Map, Unknown>;
  static_assert(
      bound || T::is_set,
      "tablefuzz: it is no class, nor a template that takes a key and a value type first");
  static_assert(bound || !T::is_set,
                "tablefuzz: it is no class, nor a template that takes a key type first");
  if constexpr (bound) {
    using A = Abilities<T, Map, Binding::supplied>;
    if constexpr (is_testable<A>()) {
      using Shortest = std::conditional_t<T::is_set, Applied<NameLambda, typename T::Key>,
                                          Applied<NameLambda, typename T::Key, typename T::Value>>;
      using DefaultHash = typename Binding::DefaultHash;
      MapInstantiation map = describe<A>();
      map.hooks = hooks_of<A, NameLambda, Shortest>();
      map.arguments = Binding::arguments;
      map.has_defaults = !std::is_same_v<Shortest, Unknown>;
      map.predates_cxx11 = A::lacks_cxx11_members && has_cxx03_allocator<Shortest>;
      if constexpr (T::elements == Elements::plain &&
                    requires(std::int64_t key) { DefaultHash()(key); }) {
        map.default_hash = [](std::int64_t key) -> std::size_t { return DefaultHash()(key); };
      }
      return map;
    }
  }
  return {};
}

template <class T>
inline constexpr ClassTypes class_types_of{
    "tablefuzz-fixed-types", &T::KeyNumbers::Base::type,  &T::ValueNumbers::type,
    T::KeyNumbers::chooser,  T::ValueNumbers::comparable, T::KeyNumbers::Base::zero_is_default};

template <class Map, class Key, class Value, bool is_set>
constexpr bool can_make_entries() {
  constexpr bool shown = !std::is_same_v<Key, Unknown> && !std::is_same_v<Value, Unknown>;
  static_assert(shown,
                "tablefuzz: it has no key_type and mapped_type, and no iterators that show an "
                "entry as first and second, key and value, or key() and value()");
  if constexpr (shown) {
    using Rules = decltype(table_rules<Map, Key>());
    constexpr Form form = outer_form<Key>();
    // Our pointers point at nothing, and our smart pointers are never equal.
    constexpr bool keys = makeable<Key> && form != Form::owner &&
                          (form != Form::pointer || std::is_same_v<Rules, KeyRules<>>);
    static_assert(keys,
                  "tablefuzz: its keys cannot be made from numbers: beside it, define "
                  "Key tablefuzz_make(std::int64_t number, Key*)");
    static_assert(makeable<Value>,
                  "tablefuzz: its values cannot be made from numbers: beside it, define "
                  "Value tablefuzz_make(std::int64_t number, Value*)");
    if constexpr (keys && makeable<Value>) {
      static_assert(Keys<Key, Rules>::comparable,
                    "tablefuzz: it has no key_equal or key_compare, and its keys have no == or <");
      return Keys<Key, Rules>::comparable;
    }
  }
  return false;
}

template <class Map, bool is_set, class NameLambda>
constexpr MapInstantiation instantiate_class() {
  using Key = typename decltype(own_key<Map, is_set>())::type;
  using Value = std::conditional_t<is_set, Key, typename decltype(own_value<Map>())::type>;
  if constexpr (can_make_entries<Map, Key, Value, is_set>()) {
    using T = OwnTypes<Map, Key, Value, is_set>;
    using A = Abilities<T, Map, SuppliedTypes{}>;
    if constexpr (is_testable<A>()) {
      MapInstantiation map = describe<A>();
      map.hooks = hooks_of<A, NameLambda>();
      map.class_types = &class_types_of<T>;
      return map;
    }
  }
  return {};
}

template <bool is_set, Elements elements, class NameLambda>
constexpr MapInstantiation instantiate() {
  using Named = decltype(binder<NameLambda, 0>());
  if constexpr (std::is_same_v<Named, Unknown>) {
    MapInstantiation map = instantiate_template<Types<compiled_as(elements), is_set>, NameLambda>();
    map.elements = elements;
    return map;
  } else {
    return instantiate_class<typename Named::type, is_set, NameLambda>();
  }
}

// Whether a CMake build has found that a map does not compile with this kind.
constexpr bool is_left_out([[maybe_unused]] Elements elements) {
#ifdef TABLEFUZZ_WITHOUT_strings
  if (elements == Elements::strings) return true;
#endif
#ifdef TABLEFUZZ_WITHOUT_large
  if (elements == Elements::large) return true;
#endif
#ifdef TABLEFUZZ_WITHOUT_throwing_move
  if (compiled_as(elements) == Elements::throwing_move) return true;
#endif
  return false;
}

template <bool is_set, Elements elements, bool may_leave_out, class NameLambda>
constexpr MapInstantiation instantiate_or_leave_out() {
  if constexpr (may_leave_out && is_left_out(elements)) {
    return {elements};
  } else {
    return instantiate<is_set, elements, NameLambda>();
  }
}

template <bool is_set, Elements... elements, class NameLambda>
std::unique_ptr<Subject> map_subject(const char* name, NameLambda /*name_lambda*/) {
  // One kind must remain, and a class is the same for all.
  constexpr bool may_leave_out =
      !(is_left_out(elements) && ...) && std::is_same_v<decltype(binder<NameLambda, 0>()), Unknown>;
  static constexpr MapInstantiation all[] = {
      instantiate_or_leave_out<is_set, elements, may_leave_out, NameLambda>()...};
  return make_map_subject(name, all);
}

// A class is added once, as plain.
template <bool is_set, Elements elements, class NameLambda>
bool add_map(NameLambda /*name_lambda*/) {
  if constexpr (elements == Elements::plain ||
                std::is_same_v<decltype(binder<NameLambda, 0>()), Unknown>) {
    static constexpr MapInstantiation map = instantiate<is_set, elements, NameLambda>();
    add_instantiation(map);
  }
  return true;
}

}  // namespace tablefuzz::detail

// NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot stand in parentheses.
#define TABLEFUZZ_DETAIL_NAME_LAMBDA(...)                                                   \
  ::tablefuzz::detail::joined_lambdas([]<class TablefuzzArity>(TablefuzzArity) ->           \
                                      typename TablefuzzArity::template With<__VA_ARGS__> { \
                                        return {};                                          \
                                      } TABLEFUZZ_DETAIL_FINDER_LAMBDAS)
// NOLINTEND(bugprone-macro-parentheses)

// For generated sources, at global scope. detail::added_map_subject gives the subject.
#define TABLEFUZZ_DETAIL_ADD(is_set, kind, ...)                          \
  [[maybe_unused]] static const bool tablefuzz_added_##kind =            \
      ::tablefuzz::detail::add_map<is_set, ::tablefuzz::Elements::kind>( \
          TABLEFUZZ_DETAIL_NAME_LAMBDA(__VA_ARGS__))
#define TABLEFUZZ_DETAIL_ADD_FAILED(kind)                     \
  [[maybe_unused]] static const bool tablefuzz_added_##kind = \
      ::tablefuzz::detail::add_instantiation({::tablefuzz::Elements::kind})
