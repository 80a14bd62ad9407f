tablefuzz_add_test(build_test RUNS_PROGRAMS SOURCES builder_test.cpp compile_commands_test.cpp
                   LIBRARIES tablefuzz_build test_session)
add_dependencies(build_test tablefuzz)
target_compile_definitions(build_test PRIVATE TABLEFUZZ_COMMAND="$<TARGET_FILE:tablefuzz>"
                           TABLEFUZZ_CACHE_DIR="${PROJECT_BINARY_DIR}/properties/support/cache")
