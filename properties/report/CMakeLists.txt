if(NOT TABLEFUZZ_CLI)
  return()
endif()

tablefuzz_add_test(report_test SOURCES report_command_test.cpp report_page_test.cpp
                   LIBRARIES tablefuzz_report tablefuzz_build)
add_dependencies(report_test tablefuzz fuzz_tutorial)
target_compile_definitions(report_test PRIVATE TABLEFUZZ_COMMAND="$<TARGET_FILE:tablefuzz>")
