tablefuzz_add_test(released_files_test RUNS_PROGRAMS SOURCES released_files_test.cpp
                   LIBRARIES test_session)
