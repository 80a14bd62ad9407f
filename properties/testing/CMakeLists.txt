# Each subject defines make_subject(), so each gets a program of its own from the same objects.
foreach(part corpus properties)
  add_library(model_${part} OBJECT ${part}_test.cpp)
  target_link_libraries(model_${part} PUBLIC tablefuzz_testing tablefuzz_check GTest::gtest_main)
  target_compile_definitions(model_${part} PRIVATE TABLEFUZZ_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  tablefuzz_warnings(model_${part})
  tablefuzz_sanitize(model_${part})
  target_compile_options(model_${part} PRIVATE -O0)
endforeach()

file(GLOB folders CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/corpus
     ${PROJECT_SOURCE_DIR}/corpus/*)
get_property(subjects GLOBAL PROPERTY TABLEFUZZ_SUBJECTS)
foreach(subject IN LISTS subjects)
  string(MAKE_C_IDENTIFIER model_test_${subject} test)
  add_executable(${test})
  target_link_libraries(${test} PRIVATE model_corpus tablefuzz_subject_${subject})
  set(filter *)
  if(subject MATCHES "^engine")
    target_link_libraries(${test} PRIVATE model_properties)
  elseif(NOT subject IN_LIST folders)
    set(filter -Corpus.Passes)
  endif()
  gtest_discover_tests(${test} TEST_PREFIX ${subject}. TEST_FILTER ${filter} DISCOVERY_MODE PRE_TEST
                       PROPERTIES TIMEOUT 600)
endforeach()

# Any other folder of corpus/ belongs to the bare libFuzzer target of its name.
list(REMOVE_ITEM folders regressions README.md ${subjects})
list(FILTER folders EXCLUDE REGEX "^lua")
if(TABLEFUZZ_LIBFUZZER)
  foreach(folder IN LISTS folders)
    add_test(NAME ${folder}.Corpus.Passes
             COMMAND fuzz_${folder} -runs=0 ${PROJECT_SOURCE_DIR}/corpus/${folder})
  endforeach()

  foreach(name arrays_and_strings text_parser)
    # libFuzzer adds to its first folder. Text scripts give the parser's search a start.
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/${name})
    add_test(NAME ${name}.AShortSearchFindsNothing
             COMMAND fuzz_${name} -seed=1 -runs=10000 ${name} ${PROJECT_SOURCE_DIR}/corpus/regressions)
  endforeach()
endif()
