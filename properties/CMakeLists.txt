if(TABLEFUZZ_TESTS)
  find_package(rapidcheck REQUIRED)
  include(GoogleTest)
endif()

# One GoogleTest program, each of its tests a CTest test. It is built under ASan and UBSan, unless
# it runs THREADS under the scheduler, or only RUNS_PROGRAMS and holds no code under test.
function(tablefuzz_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "RUNS_PROGRAMS;THREADS" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LIBRARIES} GTest::gtest_main)
  target_compile_definitions(${name} PRIVATE TABLEFUZZ_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/properties/support)
  tablefuzz_join_sources(${name})
  tablefuzz_precompile_for(${name} test)
  tablefuzz_warnings(${name})
  if(arg_THREADS)
    tablefuzz_enable_threads(${name})
    target_compile_options(${name} PRIVATE ${TABLEFUZZ_SUBJECT_FLAGS})
  elseif(NOT arg_RUNS_PROGRAMS)
    tablefuzz_sanitize(${name})
  endif()
  # Optimising GoogleTest's macros takes longer than running them.
  target_compile_options(${name} PRIVATE -O0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST
                       PROPERTIES TIMEOUT 600 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

# The tables in faults/, which several folders build programs for.
set(FAULTY_DESIGNS chained open engine robin adapter)

# Each folder holds one area's tests; those named bench* hold benchmarks, which are built only
# when asked for by name.
file(GLOB areas CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt
     bench/*/CMakeLists.txt subjects/*/CMakeLists.txt)
foreach(area IN LISTS areas)
  cmake_path(GET area PARENT_PATH folder)
  if(folder MATCHES "^bench" AND TABLEFUZZ_BENCHMARKS)
    add_subdirectory(${folder} EXCLUDE_FROM_ALL)
  elseif(folder MATCHES "^(faults|threads)$") # The benchmarks run their tables too.
    add_subdirectory(${folder})
  elseif(NOT folder MATCHES "^bench" AND TABLEFUZZ_TESTS)
    add_subdirectory(${folder})
  endif()
endforeach()
