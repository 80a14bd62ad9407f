tablefuzz_add_test(examples_test SOURCES cache_test.cpp hsearch_test.cpp own_subject_test.cpp
                   ${PROJECT_SOURCE_DIR}/docs/examples/own_subject.cpp
                   LIBRARIES tablefuzz_sandbox tablefuzz_adapters)
