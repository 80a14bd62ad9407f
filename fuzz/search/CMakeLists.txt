tablefuzz_library(
  search
  SOURCES generate/enumerator.cpp generate/known_failure_filter.cpp generate/literals.cpp
          generate/long_scripts.cpp generate/lua.cpp generate/mutations.cpp generate/mutator.cpp
          generate/operation_generator.cpp generate/scenarios.cpp generate/slow_scripts.cpp
          shrink/gate.cpp shrink/passes.cpp shrink/shrinker.cpp work.cpp
  USES script)
target_include_directories(tablefuzz_search PRIVATE .)
