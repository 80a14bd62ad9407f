# The code that is not a template in a map's adapter, and that makes keys and values from numbers.
tablefuzz_library(map USES subject)
target_include_directories(tablefuzz_map PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
tablefuzz_unoptimised(tablefuzz_map reproducer_types.cpp syntaxes.cpp uncompiled.cpp
                      value_spelling.cpp)
target_link_libraries(tablefuzz_adapters INTERFACE tablefuzz_map)
# Before version 19, Clang needs this to pass a template that has further, defaulted parameters.
target_compile_options(tablefuzz_map INTERFACE
  $<$<AND:$<COMPILE_LANG_AND_ID:CXX,Clang>,$<VERSION_LESS:$<CXX_COMPILER_VERSION>,19>>:-frelaxed-template-template-args>)

# Writes `output`: one string literal with the text of the files that follow, for a reproducer to
# hold. The reproducer may be linked with tablefuzz, so the text gets a namespace of its own.
function(tablefuzz_embed output)
  set(text "")
  foreach(file IN LISTS ARGN)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} more)
    string(APPEND text "${more}")
  endforeach()
  string(REGEX REPLACE "#(pragma once|include \"[^\n]*)\n" "" text "${text}")
  string(REPLACE "tablefuzz::detail" "tablefuzz_types" text "${text}")
  file(CONFIGURE OUTPUT ${output} CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
endfunction()
tablefuzz_embed(harness_headers.inc elements.h functors.h)
tablefuzz_embed(text_of_source.inc text_of.inc)
