// Code under ThreadSanitizer calls its runtime for each atomic operation. The linker's --wrap sends
// those calls here first, which makes each a step.
#include <algorithm>
#include <cstring>

#include "tablefuzz/threads/hooks/hooks.h"

namespace tablefuzz::threads {
namespace {

// The sanitizer takes no account of fences, and would report races in code that relies on them. So
// each write after a release fence is made a release, and an acquire fence acquires what was read
// before it. That can only hide a race, never invent one.
class Fences {
 public:
  int order_of_write(int order) const {
    if (!released_ || order >= __ATOMIC_RELEASE) return order;
    return order == __ATOMIC_RELAXED ? __ATOMIC_RELEASE : __ATOMIC_ACQ_REL;
  }

  void note_read(const volatile void* address, int order) {
    if ((order == __ATOMIC_RELAXED || order == __ATOMIC_RELEASE) &&
        (count_ == 0 || read_[(count_ - 1) % read_.size()] != address)) {
      read_[count_++ % read_.size()] = address;
    }
  }

  void fence(int order) {
    released_ |= order >= __ATOMIC_RELEASE;
    if (order == __ATOMIC_RELAXED || order == __ATOMIC_RELEASE) return;
    for (std::size_t index = 0; index < std::min(count_, read_.size()); ++index)
      __tsan_acquire(const_cast<void*>(read_[index]));
    count_ = 0;
  }

  // What an earlier run did must not decide what this one finds.
  void reset_if_new_run(std::uint64_t run) {
    if (std::exchange(run_, run) == run) return;
    released_ = false;
    count_ = 0;
  }

 private:
  std::uint64_t run_ = 0;
  bool released_ = false;
  std::size_t count_ = 0;
  std::array<const volatile void*, 1024> read_{};
};

// Makes the step, and gives the fences of the calling thread.
Fences& step_atomically(const void* site, const volatile void* address, bool writes) {
  [[gnu::tls_model("initial-exec")]] static thread_local Fences fences;
  if (Scheduler* const scheduler = controlling_scheduler()) {
    scheduler->step(site, address, writes);
    fences.reset_if_new_run(scheduler->runs());
  }
  return fences;
}

void count_outcome(bool changed) {
  Scheduler* const scheduler = controlling_scheduler();
  if (scheduler != nullptr) changed ? scheduler->count_change() : scheduler->count_failure();
}

template <class T>
T load(T (*real)(const volatile T*, int), const void* site, const volatile T* address, int order) {
  step_atomically(site, address, false).note_read(address, order);
  const CalledFrom frame(site);
  return real(address, order);
}

template <class T>
void store(void (*real)(volatile T*, T, int), const void* site, volatile T* address, T value,
           int order) {
  order = step_atomically(site, address, true).order_of_write(order);
  const CalledFrom frame(site);
  real(address, value, order);
  count_outcome(true);
}

template <class T>
T modify(T (*real)(volatile T*, T, int), const void* site, volatile T* address, T value,
         int order) {
  Fences& fences = step_atomically(site, address, true);
  fences.note_read(address, order);
  const CalledFrom frame(site);
  const T old = real(address, value, fences.order_of_write(order));
  count_outcome(*address != old);
  return old;
}

// The sanitizer's weak exchange never fails without cause, so all three kinds are this one.
template <class T>
bool compare_exchange(int (*real)(volatile T*, T*, T, int, int), const void* site,
                      volatile T* address, T* expected, T value, int order, int failure_order) {
  Fences& fences = step_atomically(site, address, true);
  const CalledFrom frame(site);
  const bool done = real(address, expected, value, fences.order_of_write(order), failure_order);
  fences.note_read(address, done ? order : failure_order);
  count_outcome(done);
  return done;
}

// For a std::atomic of a structure, such as a pointer with a tag, the compiler may call libatomic,
// which the sanitizer cannot see into. These take its place, each call both acquiring and
// releasing.
class WideAccess {
 public:
  WideAccess(const void* site, void* address, bool writes) {
    step_atomically(site, address, writes);
    // Against threads that the scheduler does not control.
    while (busy_.exchange(true, std::memory_order_acquire)) continue;
    __tsan_acquire(address);
    __tsan_release(address);
    __tsan_ignore_thread_begin();
  }
  ~WideAccess() {
    __tsan_ignore_thread_end();
    busy_.store(false, std::memory_order_release);
  }
  WideAccess(const WideAccess&) = delete;
  WideAccess& operator=(const WideAccess&) = delete;

