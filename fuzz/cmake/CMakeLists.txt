# The program that tablefuzz_add_fuzzer and tablefuzz_add_gtest run while CMake configures. An
# installation holds it ready. In a fetched copy, the first of those calls compiles it.
set(sources cmake/main.cpp build/request.cpp check/spelling.cpp options/option_info.cpp)
set(macros "")
set(includes ${TABLEFUZZ_INCLUDE_ROOT})
# Without toml++ it takes only arguments, and says so if it is asked to read tablefuzz.toml.
if(NOT TARGET tomlplusplus::tomlplusplus)
  find_package(tomlplusplus QUIET)
endif()
if(TARGET tomlplusplus::tomlplusplus)
  list(APPEND sources options/project_file.cpp)
  set(macros -DTABLEFUZZ_HAS_TOML)
  get_property(more TARGET tomlplusplus::tomlplusplus PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
  list(APPEND includes ${more})
endif()
list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/fuzz/)

add_executable(tablefuzz_cmake_helper ${sources})
target_compile_definitions(tablefuzz_cmake_helper PRIVATE ${macros})
target_include_directories(tablefuzz_cmake_helper PRIVATE ${includes})
set_target_properties(tablefuzz_cmake_helper PROPERTIES EXPORT_NAME cmake_helper
                      EXCLUDE_FROM_ALL $<NOT:$<BOOL:${TABLEFUZZ_INSTALL}>>)
tablefuzz_join_sources(tablefuzz_cmake_helper)
tablefuzz_warnings(tablefuzz_cmake_helper)
tablefuzz_unoptimised(tablefuzz_cmake_helper)

# Compiles that target's sources at once, unless they are unchanged since the last time, and sets
# `result` to the program. It uses the project's flags, which may choose the standard library.
function(_tablefuzz_compile_helper result)
  foreach(property SOURCES SOURCE_DIR BINARY_DIR COMPILE_DEFINITIONS INCLUDE_DIRECTORIES)
    get_property(${property} TARGET tablefuzz_cmake_helper PROPERTY ${property})
  endforeach()
  set(program "${BINARY_DIR}/configure_time_helper${COMPILE_DEFINITIONS}")
  set(${result} "${program}" PARENT_SCOPE)

  cmake_path(GET SOURCE_DIR PARENT_PATH fuzz)
  file(GLOB headers "${fuzz}/build/*.h" "${fuzz}/options/*.h" "${fuzz}/subject/option_table.h")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${SOURCES} ${headers})
  foreach(file IN LISTS SOURCES headers)
    if("${file}" IS_NEWER_THAN "${program}")
      file(REMOVE "${program}")
    endif()
  endforeach()
  if(EXISTS "${program}")
    return()
  endif()

  message(STATUS "tablefuzz: compiling the program that reads a target's options")
  list(TRANSFORM COMPILE_DEFINITIONS PREPEND -D)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE EXECUTABLE)
  # With -no-pie for the reason that _tablefuzz_link_at_a_fixed_address gives.
  try_compile(compiled SOURCES ${SOURCES} NO_CACHE CXX_STANDARD 20
              CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${INCLUDE_DIRECTORIES}" -DCMAKE_UNITY_BUILD=ON
              COMPILE_DEFINITIONS ${COMPILE_DEFINITIONS} -O0 -w LINK_OPTIONS -no-pie
              OUTPUT_VARIABLE output COPY_FILE "${program}")
  if(NOT compiled)
    message(FATAL_ERROR "tablefuzz: ${SOURCE_DIR}/main.cpp does not compile:\n${output}")
  endif()
  file(TOUCH "${program}")
endfunction()
