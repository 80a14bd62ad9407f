#include <lua.hpp>

#include "field.h"
#include "tablefuzz/lua.h"

namespace tablefuzz {
namespace {

Shape shape_of(const void* table) {
  using detail::field;
  const auto log_nodes = field<std::uint8_t>(table, 11);
  const auto* nodes = field<const void*>(table, 32);
  const auto* free_cursor = field<const void*>(table, 40);
  const auto array_slots = field<std::uint32_t>(table, 56);
  const auto first_key_type = field<int>(nodes, 24);
  // Tables without a hash part share one node, which has no key and yet is not free.
  const bool no_nodes = log_nodes == 0 && free_cursor == nodes && first_key_type == LUA_TNIL;
  return {no_nodes ? 0 : std::size_t{1} << log_nodes, array_slots};
}

}  // namespace

std::unique_ptr<Subject> make_subject() {
  // A resize that runs out of memory can leave keys that no lookup finds.
  return lua_subject({.name = "lua5.1",
                      .shape = shape_of,
                      .table_library = luaopen_table,
                      .habits = {"not-exception-safe"}});
}

}  // namespace tablefuzz
