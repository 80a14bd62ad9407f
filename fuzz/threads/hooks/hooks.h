// What the hooks share. A hook on a thread that the scheduler does not control passes its call on.
#pragma once

#include <dlfcn.h>

#include <utility>

#include "tablefuzz/threads/sanitizer.h"
#include "tablefuzz/threads/scheduler.h"

// The instruction that called this hook.
#define TABLEFUZZ_SITE __builtin_return_address(0)

// A hook that has a C library function's name takes its place for the whole program, libstdc++
// included. This gives the function that it replaced: the sanitizer's, or else the library's.
#define TABLEFUZZ_REAL(name)                                     \
  ([] {                                                          \
    static std::atomic<void*> function = nullptr;                \
    return reinterpret_cast<decltype(&::name)>(                  \
        real_function(function, #name, "__interceptor_" #name)); \
  }())

namespace tablefuzz::threads {

// This uses no static variable with a guard, since the sanitizer calls some hooks while it starts.
inline void* real_function(std::atomic<void*>& known, const char* name, const char* interceptor) {
  void* function = known.load(std::memory_order_relaxed);
  if (function != nullptr) return function;
  // A failed look-up allocates, which the table must not be seen to do.
  Thread* const thread = std::exchange(controlled_thread, nullptr);
  function = dlsym(RTLD_DEFAULT, interceptor);
  if (function == nullptr) function = dlsym(RTLD_NEXT, name);
  controlled_thread = thread;
  known.store(function, std::memory_order_relaxed);
  return function;
}

inline Scheduler* controlling_scheduler() {
  return controlled_thread != nullptr ? &Scheduler::get() : nullptr;
}

// For a call that orders memory in a way that WeakMemory does not follow.
inline void settle_if_controlled() {
  if (Scheduler* const scheduler = controlling_scheduler()) scheduler->settle();
}

// While one lives, the sanitizer's stacks show the line that called the hook.
class CalledFrom {
 public:
  explicit CalledFrom(const void* site) { __tsan_func_entry(site); }
  ~CalledFrom() { __tsan_func_exit(); }
  CalledFrom(const CalledFrom&) = delete;
  CalledFrom& operator=(const CalledFrom&) = delete;
};

inline Time time_of(const timespec* time) {
  constexpr std::time_t latest = 4'000'000'000;
  if (time == nullptr || time->tv_sec > latest) return never;
  return std::chrono::seconds(time->tv_sec) + Time(time->tv_nsec);
}

inline Time after(Scheduler& scheduler, Time duration) {
  return duration == never ? never : scheduler.now() + duration;
}

}  // namespace tablefuzz::threads
