# Compiling a user's table into a subject's program.
tablefuzz_library(build USES sandbox)
target_include_directories(tablefuzz_build PRIVATE ${PROJECT_BINARY_DIR}/generated)
tablefuzz_unoptimised(tablefuzz_build)
