# The system's Python comes first, since a version manager's wrapper is several times slower to start.
find_program(TABLEFUZZ_PYTHON python3 HINTS /usr/bin REQUIRED)
tablefuzz_add_test(driver_test RUNS_PROGRAMS SOURCES command_test.cpp examples_test.cpp
                   LIBRARIES test_session)
target_compile_definitions(driver_test PRIVATE TABLEFUZZ_PYTHON="${TABLEFUZZ_PYTHON}")

# A test compiles this, not the build: this shows it to clang-tidy.
add_library(example_driver OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/docs/examples/drivers/driver.cpp)
target_compile_features(example_driver PRIVATE cxx_std_20)
