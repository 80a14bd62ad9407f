# A trace as C++ or as Lua.
tablefuzz_library(reproduce SOURCES cpp_body.cpp cpp_program.cpp cpp_statements.cpp cpp_text.cpp USES check)
tablefuzz_unoptimised(tablefuzz_reproduce)
if(NOT TABLEFUZZ_CLI)
  return()
endif()

include(lua.cmake)
