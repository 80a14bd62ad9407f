tablefuzz_add_test(own_test SOURCES hooks_test.cpp tester_test.cpp
                                    ${PROJECT_SOURCE_DIR}/docs/examples/window_test.cpp
                   LIBRARIES tablefuzz_testing tablefuzz_build)
target_include_directories(own_test PRIVATE ${PROJECT_SOURCE_DIR}/docs/examples)
# The manual's table takes its bug from a variable here, so that it is compiled only once.
target_compile_options(own_test PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/window_bug.h)
target_compile_definitions(own_test PRIVATE CXX_COMPILER="${CMAKE_CXX_COMPILER}"
                                            INCLUDE_ROOT="${TABLEFUZZ_INCLUDE_ROOT}")
