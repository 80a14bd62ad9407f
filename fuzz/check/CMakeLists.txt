tablefuzz_library(
  check
  SOURCES checked_table.cpp compare.cpp cost.cpp entries.cpp failure.cpp habits.cpp heap.cpp model.cpp plan.cpp
          projection.cpp run.cpp run_context.cpp states.cpp tables.cpp traversals.cpp
  USES subject)
