// Detects which members one map type has, and whether each means what the standard's does. A
// condition that only one layer of the adapter needs is in that layer's file.
#pragma once

#include <initializer_list>

#include "tablefuzz/subject/subject.h"
#include "tablefuzz/subjects/map/arithmetic.h"
#include "tablefuzz/subjects/map/types.h"

namespace tablefuzz::detail {

template <class Member, class Map, class... Arguments>
using ResultOf = decltype(Member::on(std::declval<Map&>(), std::declval<Arguments&>()...));

template <class Member, class Map, class... Arguments>
auto result_or_unknown() {
  if constexpr (can<Member, Map, Arguments...>) {
    return Tag<ResultOf<Member, Map, Arguments...>>{};
  } else {
    return Tag<Unknown>{};
  }
}
// The type that the call returns, or Unknown if the map has no such call.
template <class Member, class Map, class... Arguments>
using Returned = typename decltype(result_or_unknown<Member, Map, Arguments...>())::type;

// What `insert` takes: a key, the map's own value_type, or a standard pair.
template <class T, class Map>
auto item_type() {
  using Key = typename T::Key;
  using Value = typename T::Value;
  if constexpr (T::is_set) {
    return Tag<Key>{};
  } else if constexpr (requires {
                         (typename Map::value_type{std::declval<Key>(), std::declval<Value>()});
                         requires !std::is_same_v<typename Map::value_type, Value>;
                       }) {
    return Tag<typename Map::value_type>{};
  } else if constexpr (can<member::insert_moved, Map, std::pair<const Key, Value>> ||
                       can<member::insert, Map, std::pair<const Key, Value>>) {
    return Tag<std::pair<const Key, Value>>{};
  } else {
    return Tag<std::pair<Key, Value>>{};
  }
}

// The type of allocator to pass to a constructor: that of get_allocator(), if it is one of ours.
template <class T, class Map, bool supplied>
auto allocator_type() {
  using Own = std::remove_cvref_t<Returned<member::get_allocator, Map>>;
  if constexpr (supplied && requires(Own allocator) { allocator.arena; }) {
    return Tag<Own>{};
  } else {
    return Tag<typename T::template Allocator<char>>{};
  }
}

// The constructor that takes the most of a bucket count, a hasher, an equality and an allocator.
template <class Map, SuppliedTypes supplied, class Hash, class Equal, class Allocator>
constexpr Constructor best_constructor() {
  using Count = std::size_t;
  // Parentheses would set an aggregate's fields.
  if constexpr (std::is_aggregate_v<Map>) return {};
  constexpr Constructor all[] = {
      {true, true, true, true, std::is_constructible_v<Map, Count, Hash, Equal, Allocator>},
      {false, true, true, true, std::is_constructible_v<Map, Hash, Equal, Allocator>},
      {true, true, true, false, std::is_constructible_v<Map, Count, Hash, Equal>},
      {false, true, true, false, std::is_constructible_v<Map, Hash, Equal>},
      {true, true, false, true, std::is_constructible_v<Map, Count, Hash, Allocator>},
      {true, true, false, false, std::is_constructible_v<Map, Count, Hash>},
      {false, true, false, false, std::is_constructible_v<Map, Hash>},
      {false, false, false, true, std::is_constructible_v<Map, Allocator>},
      {false, false, false, false, std::is_default_constructible_v<Map>}};
  for (const Constructor& one : all) {
    // A forwarding constructor seems to take anything.
    if (one.exists && one.hash <= supplied.hash && one.equal <= supplied.equal &&
        one.allocator <= supplied.allocator)
      return one;
  }
  return {true, false, false, false, std::is_constructible_v<Map, Count>};
}

// For a map that was given our comparator. Its state is passed only if key_comp() shows which
// comparator a table ends up with.
template <class Map, SuppliedTypes supplied, class Less, class Allocator>
constexpr std::optional<Constructor> ordering_constructor() {
  if constexpr (supplied.compare && !supplied.hash && !std::is_aggregate_v<Map>) {
    if (!std::is_same_v<std::remove_cvref_t<Returned<member::key_comp, Map>>, Less>) return {};
    if (supplied.allocator && std::is_constructible_v<Map, const Less&, const Allocator&>)
      return Constructor{.allocator = true, .compare = true};
    if (std::is_constructible_v<Map, const Less&>) return Constructor{.compare = true};
  }
  return {};
}

// An argument that converts to T but is not a T. It tells insert(key, value) from insert(first,
// last), which takes any two arguments of one type.
template <class T>
struct ConvertsTo {
  operator T() const;
};

// What erase_if is given. It takes only an entry, since some tables first offer an iterator.
template <class T>
struct EntryPredicate {
  Visitor* visitor;
  bool* stopped;

