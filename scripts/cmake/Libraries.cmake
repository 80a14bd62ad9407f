# How the harness's libraries are made, and the fmt that they use.

# A parent project may have its own.
if(NOT TARGET fmt::fmt-header-only)
  find_package(fmt REQUIRED)
elseif(TARGET fmt)
  get_target_property(fmt_VERSION fmt VERSION)
endif()

# The include root is a folder of the build tree, in which `tablefuzz` is a link to fuzz/.
set(TABLEFUZZ_INCLUDE_ROOT ${PROJECT_BINARY_DIR}/include)
file(MAKE_DIRECTORY ${TABLEFUZZ_INCLUDE_ROOT})
if(NOT IS_SYMLINK ${TABLEFUZZ_INCLUDE_ROOT}/tablefuzz)
  file(REMOVE_RECURSE ${TABLEFUZZ_INCLUDE_ROOT}/tablefuzz)
endif()
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/fuzz ${TABLEFUZZ_INCLUDE_ROOT}/tablefuzz SYMBOLIC)

function(tablefuzz_static_library name)
  add_library(tablefuzz_${name} STATIC ${ARGN})
  add_library(tablefuzz::${name} ALIAS tablefuzz_${name})
  set_target_properties(tablefuzz_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(tablefuzz_${name} PUBLIC cxx_std_20)
  target_compile_options(tablefuzz_${name} PRIVATE -O2)
  if(TABLEFUZZ_FUZZING_ENGINE AND CMAKE_CXX_COMPILER_ID MATCHES "Clang")
    # A service's flags ask for coverage of everything, and the harness's would drown the subject's.
    target_compile_options(tablefuzz_${name} PRIVATE -fno-sanitize=fuzzer-no-link)
  endif()
  tablefuzz_warnings(tablefuzz_${name})
endfunction()

# Only fmt's headers are used, so that a fuzz target links no C++ binary of the distribution's. Their
# functions take two seconds to compile, so that is done once for the versions that are known.
tablefuzz_static_library(fmt ${CMAKE_CURRENT_LIST_DIR}/fmt_functions.cpp)
target_link_libraries(tablefuzz_fmt PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only>)
target_compile_options(tablefuzz_fmt PRIVATE -O1 -fno-inline)
set_target_properties(tablefuzz_fmt PROPERTIES EXCLUDE_FROM_ALL $<NOT:$<BOOL:${TABLEFUZZ_INSTALL}>>)
add_library(tablefuzz_fmt_headers INTERFACE IMPORTED GLOBAL)
if(fmt_VERSION VERSION_GREATER_EQUAL 9 AND fmt_VERSION VERSION_LESS 13)
  target_include_directories(tablefuzz_fmt_headers INTERFACE
                             $<TARGET_PROPERTY:fmt::fmt-header-only,INTERFACE_INCLUDE_DIRECTORIES>)
else()
  target_link_libraries(tablefuzz_fmt_headers INTERFACE fmt::fmt-header-only)
endif()
# Newer Clangs reject the way that fmt checked format strings before its version 11.
if(fmt_VERSION VERSION_LESS 11 AND CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND
   CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 20)
  add_compile_definitions(FMT_CONSTEVAL=)
endif()

# The library tablefuzz::NAME. It has neither sanitizers nor coverage: only the code under test pays
# for those. Its sources are those that the patterns under SOURCES match, by default *.cpp in the
# calling folder, and are compiled as one file. APART are those among them that a program must be
# able to leave unlinked. USES names the libraries that it calls.
function(tablefuzz_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;APART;USES")
  if(NOT arg_SOURCES)
    set(arg_SOURCES *.cpp)
  endif()
  file(GLOB arg_SOURCES CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${arg_SOURCES})
  tablefuzz_static_library(${name} ${arg_SOURCES})
  tablefuzz_join_sources(tablefuzz_${name})
  tablefuzz_precompile_for(tablefuzz_${name} library)
  set_property(SOURCE ${arg_APART} PROPERTY SKIP_UNITY_BUILD_INCLUSION ON)
  list(TRANSFORM arg_USES PREPEND tablefuzz_)
  target_link_libraries(tablefuzz_${name} PUBLIC ${arg_USES}
                        PRIVATE tablefuzz_fmt $<BUILD_INTERFACE:tablefuzz_fmt_headers>)
  target_include_directories(tablefuzz_${name} PUBLIC $<BUILD_INTERFACE:${TABLEFUZZ_INCLUDE_ROOT}>)
endfunction()

# Compiles the target at -O0, or only the given sources, which move to the library TARGET_cold. Use it
# for code that does not run for each script: with Clang 14, that part of fuzz/sandbox compiles in
# 6.5 s of processor time instead of 17.0. Call it once the target has its other settings.
function(tablefuzz_unoptimised target)
  if(ARGN)
    add_library(${target}_cold OBJECT ${ARGN})
    foreach(property COMPILE_DEFINITIONS COMPILE_OPTIONS INCLUDE_DIRECTORIES LINK_LIBRARIES)
      get_property(value TARGET ${target} PROPERTY ${property})
      set_property(TARGET ${target}_cold PROPERTY ${property} ${value})
    endforeach()
    get_property(sources TARGET ${target} PROPERTY SOURCES)
    list(REMOVE_ITEM sources ${ARGN})
    set_property(TARGET ${target} PROPERTY SOURCES ${sources} $<TARGET_OBJECTS:${target}_cold>)
    set(target ${target}_cold)
    tablefuzz_join_sources(${target})
    tablefuzz_precompile_for(${target} library)
  endif()
  target_compile_options(${target} PRIVATE -O0)
endfunction()

# Links the programs under `folder` with lld, where it is installed. Those that use --wrap keep the
# default linker, since linkers differ in what it redirects.
function(tablefuzz_link_quickly folder)
  if(NOT EXISTS "${TABLEFUZZ_LLD}" OR CMAKE_EXE_LINKER_FLAGS MATCHES "-fuse-ld" OR TABLEFUZZ_FUZZING_ENGINE)
    return()
  endif()
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_property(type TARGET ${target} PROPERTY TYPE)
    get_property(options TARGET ${target} PROPERTY LINK_OPTIONS)
    get_property(linked TARGET ${target} PROPERTY LINK_LIBRARIES)
    tablefuzz_closure(linked ${linked})
    foreach(item IN LISTS linked)
      if(TARGET ${item})
        get_property(more TARGET ${item} PROPERTY INTERFACE_LINK_OPTIONS)
        list(APPEND options ${more})
      endif()
    endforeach()
    if(type STREQUAL "EXECUTABLE" AND NOT options MATCHES "--wrap")
      target_link_options(${target} PRIVATE -fuse-ld=lld)
    endif()
  endforeach()
  get_property(folders DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
  foreach(inner IN LISTS folders)
    tablefuzz_link_quickly(${inner})
  endforeach()
endfunction()
