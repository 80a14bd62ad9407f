// What one instantiation of a map can do.
#pragma once

#include <initializer_list>

#include "tablefuzz/subject/subject.h"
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

template <class T, class Map, bool taken>
auto allocator_type() {
  using Shown = std::remove_cvref_t<Returned<member::get_allocator, Map>>;
  if constexpr (taken && requires(Shown allocator) { allocator.arena; }) {
    return Tag<Shown>{};
  } else {
    return Tag<typename T::template Allocator<char>>{};
  }
}

// The constructor that takes the most of what we have to give.
template <class Map, Taken taken, class Hash, class Equal, class Allocator>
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
    if (one.exists && one.hash <= taken.hash && one.equal <= taken.equal &&
        one.allocator <= taken.allocator)
      return one;
  }
  return {true, false, false, false, std::is_constructible_v<Map, Count>};
}

// Beside a key of the same type, a value would pass for the end of a range of iterators.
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

template <class T, class Finished, Taken roles>
struct Abilities : T {
  using Map = Finished;
  using typename T::Equal;
  using typename T::Hash;
  using typename T::Key;
  using typename T::Value;
  using Item = typename decltype(item_type<T, Map>())::type;
  using Items = std::initializer_list<Item>;
  using Allocator = typename decltype(allocator_type<T, Map, roles.allocator>())::type;
  using Iterator = decltype(std::declval<Map&>().begin());
  using ConstIterator = Returned<member::begin_const, const Map>;
  using Found = Returned<member::find, Map, const Key>;
  using Node = Returned<member::extract, Map, const Key>;
  using T::copyable;
  using T::is_set;
  template <class Pointer>
  using PartsOf = Parts<T, Map, Pointer>;

