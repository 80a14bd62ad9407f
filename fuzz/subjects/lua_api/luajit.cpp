#include <sys/syscall.h>

#include <lua.hpp>

#include "field.h"
#include "tablefuzz/lua.h"

extern "C" long __real_syscall(long number, ...);

// A new state seeds its string hashes from the kernel. The linker sends that call here, so that a
// replay is the same run.
extern "C" long __wrap_syscall(long number, long first, long second, long third, long fourth,
                               long fifth, long sixth) {
  if (number != SYS_getrandom)
    return __real_syscall(number, first, second, third, fourth, fifth, sixth);
  auto* bytes = reinterpret_cast<std::uint8_t*>(first);
  for (long index = 0; index < second; ++index) {
    bytes[index] = static_cast<std::uint8_t>(tablefuzz::mix(index + 1));
  }
  return second;
}

namespace tablefuzz {
namespace {

Shape shape_of(const void* table) {
  using detail::field;
  const auto array_slots = field<std::uint32_t>(table, 48);  // one of them is for key 0
  const auto hash_mask = field<std::uint32_t>(table, 52);
  return {hash_mask == 0 ? 0 : std::size_t{hash_mask} + 1, array_slots};
}

}  // namespace

std::unique_ptr<Subject> make_subject() {
  // A resize that runs out of memory can leave keys that no lookup finds.
  return lua_subject({.name = "luajit",
                      .summary = LUAJIT_VERSION ", through its C API",
                      .shape = shape_of,
                      .table_library = luaopen_table,
                      .habits = {"not-exception-safe"}});
}

}  // namespace tablefuzz
