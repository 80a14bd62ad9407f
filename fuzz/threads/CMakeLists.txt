# Everything but the hooks. It is harmless in a program without ThreadSanitizer.
tablefuzz_library(schedules USES check search)

# The hooks displace functions of the C library, so only a program that runs threads may link them.
tablefuzz_library(threads SOURCES hooks/*.cpp USES schedules)

# A table finds these headers before the standard library's.
target_include_directories(tablefuzz_threads SYSTEM INTERFACE
                           $<BUILD_INTERFACE:${TABLEFUZZ_INCLUDE_ROOT}/tablefuzz/threads/overlay>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tablefuzz/threads/overlay>)

set(wrapped __tsan_atomic_thread_fence __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort
            write eventfd_write mprotect munmap
            __atomic_load __atomic_store __atomic_exchange __atomic_compare_exchange
            __atomic_load_16 __atomic_store_16 __atomic_exchange_16 __atomic_compare_exchange_16)
foreach(bits 8 16 32 64 128)
  foreach(operation load store exchange fetch_add fetch_sub fetch_and fetch_or fetch_xor fetch_nand
                    compare_exchange_strong compare_exchange_weak compare_exchange_val)
    list(APPEND wrapped __tsan_atomic${bits}_${operation})
  endforeach()
endforeach()
list(JOIN wrapped ",--wrap=" wraps)
target_link_options(tablefuzz_threads INTERFACE -Wl,--wrap=${wraps}
                    -Wl,--undefined=tablefuzz_thread_hooks -pthread)
