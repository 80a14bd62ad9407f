tablefuzz_library(sandbox USES check reproduce schedules search)
tablefuzz_unoptimised(tablefuzz_sandbox assertion.cpp crash_triage.cpp process.cpp restart.cpp
                      symbolizer.cpp)
