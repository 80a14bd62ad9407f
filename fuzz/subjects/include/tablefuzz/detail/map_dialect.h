// Works out a map's Dialect. It must make the same choices as the adapter does.
#pragma once

#include "tablefuzz/detail/map_table.h"

namespace tablefuzz::detail {

// NOLINTBEGIN(bugprone-macro-parentheses): the text is to be as it stands.
#define TABLEFUZZ_SPELL(expression) \
  if constexpr (requires(Pointer & it) { detail::number_of(expression); }) return #expression
// NOLINTEND(bugprone-macro-parentheses)

template <bool is_set, class Pointer>
constexpr const char* key_text() {
  if constexpr (is_set) {
    TABLEFUZZ_SPELL((*it));
  } else {
    TABLEFUZZ_SPELL(it->first);
    TABLEFUZZ_SPELL((*it).first);
    TABLEFUZZ_SPELL(it.key());
    TABLEFUZZ_SPELL((*it).key);
    TABLEFUZZ_SPELL((*it).key());
  }
  return nullptr;
}

// The standard spelling is preferred for reading, so that a reproducer serves a standard map too.
template <class Pointer, bool to_assign>
constexpr const char* value_text() {
  if constexpr (to_assign) {
    TABLEFUZZ_SPELL(it.value());
  }
  TABLEFUZZ_SPELL(it->second);
  TABLEFUZZ_SPELL((*it).second);
  TABLEFUZZ_SPELL(it.value());
  TABLEFUZZ_SPELL((*it).value);
  TABLEFUZZ_SPELL((*it).value());
  TABLEFUZZ_SPELL((*it));
  return nullptr;
}
#undef TABLEFUZZ_SPELL

template <class A, class Pointer>
constexpr Reading reading_of() {
  Reading reading{compares_with_end<Pointer, typename A::Map>, std::is_pointer_v<Pointer>,
                  key_text<A::is_set, Pointer>()};
  if constexpr (!A::is_set) {
    reading.value = value_text<Pointer, false>();
    if constexpr (std::is_same_v<ValuePart<Pointer>, typename A::Value&>) {
      reading.assignable = value_text<Pointer, true>();
    }
  }
  return reading;
}

template <class A, bool exists, class Member, class... Arguments>
constexpr Insertion insertion_of() {
  if constexpr (exists) {
    using Map = typename A::Map;
    using Result = std::remove_cvref_t<ResultOf<Member, Map, Arguments...>>;
    if constexpr (std::is_same_v<Result, bool>) {
      return {true, "result"};
    } else if constexpr (iterates<Result, Map>) {
      return {true, nullptr, "result", reading_of<A, Result>()};
    } else if constexpr (requires { requires std::is_same_v<decltype(Result::second), bool>; }) {
      using First = decltype(Result::first);
      if constexpr (iterates<First, Map> || std::is_pointer_v<First>) {
        return {true, "result.second", "result.first", reading_of<A, First>()};
      }
      return {true, "result.second"};
    }
  }
  return {exists};
}

template <class A, class Family, bool used, class... Arguments>
constexpr Inserter inserter_of() {
  if constexpr (used) {
    using Iterator = typename A::Iterator;
    using Copied = typename Family::Copied;
    using Moved = typename Family::Moved;
    using Hinted = typename Family::Hinted;
    using HintedMoved = typename Family::HintedMoved;
    constexpr bool copies = A::template has_copying<Copied, Arguments&...>;
    constexpr bool moves = A::template has<Moved, Arguments...>;
    return {insertion_of<A, copies, Copied, Arguments&...>(),
            insertion_of<A, moves, Moved, Arguments...>(),
            insertion_of < A,
            copies && A::template has_hinted<Hinted, Arguments&...>,
            Hinted,
            Iterator,
            Arguments & ... > (),
            insertion_of < A,
            moves && A::template has_hinted<HintedMoved, Arguments...>,
            HintedMoved,
            Iterator,
            Arguments... > ()};
  }
  return {};
}

template <class A, class Family, bool used>
constexpr Inserter parts_inserter_of() {
  if constexpr (A::is_set) {
    return inserter_of<A, Family, used, typename A::Key>();
  } else {
    return inserter_of<A, Family, used, typename A::Key, typename A::Value>();
  }
}

template <class A, bool has_defaults, class Arguments>
struct DialectOf;

template <class A, bool has_defaults, class... Arguments>
struct DialectOf<A, has_defaults, List<Arguments...>> {
  using Map = typename A::Map;
  using Key = typename A::Key;
  using Iterator = typename A::Iterator;
  using ConstIterator = typename A::ConstIterator;
  using Allocator = typename A::Allocator;

