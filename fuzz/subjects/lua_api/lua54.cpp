#include <bit>
#include <lua.hpp>

#include "field.h"
#include "tablefuzz/lua.h"

// A new state hashes the time and some addresses into its string seed. The linker sends that one
// call here, so that a replay is the same run.
extern "C" unsigned __wrap_luaS_hash(const char* /*bytes*/, std::size_t /*size*/,
                                     unsigned /*seed*/) {
  return 0;
}

namespace tablefuzz {
namespace {

Shape shape_of(const void* table) {
  using detail::field;
  const auto flags = field<std::uint8_t>(table, 10);
  const auto log_nodes = field<std::uint8_t>(table, 11);
  const auto array_limit = field<std::uint32_t>(table, 12);
  const auto* free_cursor = field<const void*>(table, 32);
  // `#` may lower the limit to remember a border. The real size is then the next power of two.
  const bool limit_lowered = (flags & 0x80) != 0 && array_limit != 0;
  return {free_cursor == nullptr ? 0 : std::size_t{1} << log_nodes,
          limit_lowered ? std::bit_ceil(array_limit) : array_limit};
}

}  // namespace

std::unique_ptr<Subject> make_subject() {
  return lua_subject({.name = "lua5.4", .shape = shape_of, .table_library = luaopen_table});
}

}  // namespace tablefuzz
