// Makes the calls of Family::lua through the C API. verb_table.h says what their numbers mean.
//
// It does not load the Lua source in reproduce/lua/forms.h. That source needs the base library,
// which a fork's adapter does not link, and it would not test functions such as lua_setmetatable.
#pragma once

#include "tablefuzz/subjects/lua_api/lua_state.h"

namespace tablefuzz::detail {

// It has no destructor, so a Lua error may longjmp past it.
struct LuaCalls {
  static constexpr VerbSet core_verbs{Verb::raw_length, Verb::meta_index,  Verb::meta_newindex,
                                      Verb::meta_len,   Verb::meta_remove, Verb::weak,
                                      Verb::garbage};
  static constexpr VerbSet library_verbs{Verb::list_append, Verb::list_insert, Verb::list_remove,
                                         Verb::list_move,   Verb::list_copy,   Verb::list_sort,
                                         Verb::list_concat, Verb::list_unpack, Verb::list_pack};
  // The C API has no loops or constructors to test, and `presize` already calls lua_createtable.
  static constexpr VerbSet other_verbs{Verb::ipairs,      Verb::walk_nested,   Verb::alias_erase,
                                       Verb::alias_clear, Verb::create,        Verb::construct,
                                       Verb::walk_hot,    Verb::alias_newindex};

  static constexpr VerbSet verbs(bool with_library) {
    VerbSet served = core_verbs;
    if (with_library) served.add(library_verbs);
    if (LUA_VERSION_NUM < 502) served.remove({Verb::meta_len, Verb::list_unpack, Verb::list_pack});
    if (LUA_VERSION_NUM < 503) served.remove({Verb::list_move, Verb::list_copy});
    return served;
  }

  // Makes the call, and returns how many results it left on the stack.
  int make() const {
    const auto number = static_cast<int>(call.numbers[0]);
    switch (call.verb) {
      case Verb::raw_length: return push_raw_length();
      case Verb::garbage: return make_garbage();
      case Verb::meta_index: return set_handler("__index", number, give_key);
      case Verb::meta_newindex:
        return set_handler("__newindex", number, number == 2 ? store_raw : store_elsewhere);
      case Verb::meta_len: return set_handler("__len", number, give_length);
      case Verb::meta_remove:
        lua_pushnil(lua);
        lua_setmetatable(lua, table);
        return 0;
      case Verb::weak: return make_weak(number == 1 ? "k" : number == 2 ? "v" : "kv");
      default: return call_library();
    }
  }

  LuaState& state;
  lua_State* lua;
  const Call& call;
  lua_CFunction open_library;

 private:
  static constexpr int table = LuaState::table_index;

  void push(std::int64_t number) const { lua_pushinteger(lua, number); }

  static int give_key(lua_State* /*lua*/) { return 1; }
  static int give_length(lua_State* lua) {
    lua_pushvalue(lua, lua_upvalueindex(1));
    return 1;
  }
  static int store_raw(lua_State* lua) {
    lua_rawset(lua, 1);
    return 0;
  }
  static int store_elsewhere(lua_State* lua) {
    lua_pushliteral(lua, "last");
    lua_replace(lua, 2);
    return store_raw(lua);
  }
  static int is_greater(lua_State* lua) {
#if LUA_VERSION_NUM >= 502
    lua_pushboolean(lua, lua_compare(lua, 2, 1, LUA_OPLT));
#else
    lua_pushboolean(lua, lua_lessthan(lua, 2, 1));
#endif
    return 1;
  }

  int push_raw_length() const {
#if LUA_VERSION_NUM >= 502
    push(static_cast<std::int64_t>(lua_rawlen(lua, table)));
#else
    push(static_cast<std::int64_t>(lua_objlen(lua, table)));
#endif
    return 1;
  }

  int make_weak(const char* mode) const {
    state.hold_objects();
    lua_newtable(lua);
    lua_replace(lua, table);
    lua_newtable(lua);
    lua_pushstring(lua, mode);
    lua_setfield(lua, -2, "__mode");
    lua_setmetatable(lua, table);
    return 0;
  }

  int set_handler(const char* name, int number, lua_CFunction handler) const {
    if (lua_getmetatable(lua, table) == 0) {
      lua_newtable(lua);
      lua_pushvalue(lua, -1);
      lua_setmetatable(lua, table);
    }
    if (number == 0) {
      lua_pushnil(lua);
    } else if (call.verb == Verb::meta_len) {
      push(number);
      lua_pushcclosure(lua, handler, 1);
    } else if (number == 1) {
      lua_pushvalue(lua, LuaState::other_index);
    } else {
      lua_pushcclosure(lua, handler, 0);
    }
    lua_setfield(lua, -2, name);
    return 0;
  }

