// Lua 5.4 or LuaJIT through the raw calls of its C API, as a module.
#include <bit>

#include "lua_peer.h"
#include "peer_trial.h"

namespace bench {
namespace {

class ApiPeer : public LuaPeer {
 public:
  // Fetching an interned string from the anchor, in order, is quicker than pushing its bytes.
  struct StringKey {
    int index;
  };

  StringKey string_key(std::string_view text) { return {anchor_string(text)}; }
  int add_table() {
    lua_newtable(lua_);
    return lua_gettop(lua_);
  }
  static int table(std::size_t index) { return stack_index(index); }

  void set(int table, int key, int value) {
    lua_pushnumber(lua_, value);
    lua_rawseti(lua_, table, key);
  }
  void set(int table, StringKey key, int value) {
    lua_rawgeti(lua_, anchor, key.index);
    lua_pushnumber(lua_, value);
    lua_rawset(lua_, table);
  }
  void erase(int table, int key) {
    lua_pushnil(lua_);
    lua_rawseti(lua_, table, key);
  }
  std::uint64_t get(int table, int key) {
    lua_rawgeti(lua_, table, key);
    return pop_bits();
  }
  std::uint64_t get(int table, StringKey key) {
    lua_rawgeti(lua_, anchor, key.index);
    lua_rawget(lua_, table);
    return pop_bits();
  }

  std::uint64_t walk_by_key(int table) {
    std::uint64_t sum = 0;
    for (lua_pushnil(lua_); lua_next(lua_, table) != 0;) {
      sum += pop_bits();
      sum += top_bits();
    }
    return sum;
  }
  std::uint64_t iterate(int table) { return walk_by_key(table); }

 private:
  // Nil reads as 0.
  std::uint64_t top_bits() { return std::bit_cast<std::uint64_t>(lua_tonumber(lua_, -1)); }
  std::uint64_t pop_bits() {
    const std::uint64_t bits = top_bits();
    lua_pop(lua_, 1);
    return bits;
  }
};

}  // namespace

extern "C" Trial* make_lua_api(const Workload& workload) {
  return new PeerTrial<ApiPeer>(workload);
}

}  // namespace bench
