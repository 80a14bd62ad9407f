// The packaged Luas install no private headers, so their subjects read a table's sizes by offset.
// properties/subjects/lua checks the offsets against tables of known sizes.
#pragma once

#include <cstddef>
#include <cstring>

namespace tablefuzz::detail {

static_assert(sizeof(void*) == 8, "the offsets are those of a 64-bit Lua");

template <class T>
T field(const void* object, std::size_t offset) {
  T value;
  std::memcpy(&value, static_cast<const std::byte*>(object) + offset, sizeof(T));
  return value;
}

}  // namespace tablefuzz::detail
