# A trace as C++ or as Lua.
tablefuzz_library(reproduce SOURCES cpp_body.cpp cpp_program.cpp cpp_statements.cpp cpp_text.cpp USES sandbox)
tablefuzz_unoptimised(tablefuzz_reproduce)
if(NOT TABLEFUZZ_CLI)
  return()
endif()

# `show --as cpp`, for each subject's program.
tablefuzz_library(reproducer SOURCES show_cpp.cpp USES reproduce campaign build)
target_include_directories(tablefuzz_reproducer PUBLIC . PRIVATE ../cli)
tablefuzz_unoptimised(tablefuzz_reproducer)
include(lua.cmake)
