// A Lua state with no libraries. It runs C++ code inside lua_pcall, and converts keys and values
// between Datum and the Lua stack.
#pragma once

#include <cstdint>
#include <new>
#include <string>
#include <unordered_map>

#include "tablefuzz/subject/subject.h"
#include "tablefuzz/subjects/lua_api/lua_memory.h"

namespace tablefuzz::detail {

class LuaState {
 public:
  // The stack indexes at which the body given to `protect` finds its table, the other table, and
  // the key at which each cursor stands.
  static constexpr int table_index = lua_upvalueindex(1);
  static constexpr int other_index = 1;
  static constexpr int cursor_index(int cursor) { return lua_upvalueindex(2 + cursor); }

  explicit LuaState(Environment& environment)
      : environment_(environment), memory_(environment), lua_(new_state()) {
    if (lua_ == nullptr) throw std::bad_alloc();
    push_weak_table();
  }
  LuaState(const LuaState&) = delete;
  LuaState& operator=(const LuaState&) = delete;
  ~LuaState() {
    if (lua_ != nullptr) lua_close(lua_);
  }

  void abandon() { lua_ = nullptr; }

  bool serves(const Environment& environment) const { return &environment == &environment_; }

  // Makes a new table. Returns the number by which `protect` knows it.
  int add_table() {
    if (lua_checkstack(lua_, LUA_MINSTACK) == 0) throw std::bad_alloc();
    lua_newtable(lua_);
    lua_pushnil(lua_);
    lua_pushnil(lua_);
    lua_pushvalue(lua_, 1);
    lua_pushcclosure(lua_, enter, 4);
    return lua_gettop(lua_);
  }

  // Runs body(lua_State*) on one table, with another as its only argument, and throws what
  // Lua raises. A Lua error may longjmp out of the body, so it must hold nothing that has a
  // destructor.
  template <class Body>
  void protect(int table, int other, const Body& body) {
    body_ = &body;
    run_body_ = [](const void* held, lua_State* lua) { (*static_cast<const Body*>(held))(lua); };
    lua_pushvalue(lua_, table);
    lua_getupvalue(lua_, other, 1);
    const int status = lua_pcall(lua_, 1, 0, 0);
    memory_.use_for(LuaMemory::Purpose::other);
    if (status != 0) raise(status);
  }

  // The rest of this protected call is the operation under test, whose allocations may fail.
  void begin_operation() { memory_.use_for(LuaMemory::Purpose::table); }

  void push(Datum datum) {
    switch (datum.kind()) {
      case Kind::nil: lua_pushnil(lua_); break;
      case Kind::boolean: lua_pushboolean(lua_, datum.as_boolean() ? 1 : 0); break;
      case Kind::integer: lua_pushinteger(lua_, datum.as_integer()); break;
      case Kind::real: lua_pushnumber(lua_, datum.as_real()); break;
      case Kind::string:
        lua_pushlstring(lua_, datum.as_string().data(), datum.as_string().size());
        break;
      case Kind::pointer:
        lua_pushlightuserdata(lua_, reinterpret_cast<void*>(std::uintptr_t{datum.as_identity()}));
        break;
      case Kind::object: push_object(datum.as_identity()); break;
    }
  }

  // The table gets the same address in every run, since Lua hashes it by its address.
  void push_new_table() {
    memory_.use_for(LuaMemory::Purpose::object);
    lua_newtable(lua_);
    memory_.use_for(LuaMemory::Purpose::other);
  }

  // From now on the script's objects stay alive, so that a weak table must keep them.
  void hold_objects() {
    lua_pushnil(lua_);
    lua_setmetatable(lua_, objects_index);
  }

  // A string in the result points into Lua's memory, so the next push or collection may free it.
  Datum read(int index) {
    switch (lua_type(lua_, index)) {
      case LUA_TNIL: return {};
      case LUA_TBOOLEAN: return Datum::boolean(lua_toboolean(lua_, index) != 0);
      case LUA_TNUMBER:
#if LUA_VERSION_NUM >= 503
        if (lua_isinteger(lua_, index) != 0) return Datum::integer(lua_tointeger(lua_, index));
#endif
        return Datum::real(lua_tonumber(lua_, index));
      case LUA_TSTRING: {
        std::size_t size = 0;
        const char* bytes = lua_tolstring(lua_, index, &size);
        return Datum::string({bytes, size});
      }
      case LUA_TLIGHTUSERDATA:
        return Datum::pointer(reinterpret_cast<std::uintptr_t>(lua_touserdata(lua_, index)));
      default: return read_object(index);
    }
  }

 private:
  static constexpr int objects_index = lua_upvalueindex(4);

  lua_State* new_state() {
#if LUA_VERSION_NUM >= 505
    return lua_newstate(allocate, this, 0);  // the same seed, so that a replay is the same run
#else
    return lua_newstate(allocate, this);
#endif
  }

  static void* allocate(void* self, void* block, std::size_t old_bytes, std::size_t new_bytes) {
    return static_cast<LuaState*>(self)->memory_.reallocate(block, old_bytes, new_bytes);
  }

  static int enter(lua_State* lua) {
    void* self = nullptr;
    lua_getallocf(lua, &self);
    const auto& state = *static_cast<LuaState*>(self);
    state.run_body_(state.body_, lua);
    return 0;
  }

  [[noreturn]] void raise(int status) {
    const std::string message = lua_type(lua_, -1) == LUA_TSTRING ? lua_tostring(lua_, -1) : "";
    lua_pop(lua_, 1);
    if (status == LUA_ERRMEM) throw std::bad_alloc();
    // The checker knows whether this key may be refused.
    throw KeyRefused(message);
  }

  // Pushes the table of the script's objects, by number. It holds them weakly, so an object that no
  // entry or cursor refers to is collected.
  void push_weak_table() {
    lua_newtable(lua_);
    lua_newtable(lua_);
    lua_pushliteral(lua_, "v");
    lua_setfield(lua_, -2, "__mode");
    lua_setmetatable(lua_, -2);
  }

  void push_object(std::uint32_t number) {
    lua_pushnumber(lua_, number);
    lua_rawget(lua_, objects_index);
    if (!lua_isnil(lua_, -1)) return;
    lua_pop(lua_, 1);
    push_new_table();
    object_numbers_[lua_topointer(lua_, -1)] = number;
    lua_pushnumber(lua_, number);
    lua_pushvalue(lua_, -2);
    lua_rawset(lua_, objects_index);
  }

  Datum read_object(int index) {
    const auto known = object_numbers_.find(lua_topointer(lua_, index));
    if (known != object_numbers_.end()) return Datum::object(known->second);
    environment_.complain({Rule::result, "foreign value", "a key or value that was stored",
                           "an unknown one of type " + std::to_string(lua_type(lua_, index))});
    return {};
  }

  Environment& environment_;
  LuaMemory memory_;
  lua_State* lua_;  // its stack holds the objects, then a closure of `enter` for each table
  std::unordered_map<const void*, std::uint32_t> object_numbers_;
  const void* body_ = nullptr;
  void (*run_body_)(const void* body, lua_State* lua) = nullptr;
};

}  // namespace tablefuzz::detail
