# A third of the build would go on reading the same system headers. Targets that have the same
# flags share one precompiled copy of them.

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
    # Clang compares the language's options, and the last -O holds.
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

# Call once every target has its flags. GCC gains little, and a compiler's cache would lose its hits.
function(tablefuzz_precompile_headers)
  add_custom_target(tablefuzz_precompiled_headers)
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND NOT CMAKE_CXX_COMPILER_LAUNCHER AND
     NOT TABLEFUZZ_FUZZING_ENGINE)
    _tablefuzz_share_headers(library tablefuzz_fmt_headers fmt/format.h)
    _tablefuzz_share_headers(test GTest::gtest gtest/gtest.h)
  endif()
endfunction()
