if(TABLEFUZZ_LIBFUZZER)
  set(search fuzz)
else()
  set(search check)
endif()

# Each function of `script` whose name starts with a capital is a test.
function(add_shell_tests suite script)
  file(STRINGS ${script} tests REGEX "^[A-Z][A-Za-z]*\\(\\) {$")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script})
  foreach(test IN LISTS tests)
    string(REGEX MATCH "^[A-Za-z]*" test "${test}")
    add_test(NAME ${suite}.${test} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${test})
    set_tests_properties(${suite}.${test} PROPERTIES TIMEOUT 900 ENVIRONMENT
      "SOURCE_DIR=${PROJECT_SOURCE_DIR};BUILD_DIR=${PROJECT_BINARY_DIR};SEARCH=${search}")
  endforeach()
endfunction()

add_shell_tests(EntryPoint entry_point_test.sh)
add_shell_tests(Package package_test.sh)
set_tests_properties(Package.FetchContentGivesTheCommandAndAFuzzTargetUnderClang PROPERTIES COST 100)

# Never built here: it shows the user's sources to clang-tidy.
add_library(consumer_sources OBJECT EXCLUDE_FROM_ALL consumer/engine_user.cpp
            consumer/locked_table.cpp consumer/map_test.cpp)
target_compile_definitions(consumer_sources PRIVATE "TABLEFUZZ_OMIT=\"at contains\"" FAULT_VARIABLE="")
target_link_libraries(consumer_sources PRIVATE luatable tablefuzz_testing)
