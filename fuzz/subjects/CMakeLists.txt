# A built-in subject: the object library tablefuzz_subject_NAME, under sanitizers and coverage,
# whose sources define tablefuzz::make_subject(). fuzz/targets makes a program of each.
function(tablefuzz_subject name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  set(target tablefuzz_subject_${name})
  add_library(${target} OBJECT ${arg_SOURCES})
  target_link_libraries(${target} PUBLIC tablefuzz_adapters ${arg_LIBRARIES})
  target_compile_options(${target} PRIVATE ${TABLEFUZZ_COVERAGE_FLAGS})
  tablefuzz_warnings(${target})
  tablefuzz_sanitize(${target})
  set_property(GLOBAL APPEND PROPERTY TABLEFUZZ_SUBJECTS ${name})
endfunction()

# All that tablefuzz/map.h, adapter.h, hooks.h and lua.h need.
add_library(tablefuzz_adapters INTERFACE)
add_library(tablefuzz::adapters ALIAS tablefuzz_adapters)
set_target_properties(tablefuzz_adapters PROPERTIES EXPORT_NAME adapters)
target_link_libraries(tablefuzz_adapters INTERFACE tablefuzz_subject)

foreach(kind map adapter engine tutorial lua_api)
  add_subdirectory(${kind})
endforeach()
if(TABLEFUZZ_CLI)
  add_subdirectory(process)
  add_subdirectory(lua_process)
  add_subdirectory(driver)
endif()
