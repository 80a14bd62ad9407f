tablefuzz_add_test(search_test SOURCES generator_test.cpp shrinker_test.cpp
                   LIBRARIES tablefuzz_sandbox)
# The shrinker's passes are private to it.
