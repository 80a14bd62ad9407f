tablefuzz_add_test(build_test RUNS_PROGRAMS SOURCES builder_test.cpp LIBRARIES test_session)
target_compile_definitions(build_test PRIVATE TABLEFUZZ_COMMAND="$<TARGET_FILE:tablefuzz>")
