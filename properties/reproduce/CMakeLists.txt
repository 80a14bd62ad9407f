if(NOT TABLEFUZZ_CLI)
  return()
endif()

tablefuzz_add_test(reproduce_test RUNS_PROGRAMS SOURCES planted_test.cpp
                   LIBRARIES faults_launch test_session)
target_compile_definitions(
  reproduce_test PRIVATE FAULTS_CATALOGUE="$<TARGET_FILE:faults_catalogue>"
                         CXX_COMPILER="${CMAKE_CXX_COMPILER}")
foreach(design ${FAULTY_DESIGNS})
  add_dependencies(reproduce_test faulty_${design})
endforeach()
