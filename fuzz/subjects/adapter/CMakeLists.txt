# What stands behind tablefuzz/adapter.h and tablefuzz/hooks.h, built beforehand.
tablefuzz_library(adapter APART hash_hook.cpp memory_hooks.cpp USES map)
target_link_libraries(tablefuzz_adapters INTERFACE tablefuzz_adapter)