  bool operator()(const typename T::Key& key) const requires T::is_set { return erases(key, 0); }
  template <class Pair>
  auto operator()(const Pair& entry) const
      -> decltype(void(entry.second), true) requires(!T::is_set) {
    return erases(entry.first, T::ValueNumbers::number(entry.second));
  }

  bool erases(const typename T::Key& key, std::int64_t value) const {
    if (*stopped) return false;
    const Visitor::Action action =
        visitor->visit(Datum::integer(T::KeyNumbers::number(key)), Datum::integer(value));
    *stopped = action == Visitor::Action::stop;
    return action == Visitor::Action::erase;
  }
};

// T is a Types or an OwnTypes, and Finished is the map.
template <class T, class Finished, SuppliedTypes supplied_types>
struct Abilities : T {
  using Map = Finished;
  using typename T::Equal;
  using typename T::Hash;
  using typename T::Key;
  using typename T::Value;
  using Item = typename decltype(item_type<T, Map>())::type;
  using Items = std::initializer_list<Item>;
  using Allocator = typename decltype(allocator_type<T, Map, supplied_types.allocator>())::type;
  static constexpr bool walks = Parts<T, Map, BeginOf<Map>>::shows_entry;
  using Iterator = std::conditional_t<walks, BeginOf<Map>, Unknown>;
  using ConstIterator = Returned<member::begin_const, const Map>;
  using Found = Returned<member::find, Map, const Key>;
  using Node = Returned<member::extract, Map, const Key>;
  using T::copyable;
  using T::is_set;
  template <class Pointer>
  using PartsOf = Parts<T, Map, Pointer>;

  static constexpr SuppliedTypes supplied = supplied_types;
  static constexpr Constructor constructor =
      ordering_constructor<Map, supplied, typename T::Less, Allocator>().value_or(
          best_constructor<Map, supplied, const Hash&, const Equal&, const Allocator&>());

  template <class Member, class... Arguments>
  static constexpr bool has = can<Member, Map, Arguments...>;
  template <class Member, class... Arguments>
  static constexpr bool has_const = can<Member, const Map, Arguments...>;
  // Copying members are declared even where the elements cannot be copied.
  template <class Member, class... Arguments>
  static constexpr bool has_copying = requires {
    requires copyable;
    requires can<Member, Map, Arguments...>;
  };
  static constexpr bool transparent =
      !T::plain && (supplied.hash ? supplied.equal : supplied.compare);
  template <class Member>
  static constexpr bool has_transparent = requires {
    requires transparent;
    requires can<Member, Map, const KeyView>;
  };
  // These overloads are compiled with one kind of elements, since each repeats much of a map's
  // code.
  template <class Member, class... Arguments>
  static constexpr bool has_heterogeneous = requires {
    requires transparent && T::elements == Elements::owning&& std::is_same_v<Key, Owning>;
    requires can<Member, Map, const KeySource, Arguments...>;
  };
  template <class Family, class... Arguments>
  static constexpr bool has_either = has_copying<typename Family::Copied, Arguments...> ||
                                     has<typename Family::Moved, Arguments...>;
  // A variadic member seems to take a hint whether or not it does, but then returns no iterator.
  template <class Member, class... Arguments>
  static constexpr bool has_hinted = iterates<Returned<Member, Map, Iterator, Arguments...>, Map>;

