// A state of whichever Lua the including file is built against. Its collector runs only between
// timed runs. The stack holds a table that anchors the strings, then the tables under test.
#pragma once

#include <cstddef>
#include <cstdint>
#include <lua.hpp>
#include <stdexcept>
#include <string_view>

namespace bench {

class LuaPeer {
 public:
  using NumberKey = int;
  static constexpr bool reads_by_integer = true;

  LuaPeer() {
    if (lua_checkstack(lua_, stack_slots) == 0)
      throw std::runtime_error("Lua's stack is too small");
    lua_newtable(lua_);
    drop_tables();
  }
  LuaPeer(const LuaPeer&) = delete;
  LuaPeer& operator=(const LuaPeer&) = delete;
  ~LuaPeer() { lua_close(lua_); }

  static int number_key(std::int32_t key) { return key; }

  void drop_tables() {
    lua_settop(lua_, anchor);
    lua_gc(lua_, LUA_GCCOLLECT, 0);
    lua_gc(lua_, LUA_GCSTOP, 0);
    lua_checkstack(lua_, stack_slots);
    other_bytes_ = heap_bytes();
  }
  std::size_t table_bytes() const { return heap_bytes() - other_bytes_; }

 protected:
  static constexpr int anchor = 1;
  static constexpr int stack_slots = 5000;

  // The string's index in the anchor.
  int anchor_string(std::string_view text) {
    lua_pushlstring(lua_, text.data(), text.size());
    lua_rawseti(lua_, anchor, ++strings_);
    other_bytes_ = heap_bytes();
    return strings_;
  }
  static int stack_index(std::size_t table) { return anchor + 1 + static_cast<int>(table); }

  lua_State* lua_ = luaL_newstate();

 private:
  std::size_t heap_bytes() const {
    return std::size_t{1024} * lua_gc(lua_, LUA_GCCOUNT, 0) + lua_gc(lua_, LUA_GCCOUNTB, 0);
  }

  int strings_ = 0;
  std::size_t other_bytes_ = 0;
};

}  // namespace bench
