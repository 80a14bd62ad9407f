// What each atomic operation of a table does. atomics.cpp passes every one of them to a function
// here, and nothing else reads or writes an atomic variable for the table.
//
// This model is sequentially consistent: a load sees the latest store, whatever its memory order.
// The orders matter only to ThreadSanitizer's search for data races. `real` is the sanitizer's own
// version of the operation, and `site` is the table's instruction.
#pragma once

#include <algorithm>
#include <cstring>

#include "tablefuzz/threads/hooks/hooks.h"

namespace tablefuzz::threads {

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

// Lets the scheduler switch threads before this operation. Gives the fences of the calling thread.
inline Fences& step_atomically(const void* site, const volatile void* address, bool writes) {
  [[gnu::tls_model("initial-exec")]] static thread_local Fences fences;
  if (Scheduler* const scheduler = controlling_scheduler()) {
    scheduler->step(site, address, writes);
    fences.reset_if_new_run(scheduler->runs());
  }
  return fences;
}

inline void count_outcome(bool changed) {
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

// The sanitizer's weak exchange never fails without cause, so this serves the strong, the weak and
// the value-returning kind.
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

inline void fence(void (*real)(int), const void* site, int order) {
  step_atomically(site, nullptr, false).fence(order);
  real(order);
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

inline void load_wide(const void* site, std::size_t size, void* address, void* old) {
  const WideAccess access(site, address, false);
  std::memcpy(old, address, size);
}

inline void store_wide(const void* site, std::size_t size, void* address, const void* value) {
  const WideAccess access(site, address, true);
  std::memcpy(address, value, size);
  count_outcome(true);
}

inline void exchange_wide(const void* site, std::size_t size, void* address, const void* value,
                          void* old) {
  const WideAccess access(site, address, true);
  count_outcome(std::memcmp(address, value, size) != 0);
  // `old` may be `value`.
  std::memmove(old, value, size);
  char* const bytes = static_cast<char*>(address);
  std::swap_ranges(bytes, bytes + size, static_cast<char*>(old));
}

inline bool compare_exchange_wide(const void* site, std::size_t size, void* address, void* expected,
                                  const void* value) {
  const WideAccess access(site, address, true);
  const bool done = std::memcmp(address, expected, size) == 0;
  std::memcpy(done ? address : expected, done ? value : address, size);
  count_outcome(done);
  return done;
}

}  // namespace tablefuzz::threads
