# What the adapters of all maps share, built beforehand, and the making of values from numbers.
tablefuzz_library(map USES subject)
target_include_directories(tablefuzz_map PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
tablefuzz_unoptimised(tablefuzz_map helpers.cpp syntaxes.cpp text_tools.cpp uncompiled.cpp
                      value_spelling.cpp)
target_link_libraries(tablefuzz_adapters INTERFACE tablefuzz_map)
# Before version 19, Clang needs this to pass a template that has further, defaulted parameters.
target_compile_options(tablefuzz_map INTERFACE
  $<$<AND:$<COMPILE_LANG_AND_ID:CXX,Clang>,$<VERSION_LESS:$<CXX_COMPILER_VERSION>,19>>:-frelaxed-template-template-args>)

# Reproducers copy definitions from these files.
set(text "")
foreach(file elements.h functors.h
             texts.cpp)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} more)
  string(APPEND text "${more}")
endforeach()
file(CONFIGURE OUTPUT embedded.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
