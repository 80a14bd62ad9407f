# runtime.lua and probe.lua are compiled in, as C++ strings.
file(READ runtime.lua runtime)
file(READ probe.lua probe)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS runtime.lua probe.lua)
file(CONFIGURE OUTPUT lua_files.h @ONLY CONTENT [[
#pragma once
namespace tablefuzz::lua {
inline constexpr char runtime_lua[] = R"lua(@runtime@)lua";
inline constexpr char probe_lua[] = R"lua(@probe@)lua";
}
]])

tablefuzz_library(lua_programs USES lua_source process search)
target_include_directories(tablefuzz_lua_programs PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
