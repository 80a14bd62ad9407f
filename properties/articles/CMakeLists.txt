tablefuzz_add_test(articles_test SOURCES arrays_test.cpp probing_test.cpp
                   LIBRARIES luatable rapidcheck rapidcheck_gtest)
target_include_directories(articles_test PRIVATE ${PROJECT_SOURCE_DIR}/fuzz/subjects/tutorial)

find_package(Lua51)
if(Lua51_FOUND)
  target_sources(articles_test PRIVATE memory_test.cpp)
  target_include_directories(articles_test SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
  target_link_libraries(articles_test PRIVATE ${LUA_LIBRARIES})
endif()
