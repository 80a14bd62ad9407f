if(NOT TABLEFUZZ_CLI)
  return()
endif()
find_package(nlohmann_json REQUIRED)

add_library(faults_catalogue STATIC catalogue.cpp)
target_include_directories(faults_catalogue PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
tablefuzz_warnings(faults_catalogue)

# A subject's program for each design, as the command would build it for a user's table.
foreach(design ${FAULTY_DESIGNS})
  add_library(faults_${design} OBJECT ${design}_subject.cpp)
  target_link_libraries(faults_${design} PUBLIC faults_catalogue tablefuzz_engine_adapter)
  target_compile_options(faults_${design} PRIVATE ${TABLEFUZZ_COVERAGE_FLAGS})
  tablefuzz_warnings(faults_${design})
  tablefuzz_sanitize(faults_${design})
  if(design MATCHES "chained|open|robin")
    target_compile_options(faults_${design} PRIVATE -fno-sanitize=object-size,vptr)
  endif()

  add_executable(faulty_${design})
  target_link_libraries(faulty_${design} PRIVATE faults_${design} tablefuzz_runner)
endforeach()

add_library(faults_launch STATIC launch.cpp)
target_link_libraries(faults_launch PUBLIC faults_catalogue tablefuzz_sandbox
                      PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(faults_launch PRIVATE FAULTY_PROGRAMS="${CMAKE_CURRENT_BINARY_DIR}"
                                                 FAULTY_SOURCES="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(faults_launch PRIVATE -O0)
tablefuzz_warnings(faults_launch)

if(TABLEFUZZ_TESTS)
  tablefuzz_add_test(faults_test RUNS_PROGRAMS SOURCES faults_test.cpp LIBRARIES faults_launch)
  foreach(design ${FAULTY_DESIGNS})
    add_dependencies(faults_test faulty_${design})
  endforeach()
endif()
