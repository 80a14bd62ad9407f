# What a bare fuzz target needs besides its subject and a fuzzing engine.
tablefuzz_library(entry SOURCES bare_target.cpp entry.cpp USES findings)

if(NOT (TABLEFUZZ_CLI OR (PROJECT_IS_TOP_LEVEL AND TABLEFUZZ_FUZZING_ENGINE)))
  return()
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TABLEFUZZ_SUBJECTS_DIR})

# A program for each built-in subject: the command runs it, and on its own it is a libFuzzer target.
get_property(subjects GLOBAL PROPERTY TABLEFUZZ_SUBJECTS)
foreach(subject IN LISTS subjects)
  string(REPLACE "." "_" program fuzz_${subject})
  if(TABLEFUZZ_FUZZING_ENGINE)
    tablefuzz_add_fuzzer(${program} LIBRARIES tablefuzz_subject_${subject})
  else()
    add_executable(${program})
    target_link_libraries(${program} PRIVATE tablefuzz_subject_${subject} tablefuzz_runner)
  endif()
  set_property(GLOBAL APPEND PROPERTY TABLEFUZZ_SUBJECT_PROGRAMS ${program})
endforeach()

# A target with libFuzzer's own main and mutator, for code that takes no scripts.
function(tablefuzz_plain_target name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(fuzz_${name} ${name}.cpp ${arg_SOURCES})
  target_link_libraries(fuzz_${name} PRIVATE ${arg_LIBRARIES})
  if(TABLEFUZZ_FUZZING_ENGINE)
    target_link_libraries(fuzz_${name} PRIVATE ${TABLEFUZZ_FUZZING_ENGINE})
  else()
    target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endif()
  tablefuzz_join_sources(fuzz_${name})
  tablefuzz_warnings(fuzz_${name})
  tablefuzz_sanitize(fuzz_${name})
endfunction()

if(TABLEFUZZ_FUZZING_ENGINE OR (TABLEFUZZ_LIBFUZZER AND TABLEFUZZ_TESTS))
  tablefuzz_plain_target(arrays_and_strings LIBRARIES luatable)

  # The parser is the subject here, so it is compiled again, with sanitizers and coverage.
  get_target_property(parser_sources tablefuzz_script SOURCES)
  list(TRANSFORM parser_sources PREPEND ../script/)
  tablefuzz_plain_target(text_parser SOURCES ${parser_sources}
                         LIBRARIES tablefuzz_fmt tablefuzz_fmt_headers)
  tablefuzz_unoptimised(fuzz_text_parser)
  target_include_directories(fuzz_text_parser PRIVATE ${TABLEFUZZ_INCLUDE_ROOT})
endif()
