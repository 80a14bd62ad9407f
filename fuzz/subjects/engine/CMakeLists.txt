tablefuzz_library(engine_syntax SOURCES engine_syntax.cpp USES subject)
tablefuzz_unoptimised(tablefuzz_engine_syntax)
tablefuzz_library(lua51_layout SOURCES lua51_layout.cpp USES subject)
target_link_libraries(tablefuzz_adapters INTERFACE tablefuzz_engine_syntax tablefuzz_lua51_layout)

# For any table of luatable's values: the engine's own, the tutorial's, and those with planted faults.
add_library(tablefuzz_engine_adapter INTERFACE)
target_link_libraries(tablefuzz_engine_adapter INTERFACE tablefuzz_adapters luatable)
target_include_directories(tablefuzz_engine_adapter INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})

tablefuzz_subject(engine SOURCES lua51_subject.cpp LIBRARIES tablefuzz_engine_adapter)
tablefuzz_subject(engine-flat SOURCES flat_subject.cpp LIBRARIES tablefuzz_engine_adapter)
tablefuzz_subject(engine-probing SOURCES probing_subject.cpp LIBRARIES tablefuzz_engine_adapter)
