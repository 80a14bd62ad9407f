tablefuzz_add_test(released_headers_test SOURCES released_headers_test.cpp
                   LIBRARIES tablefuzz_testing)
tablefuzz_add_test(released_files_test RUNS_PROGRAMS SOURCES released_files_test.cpp
                   LIBRARIES test_session)
