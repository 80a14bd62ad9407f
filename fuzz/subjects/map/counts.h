// The largest count that a call such as `reserve` can be given without its parameter cutting it.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

namespace tablefuzz {
namespace detail {

// An argument that converts to an integer of the size and sign of T, and to nothing else.
template <class T>
struct CountOf {
  template <class U,
            class = std::enable_if_t<std::is_integral<U>::value && sizeof(U) == sizeof(T) &&
                                     std::is_signed<U>::value == std::is_signed<T>::value>>
  operator U() const {
    return 0;
  }
};

// `Takes<Argument>::value` says whether the call compiles with an argument of that type. The result
// is 0 if the parameter is no integer of 32 or 64 bits.
template <template <class> class Takes>
constexpr std::uint64_t largest_count() {
  if (Takes<CountOf<std::uint64_t>>::value) return std::numeric_limits<std::uint64_t>::max();
  if (Takes<CountOf<std::int64_t>>::value) return std::numeric_limits<std::int64_t>::max();
  if (Takes<CountOf<std::uint32_t>>::value) return std::numeric_limits<std::uint32_t>::max();
  return Takes<CountOf<std::int32_t>>::value ? std::numeric_limits<std::int32_t>::max() : 0;
}

}  // namespace detail
}  // namespace tablefuzz
