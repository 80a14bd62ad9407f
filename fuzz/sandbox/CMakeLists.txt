# Judging and minimising in child processes: all that a user's tests need.
tablefuzz_library(
  sandbox
  SOURCES crash_triage.cpp finding.cpp generator_options.cpp linked_backend.cpp process.cpp run_features.cpp shared_memory.cpp supervisor.cpp
          wire.cpp
  USES check search)
