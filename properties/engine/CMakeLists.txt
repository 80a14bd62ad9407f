find_package(Threads REQUIRED)
tablefuzz_add_test(engine_tests
                   SOURCES value_test.cpp table_test.cpp hash_part_test.cpp size_limit_test.cpp
                   LIBRARIES luatable Threads::Threads)

find_package(Lua51)
if(Lua51_FOUND)
  target_sources(engine_tests PRIVATE differential_test.cpp)
  target_include_directories(engine_tests SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
  target_link_libraries(engine_tests PRIVATE ${LUA_LIBRARIES})
  # A million operations repay the optimiser's time.
  set_source_files_properties(differential_test.cpp PROPERTIES COMPILE_OPTIONS -O1
                                                               SKIP_PRECOMPILE_HEADERS ON)
endif()