  static constexpr Taken taken = roles;
  static constexpr Constructor constructor =
      best_constructor<Map, taken, const Hash&, const Equal&, const Allocator&>();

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
  template <class Member>
  static constexpr bool has_transparent = requires {
    requires !T::plain && taken.hash && taken.equal;
    requires can<Member, Map, const KeyView>;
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
  static constexpr bool finds_iterators = std::is_convertible_v<Found, Iterator>;
  static constexpr bool finds_const =
      finds && has_const<member::find_const, const Key> && has_const<member::begin_const>;
  static constexpr bool has_at = !is_set && has<member::at, const Key> &&
                                 reads_as<Returned<member::at, Map, const Key>, Value>;
  static constexpr bool has_ranges = requires(Returned<member::equal_range, Map, const Key> range) {
    requires iterates<decltype(range.first), Map>;
  };
  static constexpr bool sorted = requires { typename Map::key_compare; };
  static constexpr bool has_bounds = requires {
    requires iterates<Returned<member::lower_bound, Map, const Key>, Map>;
    requires iterates<Returned<member::upper_bound, Map, const Key>, Map>;
  };
  static constexpr bool counts_buckets = has<member::bucket_count>;
  static constexpr bool has_load = counts_buckets && has<member::size> &&
                                   std::is_floating_point_v<Returned<member::load_factor, Map>>;
  static constexpr bool has_buckets =
      counts_buckets && std::is_integral_v<Returned<member::bucket, Map, const Key>>;
  static constexpr bool sizes_buckets = has<member::bucket_size, std::size_t>;
  static constexpr bool walks_buckets =
      has<member::bucket_begin, std::size_t> && has<member::bucket_end, std::size_t>;

  static constexpr bool walks_const = iterates<ConstIterator, const Map>;
  static constexpr bool walks_postfix =
      std::is_same_v<std::remove_cvref_t<Returned<member::postfix, Map, Iterator>>, Iterator>;
  static constexpr bool decrements =
      has<member::decrement, Iterator> &&
      std::is_convertible_v<Returned<member::locate_end, Map>, Iterator>;
  static constexpr bool reverses = has<member::rbegin> && has<member::rend>;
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
  // These take a reference to a value of the same table.
  using EmplaceFrom = std::conditional_t<try_emplaces, member::try_emplace, member::emplace>;
  static constexpr bool lends_values = !is_set && PartsOf<Found>::in_table;
  static constexpr bool emplaces_from = requires {
    requires lends_values;
    requires has_copying<EmplaceFrom, const Key, const Value>;
  };
  static constexpr bool assigns_from =
      lends_values && has_copying<member::insert_or_assign, const Key, const Value>;
  static constexpr bool indexes = requires {
    requires !is_set && std::is_default_constructible_v<Value>;
    requires std::is_same_v<Returned<member::index, Map, Key>, Value&>;
    requires can<member::assign, Map, Key, Value>;
  };
  static constexpr bool inserts_lists = has_copying<member::insert_list, Items>;
  static constexpr bool lacks_cxx11_members =
      !emplaces && !try_emplaces && !inserts_lists && !has_const<member::cbegin>;
  // An insertion that has no need to say whether it inserted, and no call that needs one value for
  // each key.
  static constexpr bool repeats_keys = iterates<Returned<member::insert_moved, Map, Item>, Map> &&
                                       has_ranges && !indexes && !has_at && !try_emplaces;

  using Erase = std::conditional_t<!has<member::erase, const Key> && gives_count<member::remove>,
                                   member::remove, member::erase>;
  static constexpr bool erases_keys = has<Erase, const Key>;
  static constexpr bool erases_iterators = finds_iterators && has<member::erase_at, Iterator>;
  static constexpr bool erase_goes_on =
      std::is_convertible_v<Returned<member::erase_at, Map, Iterator>, Iterator>;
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
  static constexpr bool transfers =
      extracts && requires(Returned<member::insert_node, Map, Node> r) {
    r.inserted;
    r.node.empty();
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
  static constexpr bool rehashes = has<member::rehash, std::size_t>;
  // With both of these, a constructor's number is surely a standard bucket count.
  static constexpr bool takes_any_buckets = counts_buckets && rehashes;
  static constexpr bool presizes = constructor.buckets && takes_any_buckets;
  // In a map that cannot be given more room, the number may be a limit.
  static constexpr bool makes_buckets =
      !std::is_aggregate_v<Map> &&
      (rehashes || has<member::reserve, std::size_t>)&&has<member::buckets_new, std::size_t>;
  static constexpr bool makes_lists =
      !reserves_keys && !std::is_aggregate_v<Map> && has_copying<member::list_new, Items>;
  // `map = items` may also compile by making a new map of the list, with default functors. An
  // argument that has to be converted to the list first cannot take that way.
  static constexpr bool assigns_lists = requires {
    requires has_copying<member::list_assign, Items>;
    requires std::is_assignable_v<Map&, ConvertsTo<Items>>;
    requires !std::is_assignable_v<Map&, ConvertsTo<Unknown>>;
  };
  static constexpr bool maintains = has<member::maintain, TablefuzzCount>;
  // The user's functions are written for elements that can be copied as bytes.
  static constexpr bool reloads = requires {
    requires T::elements == Elements::plain;
    requires can<member::save, Map, TablefuzzBytes> && can<member::load, Map, TablefuzzBytes>;
  };

  static constexpr bool copies = has_copying<member::copy, Map>;
  static constexpr bool inserts_ranges = has_copying<member::insert_range, Map>;
  static constexpr bool makes_ranges_fully =
      taken.hash && !reserves_keys &&
      has_copying<member::range_new_functors, Map, std::size_t, Hash, Equal, Allocator>;
  static constexpr bool makes_ranges =
      makes_ranges_fully || (!reserves_keys && has_copying<member::range_new, Map>);
};

struct Served {
  Verb verb;
  bool served;
  bool by_const_member = false;
};

// Every verb that a subject may be handed, and whether this map serves it.
template <class A, class Map = typename A::Map, class Key = const typename A::Key>
inline constexpr Served served_verbs[] = {
    {Verb::get, true, A::finds_const},
    {Verb::at, A::has_at, can<member::at_const, const Map, Key>},
    {Verb::count, A::counts, can<member::count, const Map, Key>},
    {Verb::contains, A::contains, can<member::contains, const Map, Key>},
    {Verb::equal_range, A::has_ranges,
     A::walks_const&& can<member::equal_range_const, const Map, Key>},
    {Verb::lower_bound, A::sorted&& A::has_bounds,
     A::walks_const&& can<member::lower_bound_const, const Map, Key>},
    {Verb::upper_bound, A::sorted&& A::has_bounds,
     A::walks_const&& can<member::upper_bound_const, const Map, Key>},
    {Verb::bucket, A::has_buckets || A::has_load},
    {Verb::set, true},
    {Verb::insert, A::inserts},
    {Verb::insert_two, A::inserts_two},
    {Verb::emplace, A::emplaces},
    {Verb::try_emplace, A::try_emplaces},
    {Verb::insert_or_assign, A::inserts_or_assigns},
    {Verb::index, A::indexes&& A::zero_is_default},
    {Verb::insert_list, A::inserts_lists},
    {Verb::emplace_from, A::emplaces_from},
    {Verb::assign_from, A::assigns_from},
    {Verb::erase, true},
    {Verb::erase_at, A::erases_iterators},
    {Verb::extract, A::extracts},
    {Verb::erase_range, A::erases_ranges},
    {Verb::size, can<member::size, Map>, can<member::size, const Map>},
    {Verb::walk, true, A::walks_const},
    {Verb::walk_erase, A::erase_goes_on},
    {Verb::erase_if, A::erases_if},
    {Verb::walk_set, A::assigns},
    {Verb::step, true},
    {Verb::clear, can<member::clear, Map>},
    {Verb::reserve, can<member::reserve, Map, std::size_t>},
    {Verb::rehash, A::rehashes},
    {Verb::max_load, A::sets_load},
    {Verb::presize, A::presizes},
    {Verb::buckets_new, A::makes_buckets},
    {Verb::list_new, A::makes_lists},
    {Verb::list_assign, A::assigns_lists},
    {Verb::maintain, A::maintains || can<member::shrink_to_fit, Map>},
    {Verb::reload, A::reloads},
    {Verb::self_assign, A::copies},
    {Verb::self_swap, can<member::swap, Map, Map>},
    {Verb::copy, A::copies},
    {Verb::copy_new, A::template has_copying<member::copy_new, Map>},
    {Verb::move, can<member::move, Map, Map>},
    {Verb::move_new, can<member::move_new, Map, Map>},
    {Verb::swap, can<member::swap, Map, Map>},
    {Verb::merge, can<member::merge, Map, Map>},
    {Verb::transfer, A::transfers},
    {Verb::insert_range, A::inserts_ranges},
    {Verb::range_new, A::makes_ranges},
    {Verb::equal, A::compares&& can<member::equal, Map, Map>},
    {Verb::fail_alloc, A::taken.allocator},
    {Verb::fail_hash, !A::own},
    {Verb::fail_equal, !A::own},
    {Verb::fail_copy, !A::own},
    // Only adapters and Lua-style tables have these.
    {Verb::set_by, false},
    {Verb::update, false},
    {Verb::scan, false},
    {Verb::length, false},
    {Verb::next, false},
    {Verb::collect, false},
};

inline constexpr VerbSet verbs_to_account_for =
    primitive_verbs({Family::lookup, Family::store, Family::remove, Family::query, Family::traverse,
                     Family::adjust, Family::combine, Family::fault});

// Those that are served; with `by_const_member`, only by one; with `all`, served or not.
constexpr VerbSet verbs_among(std::span<const Served> rows, bool by_const_member, bool all) {
  VerbSet verbs;
  for (const Served& row : rows) {
    if (all || (row.served && (row.by_const_member || !by_const_member))) verbs.add(row.verb);
  }
  return verbs;
}

template <class A>
constexpr Style styles_of() {
  Style styles = style::moved;
  if (A::finds_const || A::walks_const) styles |= style::constant;
  if (A::template has_hinted<member::insert_hinted_moved, typename A::Item>)
    styles |= style::hinted;
  // Only some kinds of elements have transparent functors.
  if (A::taken.hash && A::taken.equal) styles |= style::transparent;
  if (A::erases_keys && A::finds_iterators) styles |= style::aliased;
  if (A::shows_allocator) styles |= style::allocator;
  if (A::walks_postfix) styles |= style::postfix;
  if (A::decrements || A::reverses) styles |= style::backward;
  if (A::inserts_lists || A::makes_lists || A::assigns_lists) styles |= style::repeated;
  return styles;
}

}  // namespace tablefuzz::detail
