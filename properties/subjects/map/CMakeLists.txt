tablefuzz_add_test(maps_test SOURCES class_test.cpp map_test.cpp reproducer_test.cpp
                   LIBRARIES tablefuzz_adapters tablefuzz_sandbox)
target_compile_definitions(maps_test PRIVATE CXX_COMPILER="${CMAKE_CXX_COMPILER}")
