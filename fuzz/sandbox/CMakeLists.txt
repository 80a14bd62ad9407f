# Judging and minimising in child processes: all that a user's tests need.
tablefuzz_library(
  sandbox
  SOURCES assertion.cpp causes.cpp conditions.cpp crash_triage.cpp differences.cpp habit_trials.cpp probes.cpp evidence.cpp finding.cpp generator_options.cpp
          known_failures.cpp linked_backend.cpp process.cpp replayer.cpp restart.cpp run_features.cpp saved_script.cpp
          shared_memory.cpp stop_report.cpp supervisor.cpp symbolizer.cpp wire.cpp
  USES check reproduce schedules search)
tablefuzz_unoptimised(tablefuzz_sandbox assertion.cpp causes.cpp crash_triage.cpp differences.cpp habit_trials.cpp probes.cpp finding.cpp process.cpp
                      replayer.cpp restart.cpp saved_script.cpp symbolizer.cpp)
