# The Luas' symbols collide, so each subject has a test program of its own.
foreach(name lua5.1 lua5.4 lua5.5 luajit)
  if(TARGET tablefuzz_subject_${name})
    tablefuzz_add_test(${name}_api_test SOURCES c_api_test.cpp
                       LIBRARIES tablefuzz_subject_${name} tablefuzz_campaign tablefuzz_search)
  endif()
endforeach()

tablefuzz_add_test(lua_programs_test SOURCES programs_test.cpp
                   LIBRARIES tablefuzz_lua_programs tablefuzz_campaign tablefuzz_search)
