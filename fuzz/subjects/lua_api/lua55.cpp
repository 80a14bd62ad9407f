#include <lua.hpp>

#include "field.h"
#include "tablefuzz/lua.h"

namespace tablefuzz {
namespace {

Shape shape_of(const void* table) {
  using detail::field;
  const bool no_nodes = (field<std::uint8_t>(table, 10) & 0x40) != 0;
  const auto log_nodes = field<std::uint8_t>(table, 11);
  return {no_nodes ? 0 : std::size_t{1} << log_nodes, field<std::uint32_t>(table, 12)};
}

}  // namespace

std::unique_ptr<Subject> make_subject() {
  return lua_subject({.name = "lua5.5", .shape = shape_of, .table_library = luaopen_table});
}

}  // namespace tablefuzz
