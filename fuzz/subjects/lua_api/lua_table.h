// One Lua table, through the C API.
#pragma once

#include <climits>
#include <cmath>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "tablefuzz/subject/subject.h"
#include "tablefuzz/subjects/lua_api/lua_calls.h"

namespace tablefuzz::detail {

// `get K const` and `set K V moved` use lua_rawget and lua_rawset, which run other code in Lua.
class LuaTable final : public Table {
 public:
  using ShapeReader = Shape (*)(const void* table);

  LuaTable(std::shared_ptr<LuaState> state, ShapeReader read_shape, lua_CFunction open_library)
      : shared_state_(std::move(state)),
        state_(*shared_state_),
        place_(state_.add_table()),
        read_shape_(read_shape),
        open_library_(open_library) {
    protect([&](lua_State* lua) { address_ = lua_topointer(lua, table); });
  }

  Answer lookup(const Call& call) override {
    Answer answer;
    protect([&](lua_State* lua) {
      state_.push(call.key);
      if ((call.style & style::constant) == 0) {
        lua_gettable(lua, table);
      } else if (const std::optional<int> index = as_index(call.key)) {
        lua_rawgeti(lua, table, *index);
      } else {
        lua_rawget(lua, table);
      }
      answer.value = state_.read(-1);
    });
    answer.matches = answer.value.is_nil() ? 0 : 1;
    return answer;
  }

  Answer store(const Call& call) override {
    protect([&](lua_State* lua) {
      state_.push(call.key);
      state_.push(call.value);
      state_.begin_operation();
      if ((call.style & style::moved) == 0) {
        lua_settable(lua, table);
      } else if (const std::optional<int> index = as_index(call.key)) {
        lua_rawseti(lua, table, *index);
      } else {
        lua_rawset(lua, table);
      }
    });
    return {};
  }

  // Does nothing if the key is absent. Assigning nil to an absent key may take a slot, and a script
  // tests that with `set K nil`.
  Answer remove(const Call& call) override {
    Answer answer;
    protect([&](lua_State* lua) {
      state_.push(call.key);
      lua_pushvalue(lua, -1);
      lua_rawget(lua, table);
      answer.matches = lua_isnil(lua, -1) ? 0 : 1;
      if (answer.matches == 0) return;
      lua_pop(lua, 1);
      lua_pushnil(lua);
      state_.begin_operation();
      lua_rawset(lua, table);
    });
    return answer;
  }

  void walk(const Call& call, Visitor& visitor) override {
    protect([&](lua_State* lua) {
      // The value is pushed only once, since a push could collect a string that the visitor holds.
      state_.push(call.value);
      const int new_value = lua_gettop(lua);
      lua_pushnil(lua);
      while (lua_next(lua, table) != 0) {
        const Visitor::Action action = visitor.visit(state_.read(-2), state_.read(-1));
        lua_pop(lua, 1);
        if (action == Visitor::Action::stop) return;
        if (action == Visitor::Action::keep) continue;
        lua_pushvalue(lua, -1);
        action == Visitor::Action::erase ? lua_pushnil(lua) : lua_pushvalue(lua, new_value);
        lua_rawset(lua, table);
      }
    });
  }

  Entry next(Datum key) override {
    Entry entry;
    protect([&](lua_State* lua) {
      state_.push(key);
#if LUA_VERSION_NUM >= 503
      // Unlike other calls, `next` does not convert 1.0 to the key 1, so that is done here.
      int whole = 0;
      const lua_Integer integer = lua_tointegerx(lua, -1, &whole);
      if (key.kind() == Kind::real && whole != 0) lua_pushinteger(lua, integer);
#endif
      if (lua_next(lua, table) != 0) entry = {state_.read(-2), state_.read(-1)};
    });
    return entry;
  }

  // A cursor holds the very key that `next` gave. Once a cleared key has been through a collection
  // Lua knows it only by its address, so an equal string would not do.
  Entry step(int cursor, bool restart) override {
    Entry entry;
    protect([&](lua_State* lua) {
      restart ? lua_pushnil(lua) : lua_pushvalue(lua, LuaState::cursor_index(cursor));
      if (lua_next(lua, table) != 0) {
        entry = {state_.read(-2), state_.read(-1)};
        lua_pop(lua, 1);
      } else {
        lua_pushnil(lua);
      }
      lua_replace(lua, LuaState::cursor_index(cursor));
    });
    return entry;
  }

  std::int64_t length() override {
    std::int64_t border = 0;
    protect([&](lua_State* lua) {
#if LUA_VERSION_NUM >= 502
      lua_len(lua, table);
      border = static_cast<std::int64_t>(lua_tointeger(lua, -1));
#else
      border = static_cast<std::int64_t>(lua_objlen(lua, table));
#endif
    });
    return border;
  }

  void adjust(const Call& call) override {
    protect([&](lua_State* lua) {
      if (call.verb == Verb::collect) {
        lua_gc(lua, LUA_GCCOLLECT, 0);
        return;
      }
      state_.begin_operation();
      lua_createtable(lua, static_cast<int>(call.numbers[0]), static_cast<int>(call.numbers[1]));
      lua_replace(lua, table);
      address_ = lua_topointer(lua, table);
    });
  }

  std::vector<Datum> invoke(const Call& call, Table& other) override {
    std::vector<Datum> results;
    state_.protect(place_, static_cast<LuaTable&>(other).place_, [&](lua_State* lua) {
      const int count = LuaCalls{state_, lua, call, open_library_}.make();
      for (int index = -count; index < 0; ++index) results.push_back(state_.read(index));
      address_ = lua_topointer(lua, table);
    });
    return results;
  }

  std::optional<Shape> shape() override {
    return read_shape_ != nullptr ? std::optional(read_shape_(address_)) : std::nullopt;
  }

  void abandon() override { state_.abandon(); }

 private:
  static constexpr int table = LuaState::table_index;

  template <class Body>
  void protect(const Body& body) {
    state_.protect(place_, place_, body);
  }

  // The key as an int, if it is a whole number that every version of lua_rawgeti takes.
  static std::optional<int> as_index(Datum key) {
    if (key.kind() != Kind::integer && key.kind() != Kind::real) return std::nullopt;
    const double number =
        key.kind() == Kind::real ? key.as_real() : static_cast<double>(key.as_integer());
    const bool fits = number >= INT_MIN && number <= INT_MAX && number == std::trunc(number);
    return fits ? std::optional(static_cast<int>(number)) : std::nullopt;
  }

  std::shared_ptr<LuaState> shared_state_;
  LuaState& state_;
  int place_;
  ShapeReader read_shape_;
  lua_CFunction open_library_;
  const void* address_ = nullptr;
};

}  // namespace tablefuzz::detail
