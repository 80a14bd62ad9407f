tablefuzz_add_test(memory_test SOURCES heap_test.cpp null_offsets_test.cpp pages_test.cpp
                   small_blocks_test.cpp null_offsets.c LIBRARIES tablefuzz_check)
# As the command compiles a table in C.
set_source_files_properties(
  null_offsets.c PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON
                            COMPILE_OPTIONS "-O1;${TABLEFUZZ_SANITIZER_FLAGS}")

tablefuzz_add_test(memory_command_test RUNS_PROGRAMS SOURCES command_test.cpp LIBRARIES test_session)

# The command compiles this, not the build: this shows it to clang-tidy.
add_library(command_careless_table OBJECT EXCLUDE_FROM_ALL careless_table.cpp)
target_compile_features(command_careless_table PRIVATE cxx_std_20)
