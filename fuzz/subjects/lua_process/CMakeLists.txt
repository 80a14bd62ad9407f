# The Lua that opens every generated program, as one C++ string.
set(runtime "")
foreach(file report.lua model.lua verbs.lua scripts.lua)
  file(READ ${file} text)
  string(APPEND runtime "${text}\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
file(CONFIGURE OUTPUT runtime.h @ONLY CONTENT [[
#pragma once
namespace tablefuzz::lua_programs {
inline constexpr char runtime[] = R"lua(@runtime@)lua";
}
]])

tablefuzz_library(lua_programs
                  SOURCES backend.cpp batches.cpp calls.cpp interpreter.cpp program.cpp
                          reproducer.cpp spelling.cpp statements.cpp tour.cpp transcript.cpp
                          watch.cpp
                  USES campaign search)
target_include_directories(tablefuzz_lua_programs PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
