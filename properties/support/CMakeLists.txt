# For tests that run the command as a user does.
find_package(nlohmann_json REQUIRED)
add_library(test_session STATIC session.cpp)
target_link_libraries(test_session PUBLIC tablefuzz_sandbox nlohmann_json::nlohmann_json GTest::gtest)
target_include_directories(test_session PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(test_session PRIVATE -O0)
tablefuzz_warnings(test_session)
add_dependencies(test_session tablefuzz fuzz_engine fuzz_tutorial)
target_compile_definitions(
  test_session PRIVATE TABLEFUZZ_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                       TABLEFUZZ_COMMAND_DIR="$<TARGET_FILE_DIR:tablefuzz>"
                       TABLEFUZZ_TARGETS_DIR="$<TARGET_FILE_DIR:fuzz_engine>"
                       TABLEFUZZ_CACHE_DIR="${CMAKE_CURRENT_BINARY_DIR}/cache")
