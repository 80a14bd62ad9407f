# A trace as Lua, and the spelling of a call that generated programs share with it.
tablefuzz_library(lua_source SOURCES lua/printer.cpp lua/speller.cpp USES check)
target_include_directories(tablefuzz_lua_source
                           PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_LIST_DIR}/lua/include>)
