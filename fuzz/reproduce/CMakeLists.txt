# `show --as cpp`, for each subject's program.
tablefuzz_library(
  reproducer
  SOURCES adapter_writer.cpp cost_functions.cpp engine_writer.cpp evidence.cpp map_entries.cpp
          map_stores.cpp map_tables.cpp map_types.cpp map_walks.cpp map_writer.cpp play.cpp
          program.cpp show_cpp.cpp stencil.cpp writer.cpp
  USES campaign build)
target_include_directories(tablefuzz_reproducer PUBLIC . PRIVATE ../subjects/include ../cli)
tablefuzz_unoptimised(tablefuzz_reproducer)