  // A member with a standard name is called only if its result is of the standard kind: find may
  // give an index, at take one, and erase return the value.
  template <class Member, class Argument = const Key,
            class Result = Returned<Member, Map, Argument>>
  static constexpr bool gives_count = std::is_integral_v<Result> &&
                                      (is_set || !std::is_same_v<Result, Value> ||
                                       std::is_unsigned_v<Result>);
  static constexpr bool counts = std::is_integral_v<Returned<member::count, Map, const Key>>;
  static constexpr bool contains = std::is_integral_v<Returned<member::contains, Map, const Key>>;
  static constexpr bool finds = is_set ? PartsOf<Found>::shows_key || std::is_same_v<Found, bool>
                                       : PartsOf<Found>::shows_value;
  static constexpr bool finds_iterators = walks && std::is_convertible_v<Found, Iterator>;
  static constexpr bool finds_const =
      finds && has_const<member::find_const, const Key> &&
      (has_const<member::begin_const> || !compares_with_end<Found, Map>);
  static constexpr bool has_at = !is_set && has<member::at, const Key> &&
                                 reads_as<Returned<member::at, Map, const Key>, Value>;
  static constexpr bool has_ranges = requires(Returned<member::equal_range, Map, const Key> range) {
    requires walks && iterates<decltype(range.first), Map>;
  };
  static constexpr bool sorted = requires { typename Map::key_compare; };
  static constexpr bool has_bounds = requires {
    requires walks && iterates<Returned<member::lower_bound, Map, const Key>, Map>;
    requires iterates<Returned<member::upper_bound, Map, const Key>, Map>;
  };
  static constexpr bool counts_buckets = has<member::bucket_count>;
  static constexpr bool has_load =
      has<member::size> && std::is_floating_point_v<Returned<member::load_factor, Map>>;
  static constexpr bool has_buckets =
      counts_buckets && std::is_integral_v<Returned<member::bucket, Map, const Key>>;
  static constexpr bool sizes_buckets = has<member::bucket_size, std::size_t>;
  static constexpr bool walks_buckets =
      walks && has<member::bucket_begin, std::size_t> && has<member::bucket_end, std::size_t>;

  // A map without iterators of its own may list its entries through items().
  static constexpr bool lists_items = requires {
    requires !walks;
    requires PartsOf<ItemsIterator<Map>>::shows_entry;
  };
  static constexpr bool walks_const = walks && iterates<ConstIterator, const Map>;
  static constexpr bool walks_postfix =
      walks &&
      std::is_same_v<std::remove_cvref_t<Returned<member::postfix, Map, Iterator>>, Iterator>;
  static constexpr bool decrements =
      has<member::decrement, Iterator> &&
      std::is_convertible_v<Returned<member::locate_end, Map>, Iterator>;
  static constexpr bool reverses = walks && has<member::rbegin> && has<member::rend>;
  // An iterator's arithmetic is the same whatever the elements.
  static constexpr bool jumps = T::elements == Elements::plain && declares_random_access<Iterator>;
  static constexpr bool assigns = PartsOf<Iterator>::assigns;

  static constexpr bool inserts = has_either<Insert, Item>;
  static constexpr bool inserts_two = requires {
    requires !is_set;
    requires can<member::insert_two, Map, Key, Value>;
    requires !inserts || can<member::insert_two, Map, Key, ConvertsTo<Value>>;
  };
  static constexpr bool emplaces = [] {
    if constexpr (is_set)
      return has_either<EmplaceKey, Key>;
    else
      return has_either<Emplace, Key, Value>;
  }();
  static constexpr bool try_emplaces = !is_set && has_either<TryEmplace, Key, Value>;
  static constexpr bool inserts_or_assigns = !is_set && has_either<InsertOrAssign, Key, Value>;
  // For emplace-from and assign-from, whose argument is a reference to a value in the same table.
  using EmplaceFrom = std::conditional_t<try_emplaces, member::try_emplace, member::emplace>;
  static constexpr bool finds_references = !is_set && PartsOf<Found>::in_table;
  static constexpr bool emplaces_from = requires {
    requires finds_references;
    requires has_copying<EmplaceFrom, const Key, const Value>;
  };
  static constexpr bool assigns_from =
      finds_references && has_copying<member::insert_or_assign, const Key, const Value>;
  static constexpr bool indexes = requires {
    requires !is_set && std::is_default_constructible_v<Value>;
    requires std::is_same_v<Returned<member::index, Map, Key>, Value&>;
    requires can<member::assign, Map, Key, Value>;
  };
  static constexpr bool inserts_lists = has_copying<member::insert_list, Items>;
  static constexpr bool lacks_cxx11_members =
      !emplaces && !try_emplaces && !inserts_lists && !has_const<member::cbegin>;
  // A multimap: insert returns a bare iterator, and no member assumes one value for each key.
  static constexpr bool repeats_keys = iterates<Returned<member::insert_moved, Map, Item>, Map> &&
                                       has_ranges && !indexes && !has_at && !try_emplaces;

