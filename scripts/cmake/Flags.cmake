# The compiler flags that the project's targets share.

# An offsetof through a null pointer fails UBSan's null and object-size checks, so those may recover.
# They still end the program unless that habit is accepted: see fuzz/check/null_offsets.h.
set(TABLEFUZZ_SANITIZER_FLAGS -fsanitize=address,undefined -fno-sanitize-recover=all
                              -fsanitize-recover=null,object-size)

# What code under test is compiled with: light optimisation keeps stack traces whole and builds
# short, and the code's own assertions stay on. So do the standard library's, which see an index that
# is past a vector's size but within its block.
set(TABLEFUZZ_SUBJECT_FLAGS -O1 -g1 -fno-omit-frame-pointer -UNDEBUG -D_GLIBCXX_ASSERTIONS)

if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  # Edge counters without libFuzzer's comparison tracing, which costs more than the table
  # operation it watches and tells a mutator of operations little.
  set(TABLEFUZZ_COVERAGE_FLAGS -fsanitize-coverage=inline-8bit-counters,pc-table)
endif()

# A fuzzing service brings its own instrumentation, and rejects a mixture.
if(TABLEFUZZ_FUZZING_ENGINE)
  set(TABLEFUZZ_SANITIZER_FLAGS "")
  set(TABLEFUZZ_COVERAGE_FLAGS "")
endif()

function(tablefuzz_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           $<$<BOOL:${TABLEFUZZ_WERROR}>:-Werror>)
  # GCC takes a source for a header once it is joined to its neighbours.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  # From version 19, Clang warns of what libstdc++ 12's own std::stable_sort calls.
  if(CMAKE_CXX_COMPILER_ID MATCHES "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 19)
    target_compile_options(${target} PRIVATE -Wno-deprecated-declarations)
  endif()
endfunction()

# Most of a file's compile time goes on the headers and templates that it shares with its
# neighbours, so a folder compiles several times as fast as one file.
function(tablefuzz_join_sources target)
  if(NOT DEFINED CMAKE_UNITY_BUILD)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()

# Builds `target` under ASan and UBSan, with no recovery.
function(tablefuzz_sanitize target)
  target_compile_options(${target} PRIVATE ${TABLEFUZZ_SANITIZER_FLAGS} ${TABLEFUZZ_SUBJECT_FLAGS})
  target_link_options(${target} PUBLIC ${TABLEFUZZ_SANITIZER_FLAGS})
  if(TABLEFUZZ_SANITIZER_FLAGS)
    # Not every target links the checker, which decides whether to recover.
    target_compile_options(${target} PRIVATE -fno-sanitize-recover=null,object-size)
    _tablefuzz_link_at_a_fixed_address(${target})
  endif()
endfunction()
