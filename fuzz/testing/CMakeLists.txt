tablefuzz_library(testing USES entry adapters)
# A target where the user's project has one of that name, and otherwise the system's library.
target_link_libraries(tablefuzz_testing INTERFACE rapidcheck)
