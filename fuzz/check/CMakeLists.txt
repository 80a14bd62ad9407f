tablefuzz_library(check SOURCES *.cpp */*.cpp USES subject)
# UBSan's handler is no weak symbol, and --wrap would rule out lld.
target_link_options(tablefuzz_check INTERFACE -Wl,--undefined=tablefuzz_on_type_mismatch
                    -Wl,--defsym=__ubsan_handle_type_mismatch_v1=tablefuzz_on_type_mismatch)
