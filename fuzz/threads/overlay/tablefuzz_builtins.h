/* The compiler reads this before each source of a table that is tested with threads, in C or C++.
 * It shows the scheduler the atomic operations that ThreadSanitizer's instrumentation hides. */
#ifndef __ASSEMBLER__
#pragma once
#pragma GCC system_header

/* NOLINTBEGIN */
#ifdef __cplusplus
#define TABLEFUZZ_BOOL bool
extern "C" {
#else
#define TABLEFUZZ_BOOL _Bool
#endif

/* hooks/atomics.cpp replaces most of these functions. They all serve a program without the
 * scheduler, such as a reproducer. */
#define TABLEFUZZ_FALLBACK __attribute__((weak, nothrow))

TABLEFUZZ_FALLBACK void tablefuzz_begin_weak_exchange(void) {}
TABLEFUZZ_FALLBACK TABLEFUZZ_BOOL tablefuzz_end_exchange(TABLEFUZZ_BOOL done) { return done; }

/* The sanitizer's runtime lacks the functions that its instrumentation calls for `volatile`. */
#define TABLEFUZZ_AS_PLAIN(kind, access) \
  void __tsan_##kind##access(void*);     \
  TABLEFUZZ_FALLBACK void __tsan_##kind##volatile_##access(void* at) { __tsan_##kind##access(at); }
#define TABLEFUZZ_AS_PLAIN_OF(kind, size) \
  TABLEFUZZ_AS_PLAIN(kind, read##size) TABLEFUZZ_AS_PLAIN(kind, write##size)
/* clang-format off */
TABLEFUZZ_AS_PLAIN_OF(, 1) TABLEFUZZ_AS_PLAIN_OF(, 2) TABLEFUZZ_AS_PLAIN_OF(, 4)
TABLEFUZZ_AS_PLAIN_OF(, 8) TABLEFUZZ_AS_PLAIN_OF(, 16)
#ifdef __clang__
TABLEFUZZ_AS_PLAIN_OF(unaligned_, 2) TABLEFUZZ_AS_PLAIN_OF(unaligned_, 4)
TABLEFUZZ_AS_PLAIN_OF(unaligned_, 8) TABLEFUZZ_AS_PLAIN_OF(unaligned_, 16)
#endif
/* clang-format on */

#ifdef __cplusplus
}
#endif

#ifdef __clang__

/* An argument with a comma in it, as in `cast<A, B>(x)`, makes a macro see too many arguments. Each
 * of these gives `macro` for just that many arguments, and otherwise one that leaves the call
 * alone. */
#define TABLEFUZZ_FIRST(first, ...) first
#define TABLEFUZZ_UNCHANGED(builtin, ...) builtin(__VA_ARGS__)
#define TABLEFUZZ_IF_3(macro, a, b, c, ...) \
  TABLEFUZZ_FIRST(__VA_OPT__(TABLEFUZZ_UNCHANGED, ) macro, )
#define TABLEFUZZ_IF_5(macro, a, b, ...) TABLEFUZZ_IF_3(macro, __VA_ARGS__)
#define TABLEFUZZ_IF_6(macro, a, ...) TABLEFUZZ_IF_5(macro, __VA_ARGS__)
#define TABLEFUZZ_CALL(if_count, macro, builtin, ...) \
  if_count(macro, __VA_ARGS__, )(builtin, __VA_ARGS__)

/* Clang calls one function for a weak exchange and a strong one, and takes it to have succeeded if
 * it returns the expected value. So a weak one is announced, in the argument that is evaluated
 * last, and its result passes through a function that can turn it to false. */
#define TABLEFUZZ_GNU_EXCHANGE(builtin, at, expected, value, weak, order, failure) \
  tablefuzz_end_exchange(builtin(                                                  \
      at, expected, value, (weak) ? (tablefuzz_begin_weak_exchange(), 1) : 0, order, failure))
#define TABLEFUZZ_C11_EXCHANGE(builtin, at, expected, value, order, failure) \
  tablefuzz_end_exchange(                                                    \
      builtin(at, expected, value, order, (tablefuzz_begin_weak_exchange(), failure)))
#define __atomic_compare_exchange(...) \
  TABLEFUZZ_CALL(TABLEFUZZ_IF_6, TABLEFUZZ_GNU_EXCHANGE, __atomic_compare_exchange, __VA_ARGS__)
#define __atomic_compare_exchange_n(...) \
  TABLEFUZZ_CALL(TABLEFUZZ_IF_6, TABLEFUZZ_GNU_EXCHANGE, __atomic_compare_exchange_n, __VA_ARGS__)
#define __c11_atomic_compare_exchange_weak(...)                                              \
  TABLEFUZZ_CALL(TABLEFUZZ_IF_5, TABLEFUZZ_C11_EXCHANGE, __c11_atomic_compare_exchange_weak, \
                 __VA_ARGS__)

/* Clang does not instrument an atomic maximum or minimum, so each becomes a loop of exchanges.
 * `result` is `old` or `next`. */
#define TABLEFUZZ_LOOP(load, exchange, beats, result, at, value, order)                         \
  __extension__({                                                                               \
    __auto_type tablefuzz_at = (at);                                                            \
    __typeof__(load(tablefuzz_at, 0)) tablefuzz_value = (value), tablefuzz_old, tablefuzz_next; \
    const int tablefuzz_order = (order);                                                        \
    tablefuzz_old = load(tablefuzz_at, __ATOMIC_RELAXED);                                       \
    do {                                                                                        \
      tablefuzz_next = tablefuzz_value beats tablefuzz_old ? tablefuzz_value : tablefuzz_old;   \
    } while (!exchange(tablefuzz_at, &tablefuzz_old, tablefuzz_next, tablefuzz_order,           \
                       __ATOMIC_RELAXED));                                                      \
    tablefuzz_##result;                                                                         \
  })
#define TABLEFUZZ_STRONG(at, expected, value, order, failure) \
  (__atomic_compare_exchange_n)(at, expected, value, 0, order, failure)
#define TABLEFUZZ_GNU_LOOP(...) TABLEFUZZ_LOOP(__atomic_load_n, TABLEFUZZ_STRONG, __VA_ARGS__)
#define TABLEFUZZ_C11_LOOP(...) \
  TABLEFUZZ_LOOP(__c11_atomic_load, __c11_atomic_compare_exchange_strong, __VA_ARGS__)
#define TABLEFUZZ_FETCH_MAX(builtin, ...) TABLEFUZZ_GNU_LOOP(>, old, __VA_ARGS__)
#define TABLEFUZZ_FETCH_MIN(builtin, ...) TABLEFUZZ_GNU_LOOP(<, old, __VA_ARGS__)
#define TABLEFUZZ_MAX_FETCH(builtin, ...) TABLEFUZZ_GNU_LOOP(>, next, __VA_ARGS__)
#define TABLEFUZZ_MIN_FETCH(builtin, ...) TABLEFUZZ_GNU_LOOP(<, next, __VA_ARGS__)
#define TABLEFUZZ_C11_MAX(builtin, ...) TABLEFUZZ_C11_LOOP(>, old, __VA_ARGS__)
#define TABLEFUZZ_C11_MIN(builtin, ...) TABLEFUZZ_C11_LOOP(<, old, __VA_ARGS__)
#define __atomic_fetch_max(...) \
  TABLEFUZZ_CALL(TABLEFUZZ_IF_3, TABLEFUZZ_FETCH_MAX, __atomic_fetch_max, __VA_ARGS__)
#define __atomic_fetch_min(...) \
  TABLEFUZZ_CALL(TABLEFUZZ_IF_3, TABLEFUZZ_FETCH_MIN, __atomic_fetch_min, __VA_ARGS__)
#define __atomic_max_fetch(...) \
  TABLEFUZZ_CALL(TABLEFUZZ_IF_3, TABLEFUZZ_MAX_FETCH, __atomic_max_fetch, __VA_ARGS__)
#define __atomic_min_fetch(...) \
  TABLEFUZZ_CALL(TABLEFUZZ_IF_3, TABLEFUZZ_MIN_FETCH, __atomic_min_fetch, __VA_ARGS__)
#define __c11_atomic_fetch_max(...) \
  TABLEFUZZ_CALL(TABLEFUZZ_IF_3, TABLEFUZZ_C11_MAX, __c11_atomic_fetch_max, __VA_ARGS__)
#define __c11_atomic_fetch_min(...) \
  TABLEFUZZ_CALL(TABLEFUZZ_IF_3, TABLEFUZZ_C11_MIN, __c11_atomic_fetch_min, __VA_ARGS__)

#endif /* __clang__ */
/* NOLINTEND */
#endif /* __ASSEMBLER__ */
