if(NOT TARGET bench_contenders)
  return()
endif()

add_executable(bench_harness main.cpp)
target_link_libraries(bench_harness PRIVATE bench_contenders)
add_dependencies(bench_harness faulty_chained libfuzzer_chained)
tablefuzz_warnings(bench_harness)
