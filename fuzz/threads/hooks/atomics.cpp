// Code under ThreadSanitizer calls its runtime for each atomic operation. The linker's --wrap sends
// those calls here first, and these pass them to the memory model.
#include "tablefuzz/threads/hooks/memory_model.h"

namespace tablefuzz::threads {

// The sanitizer's own exchange ends with a full fence, which takes a third of the time of a table
// with spin locks.
template <class T, int (*compare_and_exchange)(volatile T*, T*, T, int, int)>
T exchange_by(volatile T* address, T value, int order) {
  T old = *address;
  while (!compare_and_exchange(address, &old, value, order, __ATOMIC_RELAXED)) continue;
  return old;
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define TABLEFUZZ_MODIFY(T, name)                                           \
  T __real_##name(volatile T*, T, int);                                     \
  T __wrap_##name(volatile T* address, T value, int order) {                \
    return modify<T>(__real_##name, TABLEFUZZ_SITE, address, value, order); \
  }

#define TABLEFUZZ_ATOMICS(T, prefix)                                                              \
  T __real_##prefix##_load(const volatile T*, int);                                               \
  T __wrap_##prefix##_load(const volatile T* address, int order) {                                \
    return load<T>(__real_##prefix##_load, TABLEFUZZ_SITE, address, order);                       \
  }                                                                                               \
  int __real_##prefix##_compare_exchange_strong(volatile T*, T*, T, int, int);                    \
  T __wrap_##prefix##_exchange(volatile T* address, T value, int order) {                         \
    return modify<T>(exchange_by<T, __real_##prefix##_compare_exchange_strong>, TABLEFUZZ_SITE,   \
                     address, value, order);                                                      \
  }                                                                                               \
  TABLEFUZZ_MODIFY(T, prefix##_fetch_add)                                                         \
  TABLEFUZZ_MODIFY(T, prefix##_fetch_sub)                                                         \
  TABLEFUZZ_MODIFY(T, prefix##_fetch_and)                                                         \
  TABLEFUZZ_MODIFY(T, prefix##_fetch_or)                                                          \
  TABLEFUZZ_MODIFY(T, prefix##_fetch_xor)                                                         \
  TABLEFUZZ_MODIFY(T, prefix##_fetch_nand)                                                        \
  void __real_##prefix##_store(volatile T*, T, int);                                              \
  void __wrap_##prefix##_store(volatile T* address, T value, int order) {                         \
    store<T>(__real_##prefix##_store, exchange_by<T, __real_##prefix##_compare_exchange_strong>,  \
             TABLEFUZZ_SITE, address, value, order);                                              \
  }                                                                                               \
  int __wrap_##prefix##_compare_exchange_strong(volatile T* address, T* expected, T value,        \
                                                int order, int failure_order) {                   \
    return compare_exchange<T>(__real_##prefix##_compare_exchange_strong, __real_##prefix##_load, \
                               TABLEFUZZ_SITE, address, expected, value, order, failure_order);   \
  }                                                                                               \
  int __wrap_##prefix##_compare_exchange_weak(volatile T* address, T* expected, T value,          \
                                              int order, int failure_order) {                     \
    tablefuzz_begin_weak_exchange();                                                              \
    return tablefuzz_end_exchange(                                                                \
        compare_exchange<T>(__real_##prefix##_compare_exchange_strong, __real_##prefix##_load,    \
                            TABLEFUZZ_SITE, address, expected, value, order, failure_order));     \
  }                                                                                               \
  T __wrap_##prefix##_compare_exchange_val(volatile T* address, T expected, T value, int order,   \
                                           int failure_order) {                                   \
    compare_exchange<T>(__real_##prefix##_compare_exchange_strong, __real_##prefix##_load,        \
                        TABLEFUZZ_SITE, address, &expected, value, order, failure_order);         \
    return expected;                                                                              \
  }

// A volatile access that is wider than a word, or not aligned, is no atomic and stays a plain one.
#define TABLEFUZZ_VOLATILE(T, prefix, size)                                         \
  void __tsan_volatile_read##size(const volatile T* address) {                      \
    before_volatile_read<T>(__real_##prefix##_load, TABLEFUZZ_SITE, address);       \
  }                                                                                 \
  void __tsan_volatile_write##size(volatile T* address) {                           \
    before_volatile_write<T>(__real_##prefix##_fetch_add, TABLEFUZZ_SITE, address); \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

void tablefuzz_begin_weak_exchange() { this_exchange = Exchange::weak; }
bool tablefuzz_end_exchange(bool done) {
  return std::exchange(this_exchange, Exchange::strong) != Exchange::failed_spuriously && done;
}

TABLEFUZZ_ATOMICS(std::uint8_t, __tsan_atomic8)
TABLEFUZZ_ATOMICS(std::uint16_t, __tsan_atomic16)
TABLEFUZZ_ATOMICS(std::uint32_t, __tsan_atomic32)
TABLEFUZZ_ATOMICS(std::uint64_t, __tsan_atomic64)
TABLEFUZZ_ATOMICS(__uint128_t, __tsan_atomic128)

TABLEFUZZ_VOLATILE(std::uint8_t, __tsan_atomic8, 1)
TABLEFUZZ_VOLATILE(std::uint16_t, __tsan_atomic16, 2)
TABLEFUZZ_VOLATILE(std::uint32_t, __tsan_atomic32, 4)
TABLEFUZZ_VOLATILE(std::uint64_t, __tsan_atomic64, 8)

void __real___tsan_atomic_thread_fence(int order);
void __wrap___tsan_atomic_thread_fence(int order) {
  fence(__real___tsan_atomic_thread_fence, TABLEFUZZ_SITE, order);
}

void __wrap___atomic_load(std::size_t size, void* address, void* old) {
  load_wide(TABLEFUZZ_SITE, size, address, old);
}
void __wrap___atomic_store(std::size_t size, void* address, const void* value) {
  store_wide(TABLEFUZZ_SITE, size, address, value);
}
void __wrap___atomic_exchange(std::size_t size, void* address, const void* value, void* old) {
  exchange_wide(TABLEFUZZ_SITE, size, address, value, old);
}
bool __wrap___atomic_compare_exchange(std::size_t size, void* address, void* expected,
                                      const void* value) {
  return compare_exchange_wide(TABLEFUZZ_SITE, size, address, expected, value);
}

// Newer compilers call these for 16 bytes.
__uint128_t __wrap___atomic_load_16(void* address) {
  __uint128_t old = 0;
  load_wide(TABLEFUZZ_SITE, sizeof old, address, &old);
  return old;
}
void __wrap___atomic_store_16(void* address, __uint128_t value) {
  store_wide(TABLEFUZZ_SITE, sizeof value, address, &value);
}
__uint128_t __wrap___atomic_exchange_16(void* address, __uint128_t value) {
  exchange_wide(TABLEFUZZ_SITE, sizeof value, address, &value, &value);
  return value;
}
bool __wrap___atomic_compare_exchange_16(void* address, void* expected, __uint128_t value) {
  return compare_exchange_wide(TABLEFUZZ_SITE, sizeof value, address, expected, &value);
}

}  // extern "C"

}  // namespace tablefuzz::threads
