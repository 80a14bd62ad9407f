add_library(concurrent_tables OBJECT hunt.cpp litmus.cpp planted.cpp shared_table.cpp waits.cpp)
target_link_libraries(concurrent_tables PUBLIC tablefuzz_adapters tablefuzz_findings)
tablefuzz_join_sources(concurrent_tables)
tablefuzz_warnings(concurrent_tables)
tablefuzz_enable_threads(concurrent_tables)
target_compile_options(concurrent_tables PRIVATE ${TABLEFUZZ_SUBJECT_FLAGS}
                       $<IF:$<CXX_COMPILER_ID:GNU>,-Wno-tsan,-Wno-atomic-alignment>)

if(TABLEFUZZ_TESTS)
  tablefuzz_add_test(scheduler_test THREADS SOURCES roles_test.cpp scheduler_test.cpp weak_memory_test.cpp
                     LIBRARIES concurrent_tables)
endif()

if(TARGET command_test)
  target_sources(command_test PRIVATE threads_command_test.cpp)
  # The command compiles them, not the build: this shows them to clang-tidy.
  add_library(command_striped_adapter OBJECT EXCLUDE_FROM_ALL striped_adapter.cpp walked_adapter.cpp)
  target_link_libraries(command_striped_adapter PRIVATE tablefuzz_adapters)
endif()

if(TABLEFUZZ_BENCHMARKS)
  find_package(CLI11 REQUIRED)
  add_executable(bench_threads EXCLUDE_FROM_ALL speed_main.cpp)
  add_executable(bench_races EXCLUDE_FROM_ALL free_running.cpp races_main.cpp)
  target_link_libraries(bench_races PRIVATE CLI11::CLI11 fmt::fmt-header-only)
  set_source_files_properties(races_main.cpp PROPERTIES COMPILE_OPTIONS -O0)
  foreach(bench bench_threads bench_races)
    target_link_libraries(${bench} PRIVATE concurrent_tables)
    tablefuzz_warnings(${bench})
    tablefuzz_enable_threads(${bench})
  endforeach()
endif()
