// What one instantiation of a map template can do.
#pragma once

#include <initializer_list>

#include "tablefuzz/detail/binding.h"
#include "tablefuzz/detail/entries.h"
#include "tablefuzz/detail/flavour.h"

namespace tablefuzz::detail {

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
  } else if constexpr (requires { (typename Map::value_type{Key(), Value()}); }) {
    return Tag<typename Map::value_type>{};
  } else if constexpr (can<member::insert_moved, Map, std::pair<const Key, Value>> ||
                       can<member::insert, Map, std::pair<const Key, Value>&>) {
    return Tag<std::pair<const Key, Value>>{};
  } else {
    return Tag<std::pair<Key, Value>>{};
  }
}

template <class T, class Map>
auto allocator_type() {
  using Shown = std::remove_cvref_t<Returned<member::get_allocator, Map>>;
  if constexpr (requires(Shown allocator) { allocator.arena; }) {
    return Tag<Shown>{};
  } else {
    return Tag<typename T::template Allocator<char>>{};
  }
}

// The constructor that takes the most of what we have to give.
template <class Map, class Hash, class Equal, class Allocator>
constexpr Form best_form(Taken taken) {
  using Count = std::size_t;
  // Parentheses would set an aggregate's fields.
  if constexpr (std::is_aggregate_v<Map>) return {};
  constexpr Form forms[] = {
      {true, true, true, true, std::is_constructible_v<Map, Count, Hash, Equal, Allocator>},
      {false, true, true, true, std::is_constructible_v<Map, Hash, Equal, Allocator>},
      {true, true, true, false, std::is_constructible_v<Map, Count, Hash, Equal>},
      {false, true, true, false, std::is_constructible_v<Map, Hash, Equal>},
      {true, true, false, true, std::is_constructible_v<Map, Count, Hash, Allocator>},
      {true, true, false, false, std::is_constructible_v<Map, Count, Hash>},
      {false, true, false, false, std::is_constructible_v<Map, Hash>},
      {false, false, false, true, std::is_constructible_v<Map, Allocator>},
      {false, false, false, false, std::is_default_constructible_v<Map>}};
  for (const Form& form : forms) {
    // A forwarding constructor seems to take anything.
    if (form.exists && form.hash <= taken.hash && form.equal <= taken.equal &&
        form.allocator <= taken.allocator)
      return form;
  }
  return {true, false, false, false, std::is_constructible_v<Map, Count>};
}

template <class T, class Finished, Taken roles>
struct Abilities : T {
  using Map = Finished;
  using typename T::Equal;
  using typename T::Hash;
  using typename T::Key;
  using typename T::Value;
  using Item = typename decltype(item_type<T, Map>())::type;
  using Allocator = typename decltype(allocator_type<T, Map>())::type;
  using Iterator = decltype(std::declval<Map&>().begin());
  using ConstIterator = Returned<member::begin_const, const Map>;
  using Found = Returned<member::find, Map, const Key&>;
  using Node = Returned<member::extract, Map, const Key&>;
  using T::copyable;
  using T::is_set;

