tablefuzz_library(findings USES sandbox)
tablefuzz_unoptimised(tablefuzz_findings causes.cpp differences.cpp finding.cpp habit_trials.cpp
                      probes.cpp replayer.cpp saved_script.cpp triage.cpp)
