# Targets that have the same flags share one precompiled copy of the system's headers. With Clang 14
# that saves about a second of processor time on each of some 50 files: fuzz/reproduce takes 2.0 s
# instead of 3.2, and the two parts of fuzz/sandbox take 10.6 s instead of 12.6.

# `kind` is library or test.
function(tablefuzz_precompile_for target kind)
  set_property(GLOBAL APPEND PROPERTY TABLEFUZZ_PRECOMPILED_${kind} ${target})
endfunction()

function(_tablefuzz_share_headers kind library header)
  set(headers ${header} algorithm array chrono filesystem fstream functional map memory optional set
              sstream string unordered_map vector)
  list(TRANSFORM headers REPLACE ".+" "<\\0>")
  set(empty ${PROJECT_BINARY_DIR}/generated/empty.cpp)
  file(CONFIGURE OUTPUT ${empty} CONTENT "int main() {}\n")

  get_property(targets GLOBAL PROPERTY TABLEFUZZ_PRECOMPILED_${kind})
  foreach(target IN LISTS targets)
    # Clang refuses a header that was precompiled with other language options or another -O level,
    # so each such set of options gets its own copy.
    target_compile_options(${target} PRIVATE ${TABLEFUZZ_TEMPLATE_FLAGS})
    get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
    string(REGEX MATCHALL ";-O[0-3]" levels ";${options}")
    list(GET levels -1 level)
    list(FILTER options INCLUDE REGEX "^-(f|U|pthread)")
    list(SORT options)
    string(MD5 key "${level};${options}")
    string(SUBSTRING ${key} 0 6 key)

    set(holder headers_${kind}_${key})
    if(NOT TARGET ${holder})
      if(kind STREQUAL "test")
        add_executable(${holder} EXCLUDE_FROM_ALL ${empty})
      else()
        add_library(${holder} STATIC EXCLUDE_FROM_ALL ${empty})
      endif()
      target_compile_options(${holder} PRIVATE ${options} ${level})
      target_link_options(${holder} PRIVATE ${options})
      target_link_libraries(${holder} PRIVATE ${library})
      target_precompile_headers(${holder} PRIVATE ${headers})
      add_dependencies(tablefuzz_precompiled_headers ${holder})
    endif()
    target_precompile_headers(${target} REUSE_FROM ${holder})
  endforeach()
endfunction()

# Call once every target has its flags. It does nothing under GCC, which gains little, or with a
# launcher such as ccache, which cannot cache a compile that uses a precompiled header.
function(tablefuzz_precompile_headers)
  add_custom_target(tablefuzz_precompiled_headers)
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND NOT CMAKE_CXX_COMPILER_LAUNCHER AND
     NOT TABLEFUZZ_FUZZING_ENGINE)
    _tablefuzz_share_headers(library tablefuzz_fmt_headers fmt/format.h)
    _tablefuzz_share_headers(test GTest::gtest gtest/gtest.h)
  endif()
endfunction()
