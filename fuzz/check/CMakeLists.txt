tablefuzz_library(
  check
  SOURCES checked_table.cpp compare.cpp cost.cpp entries.cpp failure.cpp habits.cpp heap.cpp leaks.cpp
          model.cpp order.cpp plan.cpp projection.cpp queries.cpp recorder.cpp refusals.cpp run.cpp
          run_context.cpp scans.cpp spelling.cpp states.cpp tables.cpp traversals.cpp
  USES subject)
include(lua/sources.cmake)
