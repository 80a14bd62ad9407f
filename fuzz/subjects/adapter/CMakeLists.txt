# What stands behind tablefuzz/adapter.h and tablefuzz/hooks.h, built beforehand.
tablefuzz_library(adapter SOURCES adapter_subject.cpp adapter_syntax.cpp APART hash_hook.cpp memory_hooks.cpp USES map)
target_include_directories(tablefuzz_adapter PRIVATE ../include)
target_link_libraries(tablefuzz_adapters INTERFACE tablefuzz_adapter)
