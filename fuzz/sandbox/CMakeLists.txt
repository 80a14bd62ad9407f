# Judging and minimising in child processes: all that a user's tests need.
tablefuzz_library(sandbox USES check reproduce schedules search)
tablefuzz_unoptimised(
  tablefuzz_sandbox assertion.cpp causes.cpp crash_triage.cpp differences.cpp finding.cpp
  habit_trials.cpp probes.cpp process.cpp replayer.cpp restart.cpp saved_script.cpp triage.cpp
  symbolizer.cpp)
