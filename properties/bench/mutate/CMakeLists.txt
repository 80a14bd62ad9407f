if(NOT TABLEFUZZ_LIBFUZZER)
  return()
endif()

find_package(nlohmann_json REQUIRED)
add_executable(bench_mutate main.cpp)
target_link_libraries(bench_mutate PRIVATE tablefuzz_mutate fmt::fmt-header-only nlohmann_json::nlohmann_json)
target_compile_definitions(bench_mutate PRIVATE TABLEFUZZ_COMMAND="$<TARGET_FILE:tablefuzz>"
                           TABLEFUZZ_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(bench_mutate PRIVATE -O0)
add_dependencies(bench_mutate tablefuzz)
tablefuzz_warnings(bench_mutate)
