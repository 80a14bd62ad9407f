tablefuzz_add_test(adapter_test SOURCES adapter_test.cpp
                   LIBRARIES tablefuzz_adapters tablefuzz_sandbox)

# It has a target of its own, since the test's sources are compiled as one file in C++20.
add_library(cxx14_adapters OBJECT cxx14_adapters.cpp)
target_include_directories(cxx14_adapters PRIVATE ${TABLEFUZZ_INCLUDE_ROOT})
set_property(TARGET cxx14_adapters PROPERTY CXX_STANDARD 14)
target_compile_options(cxx14_adapters PRIVATE -pedantic-errors -fno-exceptions -fno-rtti)
tablefuzz_warnings(cxx14_adapters)
target_link_libraries(adapter_test PRIVATE cxx14_adapters)

if(TABLEFUZZ_CLI)
  tablefuzz_add_test(adapter_command_test RUNS_PROGRAMS SOURCES command_test.cpp
                     LIBRARIES test_session tablefuzz_build)
endif()

find_path(TABLEFUZZ_UTHASH uthash.h)
if(TABLEFUZZ_UTHASH)
  target_compile_definitions(adapter_test PRIVATE TABLEFUZZ_HAS_UTHASH)
endif()
