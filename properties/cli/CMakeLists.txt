tablefuzz_add_test(command_test RUNS_PROGRAMS LIBRARIES test_session
                   SOURCES accept_test.cpp files_test.cpp gate_test.cpp habits_test.cpp
                           launchers_test.cpp project_file_test.cpp usage_test.cpp verdict_test.cpp)
if(TABLEFUZZ_LIBFUZZER)
  target_sources(command_test PRIVATE campaign_test.cpp)
endif()
tablefuzz_add_test(source_places_test SOURCES source_places_test.cpp LIBRARIES tablefuzz_commands)

# The command compiles these, not the build: this shows them to clang-tidy.
add_library(command_trapped_table OBJECT EXCLUDE_FROM_ALL prebuilt_table.cpp trapped_table.cpp)
target_link_libraries(command_trapped_table PRIVATE tablefuzz_adapters)
