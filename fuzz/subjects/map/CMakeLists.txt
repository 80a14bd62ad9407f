# What the adapters of all map templates share, built beforehand.
tablefuzz_library(map SOURCES functors.cpp lifetimes.cpp map_base.cpp map_subject.cpp USES subject)
target_include_directories(tablefuzz_map PRIVATE ../include)
target_link_libraries(tablefuzz_adapters INTERFACE tablefuzz_map)
# Before version 19, Clang needs this to pass a template that has further, defaulted parameters.
target_compile_options(tablefuzz_map INTERFACE
  $<$<AND:$<COMPILE_LANG_AND_ID:CXX,Clang>,$<VERSION_LESS:$<CXX_COMPILER_VERSION>,19>>:-frelaxed-template-template-args>)
