find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
set(plumbing CLI11::CLI11 nlohmann_json::nlohmann_json)

# The commands that run a subject, for the command itself and for each subject's program.
tablefuzz_library(
  commands
  SOURCES command_line.cpp commands.cpp console.cpp how_much_tested.cpp json_output.cpp
          list_command.cpp lua_commands.cpp mutate_command.cpp options.cpp record.cpp replay_commands.cpp
          report_command.cpp search_command.cpp source_places.cpp
  USES options campaign build report lua_source)
target_link_libraries(tablefuzz_commands PRIVATE "$<BUILD_INTERFACE:${plumbing}>")
target_compile_definitions(tablefuzz_commands PUBLIC
                           $<BUILD_INTERFACE:TABLEFUZZ_VERSION="${PROJECT_VERSION}">)
tablefuzz_unoptimised(tablefuzz_commands)

# With objects that define tablefuzz::make_subject(), this makes a subject's program.
tablefuzz_library(runner SOURCES runner_main.cpp show_cpp.cpp threads_reproducer.cpp USES commands)
tablefuzz_unoptimised(tablefuzz_runner)
if(TABLEFUZZ_LIBFUZZER)
  target_compile_definitions(tablefuzz_runner PRIVATE TABLEFUZZ_HAS_LIBFUZZER)
  target_link_libraries(tablefuzz_campaign INTERFACE $<BUILD_INTERFACE:${TABLEFUZZ_LIBFUZZER}>)
endif()

add_executable(
  tablefuzz
  accept_command.cpp driver_commands.cpp gate.cpp habits_in_toml.cpp input_checks.cpp junit.cpp
  launch.cpp main.cpp project.cpp result_files.cpp sarif.cpp size_command.cpp subject_selection.cpp
  ../options/project_file.cpp)
target_link_libraries(tablefuzz PRIVATE tablefuzz_commands tablefuzz_build
                                        tablefuzz_engine_adapter fmt::fmt-header-only ${plumbing})
target_link_libraries(tablefuzz PRIVATE tablefuzz_lua_programs tablefuzz_driver tomlplusplus::tomlplusplus)
target_link_libraries(tablefuzz PRIVATE tablefuzz_planting)
add_dependencies(tablefuzz tablefuzz_runner tablefuzz_adapter)
set_target_properties(tablefuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                           ${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR})
tablefuzz_join_sources(tablefuzz)
tablefuzz_warnings(tablefuzz)
tablefuzz_unoptimised(tablefuzz)
