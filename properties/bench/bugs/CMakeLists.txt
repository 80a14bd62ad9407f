if(NOT (TABLEFUZZ_CLI AND TABLEFUZZ_LIBFUZZER))
  message(STATUS "Leaving out bench_bugs and bench_harness: they need the command and libFuzzer")
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(Threads REQUIRED)

add_library(baseline_meter STATIC baselines/meter.cpp)
tablefuzz_warnings(baseline_meter)

# A part of a baseline, compiled as its user would: with the sanitizers of a subject, and any flags.
function(baseline_part name source)
  add_library(baseline_${name} OBJECT baselines/${source}.cpp)
  target_link_libraries(baseline_${name} PUBLIC baseline_meter faults_catalogue luatable)
  target_compile_options(baseline_${name} PRIVATE ${ARGN})
  tablefuzz_warnings(baseline_${name})
  tablefuzz_sanitize(baseline_${name})
endfunction()

baseline_part(libfuzzer libfuzzer_target -fsanitize=fuzzer-no-link)
target_link_options(baseline_libfuzzer PUBLIC -fsanitize=fuzzer)
baseline_part(rapidcheck rapidcheck_test)
target_link_libraries(baseline_rapidcheck PUBLIC rapidcheck)

# LongScripts::next(), as the linker knows it.
set(next_long_script _ZN9tablefuzz11LongScripts4nextEv)
add_library(ablations OBJECT ablations.cpp)
target_link_libraries(ablations PUBLIC tablefuzz_runner)
target_compile_definitions(ablations PRIVATE NEXT_LONG_SCRIPT="${next_long_script}")
foreach(symbol ${next_long_script} LLVMFuzzerTestOneInput LLVMFuzzerCustomMutator
               LLVMFuzzerCustomCrossOver)
  target_link_options(ablations PUBLIC LINKER:--wrap=${symbol})
endforeach()
tablefuzz_warnings(ablations)

add_library(bench_contenders STATIC contenders.cpp)
target_link_libraries(bench_contenders PUBLIC faults_launch CLI11::CLI11 fmt::fmt
                                              nlohmann_json::nlohmann_json PRIVATE baseline_meter)
target_include_directories(bench_contenders INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(bench_contenders PRIVATE CONTENDER_PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}")
# The benchmarks' own programs only wait for others.
target_compile_options(bench_contenders PUBLIC -O0)
tablefuzz_warnings(bench_contenders)

add_executable(bench_bugs main.cpp scores.cpp)
target_link_libraries(bench_bugs PRIVATE bench_contenders Threads::Threads)
tablefuzz_join_sources(bench_bugs)
tablefuzz_warnings(bench_bugs)

foreach(design chained open engine)
  # Only libFuzzer can use coverage, so RapidCheck does not pay for it.
  baseline_part(libfuzzer_${design} ${design}_differential -fsanitize=fuzzer-no-link)
  baseline_part(rapidcheck_${design} ${design}_differential)
  foreach(baseline libfuzzer rapidcheck)
    add_executable(${baseline}_${design})
    target_link_libraries(${baseline}_${design} PRIVATE baseline_${baseline}
                                                        baseline_${baseline}_${design})
    add_dependencies(bench_bugs ${baseline}_${design})
  endforeach()
endforeach()

foreach(design ${FAULTY_DESIGNS})
  add_executable(ablated_${design})
  target_link_libraries(ablated_${design} PRIVATE ablations faults_${design})
  add_dependencies(bench_bugs faulty_${design} ablated_${design})
endforeach()
