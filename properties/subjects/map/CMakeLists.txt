# An archive, so that the templates which it shares with the tests are linked from theirs, which
# clean up after an exception.
add_library(map_without_exceptions STATIC without_exceptions.cpp)
target_link_libraries(map_without_exceptions PRIVATE tablefuzz_adapters)
tablefuzz_warnings(map_without_exceptions)
tablefuzz_sanitize(map_without_exceptions)
target_compile_options(map_without_exceptions PRIVATE -O0 -fno-exceptions -fno-rtti -fno-sanitize=vptr)

tablefuzz_add_test(maps_test SOURCES class_test.cpp huge_counts_test.cpp map_test.cpp reproducer_test.cpp
                   LIBRARIES map_without_exceptions tablefuzz_adapters tablefuzz_findings)
target_compile_definitions(maps_test PRIVATE CXX_COMPILER="${CMAKE_CXX_COMPILER}")
