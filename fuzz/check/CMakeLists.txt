tablefuzz_library(
  check
  SOURCES checked_table.cpp compare.cpp cost.cpp entries.cpp failure.cpp habits.cpp heap.cpp leaks.cpp
          model.cpp null_offsets.cpp order.cpp plan.cpp projection.cpp queries.cpp recorder.cpp refusals.cpp run.cpp
          run_context.cpp scans.cpp spelling.cpp states.cpp tables.cpp traversals.cpp
  USES subject)
# UBSan's handler is no weak symbol, and --wrap would rule out lld.
target_link_options(tablefuzz_check INTERFACE -Wl,--undefined=tablefuzz_on_type_mismatch
                    -Wl,--defsym=__ubsan_handle_type_mismatch_v1=tablefuzz_on_type_mismatch)
include(lua/sources.cmake)
