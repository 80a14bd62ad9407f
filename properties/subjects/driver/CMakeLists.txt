# The system's Python comes first, since a version manager's wrapper is several times slower to start.
find_program(TABLEFUZZ_PYTHON python3 HINTS /usr/bin REQUIRED)
tablefuzz_add_test(driver_test RUNS_PROGRAMS SOURCES command_test.cpp examples_test.cpp
                   LIBRARIES test_session)
target_compile_definitions(driver_test PRIVATE TABLEFUZZ_PYTHON="${TABLEFUZZ_PYTHON}")