  // Pushes a table that nothing else refers to. Its field `new` marks it as garbage.
  void push_garbage() const {
    state.push_new_table();
    lua_pushboolean(lua, 1);
    lua_setfield(lua, -2, "new");
  }

  bool is_garbage(int index) const {
    if (lua_type(lua, index) != LUA_TTABLE) return false;
    lua_getfield(lua, index, "new");
    const bool marked = lua_toboolean(lua, -1) != 0;
    lua_pop(lua, 1);
    return marked;
  }

  int make_garbage() const {
    enum Shape : std::uint8_t { value = 1, key, ephemeron, chain };
    const std::int64_t shape = call.numbers[0];
    const std::int64_t count = call.numbers[1];
    state.push(call.key);
    for (std::int64_t made = 0; made < count; ++made) {
      shape == value || shape == chain ? lua_pushvalue(lua, -1) : push_garbage();
      shape == key ? lua_pushboolean(lua, 1) : push_garbage();
      if (shape == ephemeron) {
        lua_pushvalue(lua, -2);
        lua_rawseti(lua, -2, 1);
      }
      if (shape == chain) {
        lua_pushvalue(lua, -1);
        lua_replace(lua, -4);
      }
      lua_settable(lua, table);
      if (shape == value) lua_gc(lua, LUA_GCCOLLECT, 0);
    }
    lua_pop(lua, 1);
    if (shape != value) lua_gc(lua, LUA_GCCOLLECT, 0);
    std::int64_t kept = 0;
    for (lua_pushnil(lua); lua_next(lua, table) != 0; lua_pop(lua, 1)) {
      if (!is_garbage(-2) && !is_garbage(-1)) continue;
      ++kept;
      lua_pushvalue(lua, -2);
      lua_pushnil(lua);
      lua_rawset(lua, table);
    }
    push(kept);
    return 1;
  }

  // Pushes a function of the table library, which is opened on first use. Then it pushes the table
  // at `argument`, unless the function is table.pack, which takes none.
  void push_function(const char* name, int argument = table) const {
    constexpr const char* library = "tablefuzz.table";
    lua_getfield(lua, LUA_REGISTRYINDEX, library);
    if (lua_isnil(lua, -1)) {
      lua_pop(lua, 1);
      lua_pushcclosure(lua, open_library, 0);
      lua_pushliteral(lua, "table");
      lua_call(lua, 1, 1);
      lua_pushvalue(lua, -1);
      lua_setfield(lua, LUA_REGISTRYINDEX, library);
    }
    lua_getfield(lua, -1, name);
    lua_remove(lua, -2);
    if (call.verb != Verb::list_pack) lua_pushvalue(lua, argument);
  }

  int call_library() const {
    const std::int64_t first = call.numbers[0];
    const std::int64_t second = call.numbers[1];
    const Verb verb = call.verb;
    const int base = lua_gettop(lua);
    int results = 0;
    lua_checkstack(lua, limits::lua_values + LUA_MINSTACK);
    if (verb == Verb::list_append || verb == Verb::list_insert) {
      push_function("insert");
      if (verb == Verb::list_insert) push(first);
      state.push(call.value);
    } else if (verb == Verb::list_remove) {
      push_function("remove");
      if (first != 0) push(first);
      results = 1;
    } else if (verb == Verb::list_move || verb == Verb::list_copy) {
      push_function("move", LuaState::other_index);
      for (const std::int64_t number : {first, first + second - 1, call.numbers[2]}) push(number);
      if (verb == Verb::list_copy) lua_pushvalue(lua, table);
    } else if (verb == Verb::list_sort) {
      push_function("sort");
      if (first != 0) lua_pushcclosure(lua, is_greater, 0);
    } else if (verb == Verb::list_pack) {
      push_function("pack");
      for (std::int64_t item = 1; item <= first; ++item)
        item == 2 ? state.push(call.value) : push(item);
      results = 1;
    } else {
      push_function(verb == Verb::list_concat ? "concat" : "unpack");
      if (verb == Verb::list_concat) lua_pushliteral(lua, ",");
      if (first != 0) push(1);
      if (first != 0) push(first);
      results = LUA_MULTRET;
    }
    lua_call(lua, lua_gettop(lua) - base - 1, results);
    if (verb == Verb::list_pack) lua_replace(lua, table);
    return lua_gettop(lua) - base;
  }
};

static_assert(
    [] {
      VerbSet unknown = primitive_verbs({Family::lua});
      for (const VerbSet known :
           {LuaCalls::core_verbs, LuaCalls::library_verbs, LuaCalls::other_verbs})
        unknown.remove(known);
      return unknown.empty();
    }(),
    "make the new verb's call, or list it in other_verbs");

}  // namespace tablefuzz::detail