  template <class Member, class... Given>
  static constexpr bool counts = std::is_integral_v<Returned<Member, Map, Given...>>;
  template <class Member, class... Given>
  static constexpr bool goes_on = std::is_convertible_v<Returned<Member, Map, Given...>, Iterator>;
  static constexpr Form unallocated =
      best_form<Map, const typename A::Hash&, const typename A::Equal&, const Allocator&>(
          {A::taken.hash, A::taken.equal, false});

  static constexpr bool names_allocator = requires { typename Map::allocator_type::value_type; };
  static constexpr bool names_item = requires {
    requires std::is_same_v<typename Map::value_type, typename A::Item>;
  };

  static constexpr const char* arguments[] = {type_text<Arguments>()...};
  static constexpr Trait traits[] = {
      {"has_defaults", has_defaults},
      {"default_constructs", std::is_default_constructible_v<Map>},
      {"needs_allocator", !unallocated.exists || unallocated.buckets != A::form.buckets ||
                              unallocated.hash != A::form.hash ||
                              unallocated.equal != A::form.equal},
      {"names_allocator", names_allocator},
      {"names_item", names_item},
      {"has_buckets", can<member::bucket_count, Map>},
      {"has_empty", can<member::empty, Map>},
      {"has_clear", can<member::clear, Map>},
      {"has_unequal", can<member::unequal, Map, Map&>},
      {"presizes", A::presizes},
      {"sets_load", A::sets_load},
      {"shows_hash", A::shows_hash},
      {"shows_equal", A::shows_equal},
      {"shows_allocator", A::shows_allocator},
      {"reassigns", std::is_assignable_v<Iterator&, Iterator>},

      {"finds", A::finds},
      {"contains", A::contains},
      {"finds_iterators", A::finds_iterators},
      {"get_const", A::finds_const},
      {"walk_const", A::walks_const},
      {"at_const", can<member::at_const, const Map, const Key&>},
      {"equal_range_const", A::walks_const&& can<member::equal_range_const, const Map, const Key&>},
      {"get_transparent", A::template has_transparent<member::find_transparent>},
      {"count_transparent", A::template has_transparent<member::count_transparent>},
      {"contains_transparent", A::template has_transparent<member::contains_transparent>},
      {"equal_range_transparent", A::template has_transparent<member::equal_range_transparent>},
      {"index_moved", can<member::index_moved, Map, Key>},

      {"erases_keys", A::erases_keys},
      {"erase_counts", counts<member::erase, const Key&>},
      {"erase_transparent", A::template has_transparent<member::erase_transparent>},
      {"erase_aliased", MapErases<A>::erases_aliases},
      {"erase_at_const", MapErases<A>::erases_const},
      {"walk_erase_const",
       MapErases<A>::erases_const&& goes_on<member::erase_at_const, ConstIterator&>},
      {"erase_goes_on", A::erase_goes_on},
      {"range_goes_on", goes_on<member::erase_range, Iterator&, Iterator&>},
      {"extract_const", A::finds_iterators&& can<member::extract_at, Map, ConstIterator>},

      {"copy_new_allocator",
       A::shows_allocator&& can<member::copy_new_allocator, Map, const Map&, const Allocator&>},
      {"move_new_allocator",
       A::shows_allocator&& can<member::move_new_allocator, Map, Map, const Allocator&>},
      {"merge_moved", can<member::merge_moved, Map, Map>},
      {"transfer_hinted",
       A::transfers&& A::template has_hinted<member::insert_node_hinted, typename A::Node>},
      {"makes_ranges_fully", A::makes_ranges_fully}};

  static constexpr Dialect dialect{
      arguments,
      type_text<typename A::Item>(),
      A::form,
      reading_of<A, Iterator>(),
      reading_of<A, std::remove_cvref_t<typename A::Found>>(),
      reading_of<A, const typename A::Item*>(),
      inserter_of<A, Insert, A::inserts, typename A::Item>(),
      parts_inserter_of<A, Emplace, A::emplaces>(),
      parts_inserter_of<A, TryEmplace, A::try_emplaces>(),
      parts_inserter_of<A, InsertOrAssign, A::inserts_or_assigns>(),
      insertion_of<A, A::inserts_two, member::insert_two, Key, typename A::Value>(),
      traits};
};

}  // namespace tablefuzz::detail
