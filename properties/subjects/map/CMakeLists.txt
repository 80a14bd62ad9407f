tablefuzz_add_test(maps_test SOURCES map_test.cpp
                   LIBRARIES tablefuzz_adapters tablefuzz_campaign)
target_include_directories(maps_test PRIVATE ${PROJECT_SOURCE_DIR}/fuzz/cli)
add_dependencies(maps_test tablefuzz tablefuzz_runner)
target_compile_definitions(maps_test PRIVATE TABLEFUZZ_COMMAND="$<TARGET_FILE:tablefuzz>"
                                             TABLEFUZZ_COMPILER="${CMAKE_CXX_COMPILER}")
