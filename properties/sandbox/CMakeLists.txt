tablefuzz_add_test(sandbox_test SOURCES assertion_test.cpp causes_test.cpp finding_test.cpp
                   LIBRARIES tablefuzz_campaign tablefuzz_testing)
# Its table's stack must show every line.
set_source_files_properties(assertion_test.cpp PROPERTIES COMPILE_OPTIONS "-O0;-g1;-gdwarf-4"
                            SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
