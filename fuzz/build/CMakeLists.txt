# Compiling a user's table into a subject's program.
find_package(nlohmann_json REQUIRED)
tablefuzz_library(build APART compile_entry.cpp search_paths.cpp USES sandbox)
target_link_libraries(tablefuzz_build PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(tablefuzz_build PRIVATE ${PROJECT_BINARY_DIR}/generated)
tablefuzz_unoptimised(tablefuzz_build)
# This one runs several times between an edit and the search.
set_source_files_properties(search_paths.cpp PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
