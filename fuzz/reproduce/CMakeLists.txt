# A trace as C++ or as Lua.
tablefuzz_library(reproduce USES check)
tablefuzz_unoptimised(tablefuzz_reproduce)
if(TABLEFUZZ_CLI)
  tablefuzz_library(lua_source SOURCES lua/*.cpp USES check)
endif()
