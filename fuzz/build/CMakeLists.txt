# Compiling a user's table into a subject's program.
tablefuzz_library(
  build
  SOURCES build_cache.cpp build_errors.cpp build_request.cpp build_tools.cpp builder.cpp
  APART installation.cpp
  USES campaign)
target_include_directories(tablefuzz_build PRIVATE ${PROJECT_BINARY_DIR}/generated)
tablefuzz_unoptimised(tablefuzz_build)
