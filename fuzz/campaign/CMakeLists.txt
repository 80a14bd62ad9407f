find_package(nlohmann_json REQUIRED)
tablefuzz_library(campaign APART libfuzzer_search.cpp USES entry)
target_link_libraries(tablefuzz_campaign PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
tablefuzz_unoptimised(tablefuzz_campaign campaign.cpp collector.cpp files.cpp folder.cpp job.cpp
                      job_pool.cpp merge.cpp saved_inputs.cpp tally.cpp)
