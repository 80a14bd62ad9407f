if(NOT TARGET bench_contenders)
  return()
endif()

add_executable(bench_harness driven.cpp main.cpp waits.cpp)
target_link_libraries(bench_harness PRIVATE bench_contenders)
target_compile_definitions(bench_harness PRIVATE TABLEFUZZ_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                           TABLEFUZZ_COMMAND="$<TARGET_FILE:tablefuzz>"
                           TABLEFUZZ_COMPILER="${CMAKE_CXX_COMPILER}"
                           TABLEFUZZ_BENCH_THREADS="${PROJECT_BINARY_DIR}/properties/threads/bench_threads")
target_compile_options(bench_harness PRIVATE -O0)
add_dependencies(bench_harness bench_threads faulty_chained libfuzzer_chained tablefuzz)
tablefuzz_join_sources(bench_harness)
tablefuzz_warnings(bench_harness)
