// Takes and lets go of POSIX mutexes for a controlled thread.
//
// A table may lock every one of its 65,536 stripes for a walk, and the sanitizer's record of a
// mutex costs far more than the mutex. So only the first few that a thread holds at once go through
// the sanitizer, which can then report their misuse. The rest go straight to the C library, and the
// sanitizer is told just the ordering, and that only if another thread could care.
#pragma once

#include <gnu/lib-names.h>

#include <algorithm>

#include "tablefuzz/threads/hooks/hooks.h"

namespace tablefuzz::threads {

class HeldMutexes {
 public:
  using Call = int (*)(pthread_mutex_t*);

  static HeldMutexes& of_this_thread() {
    [[gnu::tls_model("initial-exec")]] static thread_local HeldMutexes held;
    // A run that failed may have left its table locked.
    const std::uint64_t run = Scheduler::get().runs();
    if (std::exchange(held.run_, run) != run && held.unwatched_ == 0) held.watched_count_ = 0;
    return held;
  }

  // `watched` tries to take the mutex through the sanitizer.
  int try_take(Call watched, pthread_mutex_t* mutex) {
    if (watched_count_ < watched_.size()) {
      const int error = watched(mutex);
      if (error == 0) watched_[watched_count_++] = mutex;
      return error;
    }
    const int error = of_the_library(try_lock_, "pthread_mutex_trylock")(mutex);
    if (error != 0) return error;
    ++unwatched_;
    if (!Scheduler::get().is_alone()) __tsan_acquire(mutex);
    return 0;
  }

  int unlock(pthread_mutex_t* mutex) {
    auto* const end = watched_.begin() + watched_count_;
    auto* const found = std::find(watched_.begin(), end, mutex);
    if (found != end) *found = watched_[--watched_count_];
    if (found != end || unwatched_ == 0) return TABLEFUZZ_REAL(pthread_mutex_unlock)(mutex);
    --unwatched_;
    if (!Scheduler::get().is_alone()) __tsan_release(mutex);
    return of_the_library(unlock_, "pthread_mutex_unlock")(mutex);
  }

 private:
  static Call of_the_library(Call& known, const char* name) {
    if (known != nullptr) return known;
    const Unobserved unobserved;
    return known = reinterpret_cast<Call>(dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), name));
  }

  static inline Call try_lock_ = nullptr;
  static inline Call unlock_ = nullptr;

  std::array<const pthread_mutex_t*, 16> watched_{};
  std::size_t watched_count_ = 0;
  std::size_t unwatched_ = 0;
  std::uint64_t run_ = 0;
};

}  // namespace tablefuzz::threads
