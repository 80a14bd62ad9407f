# What a project that uses tablefuzz may call. It is installed, so it uses nothing of the build's.

include_guard(GLOBAL)
cmake_policy(VERSION 3.25)

set(TABLEFUZZ_FUZZING_ENGINE "$ENV{LIB_FUZZING_ENGINE}" CACHE STRING
    "What fuzz targets link where CXXFLAGS does all the instrumenting, as on OSS-Fuzz")

# tablefuzz_enable_sanitizers(TARGET): builds it under ASan and UBSan, with no recovery, and with its
# own assertions and the standard library's.
function(tablefuzz_enable_sanitizers target)
  _tablefuzz_instrument(${target} -fsanitize=address,undefined -fno-sanitize-recover=all)
endfunction()

# tablefuzz_enable_threads(TARGET): builds it under ThreadSanitizer instead, with the scheduler.
function(tablefuzz_enable_threads target)
  _tablefuzz_instrument(${target} -fsanitize=thread)
  _tablefuzz_thread_options(options)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${options}>")
  target_compile_definitions(${target} PRIVATE TABLEFUZZ_THREADS=1)
  # This leaves the target free to use either signature of target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES tablefuzz::threads)
endfunction()

# tablefuzz_add_fuzzer(NAME OPTIONS...): a libFuzzer target. Where TABLEFUZZ_FUZZING_ENGINE is set,
# it links that and adds no instrumentation of its own. docs/continuous-fuzzing.md has the options.
function(tablefuzz_add_fuzzer name)
  if(NOT TABLEFUZZ_FUZZING_ENGINE AND NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    message(FATAL_ERROR "tablefuzz_add_fuzzer(${name}): libFuzzer needs Clang")
  endif()
  _tablefuzz_add_program(fuzzer ${name} "tablefuzz::entry;tablefuzz::adapters" ${ARGN})
  if(threads GREATER 1)
    message(FATAL_ERROR "tablefuzz_add_fuzzer(${name}): libFuzzer cannot search schedules; "
                        "use tablefuzz_add_gtest")
  endif()

  # AFL++'s driver refers to the entry point weakly, which would leave it in its archive.
  target_link_options(${name} PRIVATE LINKER:--undefined=LLVMFuzzerTestOneInput)
  if(TABLEFUZZ_FUZZING_ENGINE)
    target_link_libraries(${name} PRIVATE ${TABLEFUZZ_FUZZING_ENGINE})
  else()
    tablefuzz_enable_sanitizers(${name})
    target_compile_options(${name} PRIVATE -O1 -fsanitize-coverage=inline-8bit-counters,pc-table)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  endif()
endfunction()

# tablefuzz_add_gtest(NAME OPTIONS... [REGRESSIONS FOLDER]): a GoogleTest program of one
# TABLEFUZZ_TEST line, with the same options. Its tests are registered with CTest.
function(tablefuzz_add_gtest name)
  if(NOT TARGET GTest::gtest_main)
    find_package(GTest REQUIRED)
  endif()
  _tablefuzz_add_program(gtest ${name} "tablefuzz::testing;GTest::gtest_main" ${ARGN})
  if(threads GREATER 1)
    tablefuzz_enable_threads(${name})
  else()
    tablefuzz_enable_sanitizers(${name})
  endif()

  # The tests are listed when CTest runs, so that the build runs no sanitized program.
  include(GoogleTest)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
  # CTest finds them only if each folder from the top one down has enabled testing.
  set(folder "${CMAKE_CURRENT_SOURCE_DIR}")
  while(folder)
    cmake_language(DEFER DIRECTORY "${folder}" CALL _tablefuzz_enable_testing)
    get_property(folder DIRECTORY "${folder}" PROPERTY PARENT_DIRECTORY)
  endwhile()
endfunction()

# A macro, since enable_testing has no effect from within a function. It reserves the name "test".
macro(_tablefuzz_enable_testing)
  if(NOT TARGET test AND (BUILD_TESTING OR NOT DEFINED BUILD_TESTING))
    enable_testing()
  endif()
endmacro()

function(_tablefuzz_instrument target)
  # With no build type there is no optimisation, and a sanitized table runs several times slower.
  target_compile_options(${target} PRIVATE ${ARGN} -fno-omit-frame-pointer $<$<CONFIG:>:-O1>)
  # This undoes a Release build's -DNDEBUG. It comes first, so the target can still define NDEBUG.
  target_compile_options(${target} BEFORE PRIVATE -UNDEBUG)
  target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
  # A crash is named by its source line.
  if(NOT CMAKE_CXX_FLAGS MATCHES "(^| )-g")
    target_compile_options(${target} BEFORE PRIVATE $<$<NOT:$<CONFIG:Debug,RelWithDebInfo>>:-g1>)
  endif()
  target_link_options(${target} PUBLIC ${ARGN})
  _tablefuzz_link_at_a_fixed_address(${target})
endfunction()

# What shows the scheduler a weak exchange and a `volatile` access. The header is in threads/overlay.
function(_tablefuzz_thread_options result)
  set(volatile --param=tsan-distinguish-volatile=1)
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    set(volatile -Wp,-mllvm,-tsan-distinguish-volatile)
  endif()
  set(${result} -includetablefuzz_builtins.h ${volatile} PARENT_SCOPE)
endfunction()

# Before LLVM 18.1, a sanitizer's memory can overlap a program that is loaded at a random address.
function(_tablefuzz_link_at_a_fixed_address target)
  target_link_options(${target} PUBLIC "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>")
endfunction()

# Adds the executable of a fuzzer or a gtest, and sets `threads` to its THREADS. The arguments after
# `harness` are the caller's options. A program, fuzz/cmake/main.cpp, reads those and tablefuzz.toml
# as the command would. It writes the executable's source, and prints set() commands for the rest.
function(_tablefuzz_add_program kind name harness)
  if(TARGET tablefuzz::cmake_helper)
    get_target_property(helper tablefuzz::cmake_helper LOCATION)
  else()
    _tablefuzz_compile_helper(helper)
  endif()
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/${name}_tablefuzz.cpp")
  string(MAKE_C_IDENTIFIER ${name} suite)
  execute_process(COMMAND ${CMAKE_CROSSCOMPILING_EMULATOR} "${helper}" ${kind} ${suite}
                          "${generated}" "${CMAKE_SOURCE_DIR}" ${ARGN}
                  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
                  RESULT_VARIABLE status OUTPUT_VARIABLE variables ERROR_VARIABLE error)
  if(NOT status EQUAL 0 AND error STREQUAL "")
    message(FATAL_ERROR "tablefuzz_add_${kind}(${name}): cannot run ${helper}: ${status}")
  elseif(NOT status EQUAL 0)
    message(FATAL_ERROR "tablefuzz_add_${kind}(${name}): ${error}")
  endif()
  cmake_language(EVAL CODE "${variables}")
  set(threads "${threads}" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${project_file} "${helper}")
  foreach(note IN LISTS notes)
    message(STATUS "${name}: ${note}")
  endforeach()
  if(sources MATCHES "\\.c(;|$)" AND NOT CMAKE_C_COMPILER_LOADED)
    message(FATAL_ERROR "tablefuzz_add_${kind}(${name}): add C to the project's languages")
  endif()

  add_executable(${name} "${generated}" ${sources})
  if(adapter_is_apart)
    # A source's options come after the target's, and after the C++20 that our libraries ask for.
    set(is_ours "$<AND:$<STREQUAL:$<TARGET_PROPERTY:NAME>,${name}>,$<COMPILE_LANGUAGE:CXX>>")
    list(TRANSFORM cxx_flags REPLACE ".+" "$<${is_ours}:\\0>" OUTPUT_VARIABLE standard)
    set_property(SOURCE ${sources} APPEND PROPERTY COMPILE_OPTIONS ${standard})
    set_property(SOURCE "${generated}" PROPERTY COMPILE_OPTIONS -std=c++20 -fexceptions -frtti)
  endif()
  target_include_directories(${name} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_compile_options(${name} PRIVATE ${header_flags} ${common_flags}
                         "$<$<COMPILE_LANGUAGE:C>:${c_flags}>"
                         "$<$<COMPILE_LANGUAGE:CXX>:${cxx_flags}>")
  # The linker needs some of the compiler's flags, such as -fopenmp, and is given them all.
  if(common_flags)
    target_link_options(${name} PRIVATE ${common_flags}
                        $<$<CXX_COMPILER_ID:Clang>:-Wno-unused-command-line-argument>)
  endif()
  target_link_libraries(${name} PRIVATE ${harness} ${libraries} ${link_items})
endfunction()

# Runs once all the project's targets exist. Each that links the harness is compiled through
# tablefuzz-omit.sh, which leaves out the members of a map that do not compile.
function(_tablefuzz_finish_targets folder)
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(libraries TARGET ${target} PROPERTY LINK_LIBRARIES)
    if("tablefuzz::testing" IN_LIST libraries)
      _tablefuzz_find_rapidcheck(${target})
      target_compile_definitions(${target} PRIVATE TABLEFUZZ_ALL_ELEMENTS)
    elseif(NOT "tablefuzz::adapters" IN_LIST libraries)
      continue()
    endif()
    get_property(launcher TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER)
    set_property(TARGET ${target} PROPERTY CXX_COMPILER_LAUNCHER
                 sh "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/tablefuzz-omit.sh" ${launcher})

    get_property(macros TARGET ${target} PROPERTY COMPILE_DEFINITIONS)
    get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
    # The checker still ends the program on these two UBSan checks, unless the habit
    # offsetof-through-null is accepted.
    if("-fno-sanitize-recover=all" IN_LIST options AND libraries MATCHES "tablefuzz::(testing|entry)")
      target_compile_options(${target} PRIVATE -fsanitize-recover=null,object-size)
    endif()
    get_property(more DIRECTORY "${folder}" PROPERTY COMPILE_DEFINITIONS)
    if(NOT TARGET tablefuzz_adapters AND
       "${CMAKE_CXX_FLAGS};${macros};${options};${more};" MATCHES "_GLIBCXX_DEBUG[ ;=]")
      message(FATAL_ERROR "${target}: the installed tablefuzz cannot be linked with code that has "
                          "_GLIBCXX_DEBUG. Use _GLIBCXX_ASSERTIONS, or FetchContent with the "
                          "macro in CMAKE_CXX_FLAGS.")
    endif()
  endforeach()
  get_property(folders DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    _tablefuzz_finish_targets("${inner}")
  endforeach()
endfunction()

function(_tablefuzz_find_rapidcheck target)
  if(TARGET rapidcheck)
    return()
  endif()
  find_path(TABLEFUZZ_RAPIDCHECK_INCLUDE rapidcheck.h)
  find_library(TABLEFUZZ_RAPIDCHECK_LIBRARY rapidcheck)
  if(NOT TABLEFUZZ_RAPIDCHECK_INCLUDE OR NOT TABLEFUZZ_RAPIDCHECK_LIBRARY)
    message(FATAL_ERROR "${target} links tablefuzz::testing, which needs RapidCheck. Install "
                        "librapidcheck-dev, or give the project a target named rapidcheck.")
  endif()
  cmake_path(GET TABLEFUZZ_RAPIDCHECK_LIBRARY PARENT_PATH folder)
  target_include_directories(${target} SYSTEM PRIVATE "${TABLEFUZZ_RAPIDCHECK_INCLUDE}")
  target_link_directories(${target} PRIVATE "${folder}")
endfunction()

cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}"
               CALL _tablefuzz_finish_targets "${CMAKE_SOURCE_DIR}")