  using Erase = std::conditional_t<!has<member::erase, const Key> && gives_count<member::remove>,
                                   member::remove, member::erase>;
  static constexpr bool erases_keys = has<Erase, const Key>;
  static constexpr bool erases_iterators = finds_iterators && has<member::erase_at, Iterator>;
  static constexpr bool erases = erases_keys || erases_iterators;
  static constexpr bool erase_returns_next =
      walks && std::is_convertible_v<Returned<member::erase_at, Map, Iterator>, Iterator>;
  static constexpr bool erases_ranges =
      finds_iterators && has<member::erase_range, Iterator, Iterator>;
  using Predicate = EntryPredicate<T>;
  using EraseIf = std::conditional_t<has<member::erase_if_free, Predicate>, member::erase_if_free,
                                     member::erase_if_member>;
  static constexpr bool erases_if = has<EraseIf, Predicate>;
  static constexpr bool extracts = requires(Node node) {
    node.empty();
    requires(is_set && requires { node.value(); }) || requires { node.mapped(); };
  };

  static constexpr bool swaps_freely = requires {
    requires free_swap::is_declared<Map>;
    requires can<member::swap_free, Map, Map>;
  };

  static constexpr bool shows_hash =
      std::is_same_v<std::remove_cvref_t<Returned<member::hash_function, Map>>, Hash>;
  static constexpr bool shows_equal =
      std::is_same_v<std::remove_cvref_t<Returned<member::key_eq, Map>>, Equal>;
  static constexpr bool shows_allocator =
      std::is_same_v<std::remove_cvref_t<Returned<member::get_allocator, Map>>, Allocator>;
  static constexpr bool sets_load =
      has<member::set_max_load_factor, float> && has<member::max_load_factor>;
  static constexpr bool reserves_keys = has<member::set_empty_key, const Key>;
};

// Whether a map supports one verb. Each layer of the adapter lists its verbs in an array of these.
struct VerbSupport {
  Verb verb;
  bool supported;
  bool on_const_map = false;
};

// The style words that select an overload of this map. subject.cpp adds `repeated`.
template <class A>
constexpr Style styles_of() {
  Style styles = style::moved;
  if (A::finds_const || A::walks_const) styles |= style::constant;
  if (A::template has_hinted<member::insert_hinted_moved, typename A::Item>)
    styles |= style::hinted;
  // Only some kinds of elements have transparent functors.
  if ((A::supplied.hash && A::supplied.equal) || (A::sorted && !A::is_class))
    styles |= style::transparent | style::heterogeneous;
  if (A::erases_keys && A::finds_iterators) styles |= style::aliased;
  if (A::shows_allocator) styles |= style::allocator;
  if (A::walks_postfix) styles |= style::postfix;
  if (A::decrements || A::reverses) styles |= style::backward;
  if (A::jumps) styles |= style::jumping;
  if (A::swaps_freely) styles |= style::free;
  if (A::template has_copying<member::insert_ranged, typename A::Map>) styles |= style::ranged;
  if (A::erases && !A::is_class && !A::is_set && !A::repeats_keys) styles |= style::reentrant;
  return styles;
}

}  // namespace tablefuzz::detail
