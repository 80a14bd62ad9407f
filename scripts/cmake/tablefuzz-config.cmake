include("${CMAKE_CURRENT_LIST_DIR}/tablefuzz-targets.cmake")
if(TARGET tablefuzz::adapters)
  include("${CMAKE_CURRENT_LIST_DIR}/tablefuzz-functions.cmake")
endif()

# Each component is a target: engine, adapters, testing, threads.
foreach(_tablefuzz_component IN LISTS tablefuzz_FIND_COMPONENTS)
  if(TARGET tablefuzz::${_tablefuzz_component})
    set(tablefuzz_${_tablefuzz_component}_FOUND TRUE)
  elseif(tablefuzz_FIND_REQUIRED_${_tablefuzz_component})
    set(tablefuzz_FOUND FALSE)
    set(tablefuzz_NOT_FOUND_MESSAGE "This installation has no component ${_tablefuzz_component}.")
  endif()
endforeach()
