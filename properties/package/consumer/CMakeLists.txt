# A project of a user's. It fetches tablefuzz if given a URL, and otherwise finds it installed.
cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

# Stands for a copy of fmt that the project builds itself.
if(OWN_FMT)
  add_library(fmt-header-only INTERFACE)
  add_library(fmt::fmt-header-only ALIAS fmt-header-only)
  target_compile_definitions(fmt-header-only INTERFACE FMT_HEADER_ONLY=1)
  add_library(fmt INTERFACE)
  set_target_properties(fmt PROPERTIES VERSION ${OWN_FMT})
endif()

if(URL)
  include(FetchContent)
  FetchContent_Declare(tablefuzz GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(tablefuzz)
else()
  find_package(tablefuzz 0.1 REQUIRED)
endif()

add_executable(engine_user engine_user.cpp)
target_link_libraries(engine_user PRIVATE tablefuzz::engine)

if(TARGET tablefuzz::testing)
  find_package(GTest REQUIRED)
  add_executable(map_test map_test.cpp)
  target_link_libraries(map_test PRIVATE tablefuzz::testing GTest::gtest_main)
  tablefuzz_enable_sanitizers(map_test)

  if(NOT WITHOUT_TOML)
    tablefuzz_add_gtest(threads_test SUBJECT locked HABITS does-not-compile=operator[])
  endif()

  if(CMAKE_CXX_COMPILER_ID MATCHES Clang)
    if(NOT WITHOUT_TOML)
      tablefuzz_add_fuzzer(map_fuzzer SUBJECT small KNOWN known
                           SKIP size key=0 strings large throwing-move copy-only)
    endif()
    tablefuzz_add_fuzzer(same_fuzzer MAP small::Map INCLUDE small_map.h STABLE_REFERENCES
                         EXCEPTIONS none KNOWN known
                         SKIP size key=0 strings large throwing-move copy-only)
  endif()
endif()