 private:
  static inline std::atomic<bool> busy_ = false;
};

void load_wide(const void* site, std::size_t size, void* address, void* old) {
  const WideAccess access(site, address, false);
  std::memcpy(old, address, size);
}

void store_wide(const void* site, std::size_t size, void* address, const void* value) {
  const WideAccess access(site, address, true);
  std::memcpy(address, value, size);
  count_outcome(true);
}

void exchange_wide(const void* site, std::size_t size, void* address, const void* value,
                   void* old) {
  const WideAccess access(site, address, true);
  count_outcome(std::memcmp(address, value, size) != 0);
  // `old` may be `value`.
  std::memmove(old, value, size);
  char* const bytes = static_cast<char*>(address);
  std::swap_ranges(bytes, bytes + size, static_cast<char*>(old));
}

bool compare_exchange_wide(const void* site, std::size_t size, void* address, void* expected,
                           const void* value) {
  const WideAccess access(site, address, true);
  const bool done = std::memcmp(address, expected, size) == 0;
  std::memcpy(done ? address : expected, done ? value : address, size);
  count_outcome(done);
  return done;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define TABLEFUZZ_MODIFY(T, name)                                           \
  T __real_##name(volatile T*, T, int);                                     \
  T __wrap_##name(volatile T* address, T value, int order) {                \
    return modify<T>(__real_##name, TABLEFUZZ_SITE, address, value, order); \
  }

#define TABLEFUZZ_ATOMICS(T, prefix)                                                               \
  T __real_##prefix##_load(const volatile T*, int);                                                \
  T __wrap_##prefix##_load(const volatile T* address, int order) {                                 \
    return load<T>(__real_##prefix##_load, TABLEFUZZ_SITE, address, order);                        \
  }                                                                                                \
  void __real_##prefix##_store(volatile T*, T, int);                                               \
  void __wrap_##prefix##_store(volatile T* address, T value, int order) {                          \
    store<T>(__real_##prefix##_store, TABLEFUZZ_SITE, address, value, order);                      \
  }                                                                                                \
  TABLEFUZZ_MODIFY(T, prefix##_exchange)                                                           \
  TABLEFUZZ_MODIFY(T, prefix##_fetch_add)                                                          \
  TABLEFUZZ_MODIFY(T, prefix##_fetch_sub)                                                          \
  TABLEFUZZ_MODIFY(T, prefix##_fetch_and)                                                          \
  TABLEFUZZ_MODIFY(T, prefix##_fetch_or)                                                           \
  TABLEFUZZ_MODIFY(T, prefix##_fetch_xor)                                                          \
  TABLEFUZZ_MODIFY(T, prefix##_fetch_nand)                                                         \
  int __real_##prefix##_compare_exchange_strong(volatile T*, T*, T, int, int);                     \
  int __wrap_##prefix##_compare_exchange_strong(volatile T* address, T* expected, T value,         \
                                                int order, int failure_order) {                    \
    return compare_exchange<T>(__real_##prefix##_compare_exchange_strong, TABLEFUZZ_SITE, address, \
                               expected, value, order, failure_order);                             \
  }                                                                                                \
  int __wrap_##prefix##_compare_exchange_weak(volatile T*, T*, T, int, int)                        \
      __attribute__((alias("__wrap_" #prefix "_compare_exchange_strong")));                        \
  T __wrap_##prefix##_compare_exchange_val(volatile T* address, T expected, T value, int order,    \
                                           int failure_order) {                                    \
    compare_exchange<T>(__real_##prefix##_compare_exchange_strong, TABLEFUZZ_SITE, address,        \
                        &expected, value, order, failure_order);                                   \
    return expected;                                                                               \
  }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

TABLEFUZZ_ATOMICS(std::uint8_t, __tsan_atomic8)
TABLEFUZZ_ATOMICS(std::uint16_t, __tsan_atomic16)
TABLEFUZZ_ATOMICS(std::uint32_t, __tsan_atomic32)
TABLEFUZZ_ATOMICS(std::uint64_t, __tsan_atomic64)
TABLEFUZZ_ATOMICS(__uint128_t, __tsan_atomic128)

void __real___tsan_atomic_thread_fence(int order);
void __wrap___tsan_atomic_thread_fence(int order) {
  step_atomically(TABLEFUZZ_SITE, nullptr, false).fence(order);
  __real___tsan_atomic_thread_fence(order);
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
