# The checks of what only a Lua table does.
foreach(file calls.cpp legal_answers.cpp lists.cpp lua_call.cpp lua_checks.cpp)
  target_sources(tablefuzz_check PRIVATE ${CMAKE_CURRENT_LIST_DIR}/${file})
endforeach()
target_include_directories(tablefuzz_check
                           PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_LIST_DIR}/include>)
