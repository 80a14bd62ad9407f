// Reads an entry through whatever points at it: an iterator, a proxy, a pointer or an optional.
#pragma once

#include <type_traits>

#include "tablefuzz/subjects/map/members.h"
#include "tablefuzz/subjects/map/values.h"

namespace tablefuzz::detail {

// The ways to read a key or a value through `at`. Each is one expression, which is detected, run
// and recorded.
namespace part {

// Call `of` only where it gives an lvalue: any other result may refer to a temporary that has died.
#define TABLEFUZZ_PART(id, ...)                                                 \
  struct id {                                                                   \
    static constexpr const char* text = #__VA_ARGS__;                           \
    static auto of(auto& at) -> decltype((__VA_ARGS__)) { return __VA_ARGS__; } \
    template <class Numbers>                                                    \
    static std::int64_t number(auto& at) {                                      \
      return Numbers::number(__VA_ARGS__);                                      \
    }                                                                           \
  }
TABLEFUZZ_PART(whole, *at);
TABLEFUZZ_PART(first, (*at).first);
TABLEFUZZ_PART(second, (*at).second);
TABLEFUZZ_PART(key_of_iterator, at.key());
TABLEFUZZ_PART(key_field, (*at).key);
TABLEFUZZ_PART(key_function, (*at).key());
TABLEFUZZ_PART(value_of_iterator, at.value());
TABLEFUZZ_PART(value_field, (*at).value);
TABLEFUZZ_PART(value_function, (*at).value());
#undef TABLEFUZZ_PART

struct none {
  static constexpr const char* text = nullptr;
  static Unknown of(auto& at);
};

}  // namespace part

template <class Part, class Pointer>
using PartType = decltype(Part::of(std::declval<Pointer&>()));

// Any type will do for a T that is void.
template <class Given, class T>
concept reads_as = std::is_void_v<T> || std::is_convertible_v<Given, const T&>;
template <class Part, class T, class Pointer>
concept gives = requires(Pointer& at) {
  { Part::of(at) } -> reads_as<T>;
};

// key() comes before `first`: an iterator that has it may point at the value, which may be a pair.
template <class Key, bool is_set, class Pointer>
auto key_part() {
  if constexpr (is_set) {
    return std::conditional_t<gives<part::whole, Key, Pointer>, part::whole,
                              std::conditional_t<gives<part::key_of_iterator, Key, Pointer>,
                                                 part::key_of_iterator, part::none>>{};
  } else if constexpr (gives<part::key_of_iterator, Key, Pointer>) {
    return part::key_of_iterator{};
  } else if constexpr (gives<part::first, Key, Pointer>) {
    return part::first{};
  } else if constexpr (gives<part::key_field, Key, Pointer>) {
    return part::key_field{};
  } else if constexpr (gives<part::key_function, Key, Pointer>) {
    return part::key_function{};
  } else {
    return part::none{};
  }
}

// value() comes before `second`: a map that has it keeps `second` const.
template <class Value, class Pointer>
auto value_part() {
  if constexpr (gives<part::value_of_iterator, Value, Pointer>) {
    return part::value_of_iterator{};
  } else if constexpr (gives<part::second, Value, Pointer>) {
    return part::second{};
  } else if constexpr (gives<part::value_field, Value, Pointer>) {
    return part::value_field{};
  } else if constexpr (gives<part::value_function, Value, Pointer>) {
    return part::value_function{};
  } else if constexpr (!std::is_void_v<Value> && gives<part::whole, Value, Pointer>) {
    return part::whole{};
  } else {
    return part::none{};
  }
}

template <class Key, bool is_set, class Pointer>
using KeyPart = decltype(key_part<Key, is_set, Pointer>());
template <class Value, class Pointer>
using ValuePart = decltype(value_part<Value, Pointer>());

template <class Pointer, class Map>
concept iterates = requires(Pointer& at, Map& map) {
  static_cast<bool>(at != map.end());
  ++at;
};

template <class Range>
auto begin_type() {
  if constexpr (requires(Range & range) { requires iterates<decltype(range.begin()), Range>; }) {
    return Tag<decltype(std::declval<Range&>().begin())>{};
  } else {
    return Tag<Unknown>{};
  }
}
// The iterator that goes from the range's begin() to its end(), or Unknown.
template <class Range>
using BeginOf = typename decltype(begin_type<Range>())::type;

template <class Map>
auto items_iterator() {
  if constexpr (can<member::items, Map>) {
    return Tag<BeginOf<decltype(std::declval<Map&>().items())>>{};
  } else {
    return Tag<Unknown>{};
  }
}
// The iterator of the range that items() returns, or Unknown.
template <class Map>
using ItemsIterator = typename decltype(items_iterator<Map>())::type;

// In some maps, find returns an iterator that compares with end() but has no operator++.
template <class Pointer, class Map>
concept compares_with_end = iterates<Pointer, Map> || requires(Pointer& at, Map& map) {
  requires !std::is_constructible_v<bool, Pointer&>;
  static_cast<bool>(at != map.end());
};

// Whether what `find` returned is an entry.
template <class Pointer, class Map>
bool is_entry(Pointer& at, Map& map) {
  if constexpr (std::is_pointer_v<Pointer>) {
    if (at == nullptr) return false;
  }
  if constexpr (compares_with_end<Pointer, Map>) {
    return at != map.end();
  } else {
    return static_cast<bool>(at);
  }
}

template <class Pointer, class T>
concept points_at = std::is_same_v<std::remove_cvref_t<PartType<part::whole, Pointer>>, T>;

template <class Pointer>
concept has_arrow = std::is_pointer_v<Pointer> || requires(Pointer& at) {
  at.operator->();
};

// What a Pointer shows of an entry of the Map, whose keys and values are those of T.
template <class T, class Map, class Pointer>
struct Parts {
  // A pointer to a value shows no key, even if the value has a field that looks like one.
  static constexpr bool to_value =
      !T::is_set && !compares_with_end<Pointer, Map> && points_at<Pointer, typename T::Value>;
  using Key =
      std::conditional_t<to_value, part::none, KeyPart<typename T::Key, T::is_set, Pointer>>;
  using Value = std::conditional_t<
      T::is_set, part::none,
      std::conditional_t<to_value, part::whole, ValuePart<typename T::Value, Pointer>>>;
  static constexpr bool shows_key = !std::is_same_v<Key, part::none>;
  static constexpr bool shows_value = !std::is_same_v<Value, part::none>;
  static constexpr bool shows_entry = shows_key && (T::is_set || shows_value);

  // The part whose address is the entry's. An optional holds only a copy.
  using Held = std::conditional_t<T::is_set, Key, Value>;
  static constexpr bool in_table = std::is_lvalue_reference_v<PartType<Held, Pointer>> &&
                                   (iterates<Pointer, Map> || std::is_pointer_v<Pointer>);
  static constexpr bool assigns =
      in_table && std::is_same_v<PartType<Value, Pointer>, typename T::Value&>;

  static constexpr source::EntryExpressions expressions{
      compares_with_end<Pointer, Map> ? "at != map.end()" : "static_cast<bool>(at)", Key::text,
      Value::text, in_table ? Held::text : nullptr, has_arrow<Pointer>};
};

}  // namespace tablefuzz::detail
