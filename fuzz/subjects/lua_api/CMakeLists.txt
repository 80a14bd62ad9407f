# The subject NAME, if its Lua is installed. The library is linked statically, so that the linker
# can redirect the function that SEEDED_BY names.
function(tablefuzz_lua_subject name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;HEADERS;ARCHIVE;SEEDED_BY" "")
  find_path(TABLEFUZZ_${name}_INCLUDE ${arg_HEADERS}/lua.hpp)
  find_library(TABLEFUZZ_${name}_LIBRARY ${arg_ARCHIVE})
  if(NOT TABLEFUZZ_${name}_INCLUDE OR NOT TABLEFUZZ_${name}_LIBRARY)
    message(STATUS "No ${arg_ARCHIVE}: leaving out the subject ${name}")
    return()
  endif()
  tablefuzz_subject(${name} SOURCES ${arg_SOURCE}
                    LIBRARIES ${TABLEFUZZ_${name}_LIBRARY} m ${CMAKE_DL_LIBS})
  target_include_directories(tablefuzz_subject_${name} SYSTEM
                             PRIVATE ${TABLEFUZZ_${name}_INCLUDE}/${arg_HEADERS})
  if(arg_SEEDED_BY)
    target_link_options(tablefuzz_subject_${name} INTERFACE LINKER:--wrap=${arg_SEEDED_BY})
  endif()
endfunction()

tablefuzz_lua_subject(lua5.1 SOURCE lua51.cpp HEADERS lua5.1 ARCHIVE liblua5.1.a)
tablefuzz_lua_subject(lua5.4 SOURCE lua54.cpp HEADERS lua5.4 ARCHIVE liblua5.4.a
                      SEEDED_BY luaS_hash)
tablefuzz_lua_subject(luajit SOURCE luajit.cpp HEADERS luajit-2.1 ARCHIVE libluajit-5.1.a
                      SEEDED_BY syscall)

# Lua's own `make install`, and most package managers, put no version in the names. This one takes
# its seed as an argument, so a shared library will do.
find_file(TABLEFUZZ_PLAIN_LUA_HEADER lua.h)
if(TABLEFUZZ_PLAIN_LUA_HEADER)
  file(STRINGS ${TABLEFUZZ_PLAIN_LUA_HEADER} is_5_5 REGEX "^#define LUA_VERSION_MINOR_N[ \t]+5")
endif()
if(is_5_5)
  tablefuzz_lua_subject(lua5.5 SOURCE lua55.cpp HEADERS . ARCHIVE lua)
else()
  tablefuzz_lua_subject(lua5.5 SOURCE lua55.cpp HEADERS lua5.5 ARCHIVE liblua5.5.a)
endif()
