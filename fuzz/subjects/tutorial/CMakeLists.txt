tablefuzz_subject(tutorial SOURCES tutorial_subject.cpp LIBRARIES tablefuzz_engine_adapter)
# For reproducers, which include its table.
target_include_directories(tablefuzz_subject_tutorial PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
