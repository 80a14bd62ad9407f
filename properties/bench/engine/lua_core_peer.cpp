// Lua 5.1's own table routines, which its static library exposes to a linker. Each call uses the
// routine that is specialised for the key's type, and pays for no stack, barrier or collection.
#include <bit>

#include "lua_peer.h"
#include "peer_trial.h"

// Debian ships no header for these.
extern "C" {
struct CoreTable;
struct CoreString;
struct CoreValue {
  double number;
  int type;
};
CoreString* luaS_newlstr(lua_State*, const char*, std::size_t);
const CoreValue* luaH_getnum(CoreTable*, int);
const CoreValue* luaH_getstr(CoreTable*, CoreString*);
CoreValue* luaH_setnum(lua_State*, CoreTable*, int);
CoreValue* luaH_setstr(lua_State*, CoreTable*, CoreString*);
int luaH_next(lua_State*, CoreTable*, CoreValue* key_then_value);
}

namespace bench {
namespace {

class CorePeer : public LuaPeer {
 public:
  using StringKey = CoreString*;

  CoreString* string_key(std::string_view text) {
    anchor_string(text);
    return luaS_newlstr(lua_, text.data(), text.size());
  }
  CoreTable* add_table() {
    lua_newtable(lua_);
    return tables_.emplace_back(
        static_cast<CoreTable*>(const_cast<void*>(lua_topointer(lua_, -1))));
  }
  CoreTable* table(std::size_t index) { return tables_[index]; }
  void drop_tables() {
    tables_.clear();
    LuaPeer::drop_tables();
  }

  void set(CoreTable* table, int key, int value) { *luaH_setnum(lua_, table, key) = number(value); }
  void set(CoreTable* table, CoreString* key, int value) {
    *luaH_setstr(lua_, table, key) = number(value);
  }
  void erase(CoreTable* table, int key) { luaH_setnum(lua_, table, key)->type = LUA_TNIL; }
  static std::uint64_t get(CoreTable* table, int key) { return bits(*luaH_getnum(table, key)); }
  static std::uint64_t get(CoreTable* table, CoreString* key) {
    return bits(*luaH_getstr(table, key));
  }

  std::uint64_t walk_by_key(CoreTable* table) {
    std::uint64_t sum = 0;
    CoreValue entry[2] = {{0, LUA_TNIL}, {0, LUA_TNIL}};
    while (luaH_next(lua_, table, entry) != 0) sum += bits(entry[0]) + bits(entry[1]);
    return sum;
  }
  // It has no other way to traverse.
  std::uint64_t iterate(CoreTable* table) { return walk_by_key(table); }

 private:
  static CoreValue number(int value) { return {static_cast<double>(value), LUA_TNUMBER}; }
  static std::uint64_t bits(const CoreValue& value) {
    return value.type == LUA_TNIL ? 0 : std::bit_cast<std::uint64_t>(value.number);
  }

  std::vector<CoreTable*> tables_;
};

}  // namespace

Trial* make_lua_core(const Workload& workload) { return new PeerTrial<CorePeer>(workload); }

}  // namespace bench