  static constexpr Taken taken = roles;
  static constexpr Form form = best_form<Map, const Hash&, const Equal&, const Allocator&>(taken);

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
    requires can<Member, Map, const KeyView&>;
  };
  template <class Family, class... Arguments>
  static constexpr bool has_either = has_copying<typename Family::Copied, Arguments&...> ||
                                     has<typename Family::Moved, Arguments...>;
  // A variadic member seems to take a hint whether or not it does, but then returns no iterator.
  template <class Member, class... Arguments>
  static constexpr bool has_hinted = requires {
    requires iterates<Returned<Member, Map, Iterator, Arguments...>, Map>;
  };

  static constexpr bool counts = has<member::count, const Key&>;
  static constexpr bool contains = has<member::contains, const Key&>;
  static constexpr bool finds = has<member::find, const Key&>;
  static constexpr bool finds_iterators = std::is_convertible_v<Found, Iterator>;
  static constexpr bool finds_const =
      has_const<member::find_const, const Key&> && has_const<member::begin_const>;
  static constexpr bool walks_const = iterates<ConstIterator, const Map>;
  static constexpr bool assigns = !is_set && std::is_same_v<ValuePart<Iterator>, Value&>;

  static constexpr bool inserts = has_either<Insert, Item>;
  static constexpr bool inserts_two = requires {
    requires !is_set && !inserts;
    requires can<member::insert_two, Map, Key, Value>;
  };
  static constexpr bool emplaces = requires {
    requires(is_set && has_either<Emplace, Key>) || (!is_set && has_either<Emplace, Key, Value>);
  };
  static constexpr bool try_emplaces = !is_set && has_either<TryEmplace, Key, Value>;
  static constexpr bool inserts_or_assigns = !is_set && has_either<InsertOrAssign, Key, Value>;
  static constexpr bool indexes =
      !is_set && std::is_same_v<Returned<member::index, Map, Key&>, Value&>;
  static constexpr bool inserts_lists =
      has_copying<member::insert_list, std::initializer_list<Item>&>;

  static constexpr bool erases_keys = has<member::erase, const Key&>;
  static constexpr bool erases_iterators = finds_iterators && has<member::erase_at, Iterator&>;
  static constexpr bool erase_goes_on =
      std::is_convertible_v<Returned<member::erase_at, Map, Iterator&>, Iterator>;
  static constexpr bool erases_ranges =
      finds_iterators && has<member::erase_range, Iterator&, Iterator&>;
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
      has<member::max_load_factor, float> && has<member::max_load_factor>;
  // With both of these, a constructor's number is surely a standard bucket count.
  static constexpr bool presizes =
      form.buckets && has<member::bucket_count> && has<member::rehash, std::size_t>;

  static constexpr bool copies = has_copying<member::copy, const Map&>;
  static constexpr bool inserts_ranges = has_copying<member::insert_range, Iterator, Iterator>;
  static constexpr bool makes_ranges_fully =
      has_copying<member::range_new, Iterator, Iterator, std::size_t, Hash, Equal, Allocator>;
  static constexpr bool makes_ranges =
      makes_ranges_fully || has_copying<member::range_new, Iterator, Iterator>;
};

template <class A>
constexpr VerbSet verbs_of() {
  using Map = typename A::Map;
  using Key = typename A::Key;
  VerbSet verbs{Verb::get, Verb::set, Verb::erase, Verb::walk, Verb::step};
  const auto add = [&verbs](Verb verb, bool present) {
    if (present) verbs.add(verb);
  };
  add(Verb::at, !A::is_set && can<member::at, Map, const Key&>);
  add(Verb::count, A::counts);
  add(Verb::contains, A::contains);
  add(Verb::equal_range, can<member::equal_range, Map, const Key&>);
  add(Verb::insert, A::inserts || A::inserts_two);
  add(Verb::emplace, A::emplaces);
  add(Verb::try_emplace, A::try_emplaces);
  add(Verb::insert_or_assign, A::inserts_or_assigns);
  add(Verb::index, A::indexes);
  add(Verb::insert_list, A::inserts_lists);
  add(Verb::erase_at, A::erases_iterators);
  add(Verb::extract, A::extracts);
  add(Verb::erase_range, A::erases_ranges);
  add(Verb::size, can<member::size, Map>);
  add(Verb::walk_erase, A::erase_goes_on);
  add(Verb::walk_set, A::assigns);
  add(Verb::clear, can<member::clear, Map>);
  add(Verb::reserve, can<member::reserve, Map, std::size_t>);
  add(Verb::rehash, can<member::rehash, Map, std::size_t>);
  add(Verb::max_load, A::sets_load);
  add(Verb::presize, A::presizes);
  add(Verb::self_assign, A::copies);
  add(Verb::self_swap, can<member::swap, Map, Map&>);
  add(Verb::copy, A::copies);
  add(Verb::copy_new, A::template has_copying<member::copy_new, const Map&>);
  add(Verb::move, can<member::move, Map, Map>);
  add(Verb::move_new, can<member::move_new, Map, Map>);
  add(Verb::swap, can<member::swap, Map, Map&>);
  add(Verb::merge, can<member::merge, Map, Map&>);
  add(Verb::transfer, A::transfers);
  add(Verb::insert_range, A::inserts_ranges);
  add(Verb::range_new, A::makes_ranges);
  add(Verb::equal, can<member::equal, Map, Map&>);
  add(Verb::fail_alloc, A::taken.allocator);
  add(Verb::fail_hash, !A::plain);
  add(Verb::fail_equal, !A::plain);
  add(Verb::fail_copy, !A::plain);
  return verbs;
}

template <class A>
constexpr Style styles_of() {
  Style styles = style::moved;
  if (A::finds_const || A::walks_const) styles |= style::constant;
  if (A::template has_hinted<member::insert_hinted_moved, typename A::Item>)
    styles |= style::hinted;
  if (A::template has_transparent<member::find_transparent>) styles |= style::transparent;
  if (A::erases_keys && A::finds_iterators) styles |= style::aliased;
  if (A::shows_allocator) styles |= style::allocator;
  return styles;
}

}  // namespace tablefuzz::detail
