// Tests the tables of any Lua that has the C API of 5.1 to 5.5 or of LuaJIT. This is a whole
// adapter:
//
//   #include <lua.hpp>
//   #include <tablefuzz/lua.h>
//
//   std::unique_ptr<tablefuzz::Subject> tablefuzz::make_subject() {
//     return tablefuzz::lua_subject({.name = "my-lua"});
//   }
//
// It needs only Lua's core, without lauxlib or the base library. The code is in subjects/lua_api:
// lua_table.h makes the calls that all tables have, and lua_calls.h those that only Lua has. Each
// runs inside lua_pcall (lua_state.h), with an allocator that a script can make fail
// (lua_memory.h).
#pragma once

// Only the user knows whether their Lua was compiled as C or as C++.
#ifndef LUA_VERSION_NUM
#error "include your Lua's lua.hpp, or its lua.h, before tablefuzz/lua.h"
#endif

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "tablefuzz/subject/subject.h"
#include "tablefuzz/subjects/lua_api/lua_table.h"

namespace tablefuzz {

struct LuaOptions {
  std::string name = "lua";
  std::string summary = LUA_RELEASE ", through its C API";
  // What a table promises when an allocation fails. Before 5.4 a failed resize can lose keys. With
  // Exceptions::none, that is reported as the difference not-exception-safe, and not as a bug.
  Exceptions exceptions = LUA_VERSION_NUM >= 504 ? Exceptions::strong : Exceptions::none;
  // Given what lua_topointer returns for a table, returns the sizes of its two parts, which the C
  // API does not tell. They steer the search toward resizes.
  Shape (*shape)(const void* table) = nullptr;
  // Set this to luaopen_table to test the table library too.
  lua_CFunction table_library = nullptr;
  // Habits that every run on this subject accepts, as if they were given with --habit.
  std::vector<std::string> habits = {};
};

namespace detail {

class LuaSubject final : public Subject {
 public:
  explicit LuaSubject(LuaOptions options) : options_(std::move(options)) {}

  Contract contract() const override {
    Contract contract;
    contract.name = options_.name;
    contract.summary = options_.summary;
    contract.verbs = table_verbs;
    contract.verbs.add(LuaCalls::verbs(options_.table_library != nullptr));
    contract.styles = style::constant | style::moved;
    contract.domain = LUA_VERSION_NUM >= 503 ? Domain::lua54 : Domain::lua51;
    contract.objects = true;
    contract.ephemerons = LUA_VERSION_NUM >= 502;
    contract.exceptions = options_.exceptions;
    contract.habits = options_.habits;
    return contract;
  }

  std::unique_ptr<Table> make_table(Environment& environment, int index) override {
    // A script's two tables share a state, so that one can be the other's __index.
    std::shared_ptr<LuaState> state = first_state_.lock();
    const bool is_first = !state || !state->serves(environment);
    if (is_first || index == 0) state = std::make_shared<LuaState>(environment);
    if (is_first) first_state_ = state;
    return std::make_unique<LuaTable>(std::move(state), options_.shape, options_.table_library);
  }

 private:
  static constexpr VerbSet table_verbs{Verb::get,        Verb::set,      Verb::erase,
                                       Verb::length,     Verb::next,     Verb::walk,
                                       Verb::walk_erase, Verb::walk_set, Verb::step,
                                       Verb::presize,    Verb::collect,  Verb::fail_alloc};

  LuaOptions options_;
  std::weak_ptr<LuaState> first_state_;
};

}  // namespace detail

inline std::unique_ptr<Subject> lua_subject(LuaOptions options = {}) {
  return std::make_unique<detail::LuaSubject>(std::move(options));
}

}  // namespace tablefuzz
