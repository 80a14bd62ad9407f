tablefuzz_add_test(examples_test SOURCES own_subject_test.cpp ${PROJECT_SOURCE_DIR}/docs/examples/own_subject.cpp
                   LIBRARIES tablefuzz_sandbox)
