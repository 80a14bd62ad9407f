// Reads an entry through whatever points at it: an iterator, a proxy, a pointer or an optional.
#pragma once

#include <type_traits>

#include "tablefuzz/detail/elements.h"

namespace tablefuzz::detail {

struct NoPart {};

// A reference where the part outlives the expression, and otherwise a copy.
#define TABLEFUZZ_PART(...)                                              \
  if constexpr (requires { detail::number_of(__VA_ARGS__); }) {          \
    if constexpr (std::is_lvalue_reference_v<decltype((__VA_ARGS__))>) { \
      return (__VA_ARGS__);                                              \
    } else {                                                             \
      return detail::number_of(__VA_ARGS__);                             \
    }                                                                    \
  } else

// clang-format off
template <bool is_set, class Pointer>
decltype(auto) key_part(Pointer& at) {
  if constexpr (is_set) {
    TABLEFUZZ_PART(*at)
    return NoPart{};
  } else {
    TABLEFUZZ_PART((*at).first)
    TABLEFUZZ_PART(at.key())
    TABLEFUZZ_PART((*at).key)
    TABLEFUZZ_PART((*at).key())
    return NoPart{};
  }
}

// value() comes first: a map that has it keeps `second` const.
template <class Pointer>
decltype(auto) value_part(Pointer& at) {
  TABLEFUZZ_PART(at.value())
  TABLEFUZZ_PART((*at).second)
  TABLEFUZZ_PART((*at).value)
  TABLEFUZZ_PART((*at).value())
  TABLEFUZZ_PART(*at)
  return NoPart{};
}
// clang-format on
#undef TABLEFUZZ_PART

template <bool is_set, class Pointer>
using KeyPart = decltype(key_part<is_set>(std::declval<Pointer&>()));
template <class Pointer>
using ValuePart = decltype(value_part(std::declval<Pointer&>()));

template <bool is_set, class Pointer>
concept shows_key = !std::is_same_v<KeyPart<is_set, Pointer>, NoPart>;
template <class Pointer>
concept shows_value = !std::is_same_v<ValuePart<Pointer>, NoPart>;

template <class Pointer, class Map>
concept iterates = requires(Pointer& at, Map& map) {
  static_cast<bool>(at != map.end());
  ++at;
};

// Some maps find a lighter kind of iterator, which cannot step on.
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

}  // namespace tablefuzz::detail
