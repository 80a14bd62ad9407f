tablefuzz_add_test(adapter_test SOURCES adapter_test.cpp
                   LIBRARIES tablefuzz_adapters tablefuzz_sandbox)

find_path(TABLEFUZZ_UTHASH uthash.h)
if(TABLEFUZZ_UTHASH)
  target_compile_definitions(adapter_test PRIVATE TABLEFUZZ_HAS_UTHASH)
endif()
