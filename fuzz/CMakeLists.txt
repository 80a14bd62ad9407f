# One target per folder, each with its own include root, so that a forbidden include does not
# compile.

# Header-only, so that a fuzz target links no C++ binary of the distribution's.
find_package(fmt REQUIRED)

# The library tablefuzz::NAME of the calling folder. It has neither sanitizers nor coverage: only
# the code under test pays for those. USES names the folders whose headers it may include.
# SOURCES are compiled as one file. APART are sources that a program must be able to leave unlinked.
function(tablefuzz_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;APART;USES")
  add_library(tablefuzz_${name} STATIC ${arg_SOURCES} ${arg_APART})
  tablefuzz_join_sources(tablefuzz_${name})
  set_property(SOURCE ${arg_APART} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  add_library(tablefuzz::${name} ALIAS tablefuzz_${name})
  list(TRANSFORM arg_USES PREPEND tablefuzz_)
  target_link_libraries(tablefuzz_${name} PUBLIC ${arg_USES}
                        PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only>)
  target_include_directories(tablefuzz_${name}
                             PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_compile_features(tablefuzz_${name} PUBLIC cxx_std_20)
  target_compile_options(tablefuzz_${name} PRIVATE -O2)
  if(TABLEFUZZ_FUZZING_ENGINE AND CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    # A service's flags ask for coverage of everything, and the harness's would drown the subject's.
    target_compile_options(tablefuzz_${name} PRIVATE -fno-sanitize=fuzzer-no-link)
  endif()
  set_target_properties(tablefuzz_${name} PROPERTIES EXPORT_NAME ${name})
  tablefuzz_warnings(tablefuzz_${name})
endfunction()

# For code that is not hot, and whose libraries take several times as long to optimise as to compile.
function(tablefuzz_unoptimised target)
  target_compile_options(${target} PRIVATE -O0)
endfunction()

add_subdirectory(script)
add_subdirectory(subject)
add_subdirectory(check)
add_subdirectory(search)
add_subdirectory(threads)
add_subdirectory(subjects)
add_subdirectory(sandbox)
add_subdirectory(testing)
if(TABLEFUZZ_CLI)
  add_subdirectory(campaign)
  add_subdirectory(reproduce)
  add_subdirectory(report)
  add_subdirectory(build)
  add_subdirectory(cli)
endif()
add_subdirectory(targets)
