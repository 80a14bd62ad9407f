if(NOT TABLEFUZZ_LIBFUZZER)
  return()
endif()
tablefuzz_add_test(mutate_test RUNS_PROGRAMS SOURCES mutate_command_test.cpp places_test.cpp
                   LIBRARIES tablefuzz_planting test_session)
