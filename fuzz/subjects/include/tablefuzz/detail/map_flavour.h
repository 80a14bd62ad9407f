// From a template's name to a flavour: binds it, and says what it lacks to be tested.
#pragma once

#include "tablefuzz/detail/map_dialect.h"

namespace tablefuzz::detail {

constexpr Use use_of(bool taken, bool given) {
  if (!taken) return Use::not_taken;
  return given ? Use::given : Use::default_constructed;
}

// The command finds these messages by their "tablefuzz: " and shows the first as the cause.
template <class T, class Binding, bool has_defaults>
Flavour flavour_of_map() {
  constexpr Taken taken = Binding::taken;
  using A = Abilities<T, typename Binding::Map, taken>;
  constexpr bool readable = shows_key<T::is_set, typename A::Iterator> &&
                            (T::is_set || shows_value<typename A::Iterator>);
  constexpr bool finds = A::finds || (T::is_set && (A::contains || A::counts));
  constexpr bool stores = A::inserts || A::inserts_two || A::emplaces || A::try_emplaces ||
                          A::inserts_or_assigns || A::indexes;
  constexpr bool erases = A::erases_keys || A::erases_iterators;
  static_assert(finds, "tablefuzz: it has no find(key)");
  static_assert(stores, "tablefuzz: it has no insert, emplace or operator[] that takes an entry");
  static_assert(erases, "tablefuzz: it has no erase(key) or erase(iterator)");
  static_assert(readable, "tablefuzz: its iterators do not show an entry's key and value");
  static_assert(A::form.exists, "tablefuzz: it has no default constructor");

  Flavour flavour{T::elements, T::is_set};
  if constexpr (finds && stores && erases && readable && A::form.exists) {
    constexpr VerbSet verbs = verbs_of<A>();
    constexpr Style styles = styles_of<A>();
    flavour.verbs = verbs;
    flavour.styles = styles;
    flavour.hash = use_of(taken.hash, A::form.hash);
    flavour.equal = use_of(taken.equal, A::form.equal);
    flavour.allocator = use_of(taken.allocator, A::form.allocator);
    flavour.shows_allocator = A::shows_allocator;
    flavour.inserts_two = A::inserts_two;
    flavour.erases_in_stride = A::erases_iterators && !A::erase_goes_on;
    flavour.omitted = TABLEFUZZ_OMIT;
    flavour.make_table = [](int index) -> Table* { return new MapTable<A>(index); };
    flavour.dialect = &DialectOf<A, has_defaults, typename Binding::Arguments>::dialect;
  }
  return flavour;
}

template <bool is_set, Elements elements, class Namer>
Flavour flavour_of(Namer /*namer*/) {
  using T = Types<elements, is_set>;
  using Result = decltype(bind_template<Namer, T>());
  using Map = typename Result::Map;
  constexpr bool bound = !std::is_same_v<Map, Unknown>;
  constexpr bool walks = requires(Map & map) { requires iterates<decltype(map.begin()), Map>; };
  static_assert(bound || is_set,
                "tablefuzz: it is not a template that takes a key type and a value type first");
  static_assert(bound || !is_set, "tablefuzz: it is not a template that takes a key type first");
  static_assert(walks || !bound, "tablefuzz: it has no begin() and end() to iterate with");
  using Shortest = std::conditional_t<is_set, Applied<Namer, typename T::Key>,
                                      Applied<Namer, typename T::Key, typename T::Value>>;
  if constexpr (walks) return flavour_of_map<T, Result, !std::is_same_v<Shortest, Unknown>>();
  return {};
}

template <bool is_set, Elements... elements, class Namer>
std::unique_ptr<Subject> map_subject(const char* name, Namer namer) {
  return make_map_subject(name, {flavour_of<is_set, elements>(namer)...});
}

}  // namespace tablefuzz::detail

// NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot stand in parentheses.
#define TABLEFUZZ_DETAIL_NAMER(name)          \
  []<class TablefuzzArity>(TablefuzzArity) -> \
      typename TablefuzzArity::template With<name> { return {}; }
// NOLINTEND(bugprone-macro-parentheses)
