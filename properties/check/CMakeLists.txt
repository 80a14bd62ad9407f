tablefuzz_add_test(check_test SOURCES cache_test.cpp checker_test.cpp habits_test.cpp kinds_test.cpp
                   lacks_test.cpp leaks_test.cpp legal_test.cpp trace_test.cpp
                   LIBRARIES tablefuzz_findings)
