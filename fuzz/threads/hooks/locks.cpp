// Mutexes, condition variables, semaphores and one-time initialisation. Each is taken by its real
// "try" function, so that the sanitizer sees the ordering, and a thread that fails waits in the
// scheduler.
#include <semaphore.h>
#include <threads.h>

#include <algorithm>
#include <cerrno>

#include "tablefuzz/threads/hooks/held_mutexes.h"
#include "tablefuzz/threads/hooks/hooks.h"

namespace tablefuzz::threads {
namespace {

// Each of these gives 0 or an error number, which is EBUSY if the lock is held.
int try_take(pthread_mutex_t* mutex) {
  const auto real = TABLEFUZZ_REAL(pthread_mutex_trylock);
  return controlled_thread != nullptr ? HeldMutexes::of_this_thread().try_take(real, mutex)
                                      : real(mutex);
}
// A writer waits in the scheduler and not in the lock, so the lock cannot make a reader queue.
int try_read(pthread_rwlock_t* lock) {
  if (controlled_thread != nullptr &&
      lock->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP &&
      Scheduler::get().has_queued_writer(lock))
    return EBUSY;
  return TABLEFUZZ_REAL(pthread_rwlock_tryrdlock)(lock);
}
int try_write(pthread_rwlock_t* lock) { return TABLEFUZZ_REAL(pthread_rwlock_trywrlock)(lock); }
int try_spin(pthread_spinlock_t* lock) { return TABLEFUZZ_REAL(pthread_spin_trylock)(lock); }
int try_count_down(sem_t* semaphore) {
  if (TABLEFUZZ_REAL(sem_trywait)(semaphore) == 0) return 0;
  return errno == EAGAIN ? EBUSY : errno;
}
// Only a function that waits tells an error-checking mutex's owner that it is the owner.
int take_now(pthread_mutex_t* mutex) {
  const auto real = [](pthread_mutex_t* wanted) {
    const timespec long_ago{};
    const int error = TABLEFUZZ_REAL(pthread_mutex_timedlock)(wanted, &long_ago);
    return error == ETIMEDOUT ? EBUSY : error;
  };
  return HeldMutexes::of_this_thread().try_take(real, mutex);
}

int let_go(pthread_mutex_t* mutex) {
  return controlled_thread != nullptr ? HeldMutexes::of_this_thread().unlock(mutex)
                                      : TABLEFUZZ_REAL(pthread_mutex_unlock)(mutex);
}

template <class Lock>
int keep_trying(Wait wait, int (*try_lock)(Lock*), Lock* lock, Time deadline) {
  Scheduler& scheduler = Scheduler::get();
  const void* const address = const_cast<const std::remove_volatile_t<Lock>*>(lock);
  int error = 0;
  while ((error = try_lock(lock)) == EBUSY) {
    if (!scheduler.wait(wait, address, deadline)) return ETIMEDOUT;
  }
  scheduler.acquire(lock);
  scheduler.count_change();
  return error;
}

template <class Lock>
int take(const void* site, Wait wait, int (*try_lock)(Lock*), Lock* lock, Time deadline = never) {
  Scheduler::get().step(site, lock, true);
  return keep_trying(wait, try_lock, lock, deadline);
}

int take_to_write(const void* site, pthread_rwlock_t* lock, Time deadline = never) {
  Scheduler::get().step(site, lock, true);
  controlled_thread->queued_to_write = lock;
  const int error = keep_trying(Wait::shared_mutex, try_write, lock, deadline);
  controlled_thread->queued_to_write = nullptr;
  if (error != 0) Scheduler::get().wake(lock);  // the readers that queued behind it
  return error;
}

template <class Lock>
int try_once(const void* site, int (*try_lock)(Lock*), Lock* lock) {
  Scheduler* const scheduler = controlling_scheduler();
  if (scheduler != nullptr) scheduler->step(site, lock, true);
  const int error = try_lock(lock);
  if (scheduler == nullptr) return error;
  if (error != EBUSY) scheduler->acquire(lock);
  error == 0 ? scheduler->count_change() : scheduler->count_failure();
  return error;
}

// `real` lets a lock go, or signals a condition variable.
template <class Lock>
int release(const void* site, int (*real)(Lock*), Lock* lock, int most_woken = INT32_MAX) {
  if (Scheduler* const scheduler = controlling_scheduler()) {
    scheduler->step(site, lock, true);
    scheduler->release(lock);
    scheduler->wake(const_cast<const std::remove_volatile_t<Lock>*>(lock), most_woken);
  }
  const CalledFrom frame(site);
  return real(lock);
}

int wait_on(const void* site, pthread_cond_t* condition, pthread_mutex_t* mutex, Time deadline) {
  Scheduler& scheduler = Scheduler::get();
  scheduler.step(site, condition, true);
  if (const int error = let_go(mutex)) return error;
  scheduler.release(mutex);
  scheduler.wake(mutex);
  const bool woken = scheduler.wait(Wait::condition, condition, deadline);
  scheduler.acquire(condition);
  take(site, Wait::mutex, try_take, mutex);
  return woken ? 0 : ETIMEDOUT;
}

// A semaphore reports through errno.
int through_errno(int error) {
  if (error != 0) errno = error == EBUSY ? EAGAIN : error;
  return error == 0 ? 0 : -1;
}

// The flags and guards whose initialisation some thread is in the middle of.
std::array<const void*, 64> initialising;

void begin_initialising(const void* site, const void* flag) {
  Scheduler* const scheduler = controlling_scheduler();
  if (scheduler == nullptr) return;
  scheduler->step(site, flag, true);
  while (std::count(initialising.begin(), initialising.end(), flag) != 0)
    scheduler->wait(Wait::once, flag);
  scheduler->acquire(flag);
  auto* const free = std::find(initialising.begin(), initialising.end(), nullptr);
  if (free != initialising.end()) *free = flag;
}

void end_initialising(const void* flag) {
  Scheduler* const scheduler = controlling_scheduler();
  if (scheduler == nullptr) return;
  std::replace(initialising.begin(), initialising.end(), flag, static_cast<const void*>(nullptr));
  scheduler->release(flag);
  scheduler->wake(flag);
}

int c_status(int error) {
  if (error == 0) return thrd_success;
  if (error == ETIMEDOUT) return thrd_timedout;
  return error == EBUSY ? thrd_busy : thrd_error;
}
pthread_mutex_t* posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }
pthread_cond_t* posix(cnd_t* condition) { return reinterpret_cast<pthread_cond_t*>(condition); }

}  // namespace
}  // namespace tablefuzz::threads

using namespace tablefuzz::threads;

// The body of a hook that waits: `controlled` on a thread of the scheduler's, else the real call.
#define TABLEFUZZ_WAITS(controlled, name, ...) \
  { return controlled_thread != nullptr ? (controlled) : TABLEFUZZ_REAL(name)(__VA_ARGS__); }

// clang-format off
extern "C" {

int pthread_mutex_lock(pthread_mutex_t* mutex)
  TABLEFUZZ_WAITS(take(TABLEFUZZ_SITE, Wait::mutex, take_now, mutex), pthread_mutex_lock, mutex)
int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* until)
  TABLEFUZZ_WAITS(take(TABLEFUZZ_SITE, Wait::mutex, take_now, mutex, time_of(until)),
                  pthread_mutex_timedlock, mutex, until)
int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock, const timespec* until)
  TABLEFUZZ_WAITS(take(TABLEFUZZ_SITE, Wait::mutex, take_now, mutex, time_of(until)),
                  pthread_mutex_clocklock, mutex, clock, until)

int pthread_rwlock_rdlock(pthread_rwlock_t* lock)
  TABLEFUZZ_WAITS(take(TABLEFUZZ_SITE, Wait::shared_mutex, try_read, lock),
                  pthread_rwlock_rdlock, lock)
int pthread_rwlock_timedrdlock(pthread_rwlock_t* lock, const timespec* until)
  TABLEFUZZ_WAITS(take(TABLEFUZZ_SITE, Wait::shared_mutex, try_read, lock, time_of(until)),
                  pthread_rwlock_timedrdlock, lock, until)
int pthread_rwlock_clockrdlock(pthread_rwlock_t* lock, clockid_t clock, const timespec* until)
  TABLEFUZZ_WAITS(take(TABLEFUZZ_SITE, Wait::shared_mutex, try_read, lock, time_of(until)),
                  pthread_rwlock_clockrdlock, lock, clock, until)
int pthread_rwlock_wrlock(pthread_rwlock_t* lock)
  TABLEFUZZ_WAITS(take_to_write(TABLEFUZZ_SITE, lock),
                  pthread_rwlock_wrlock, lock)
int pthread_rwlock_timedwrlock(pthread_rwlock_t* lock, const timespec* until)
  TABLEFUZZ_WAITS(take_to_write(TABLEFUZZ_SITE, lock, time_of(until)),
                  pthread_rwlock_timedwrlock, lock, until)
int pthread_rwlock_clockwrlock(pthread_rwlock_t* lock, clockid_t clock, const timespec* until)
  TABLEFUZZ_WAITS(take_to_write(TABLEFUZZ_SITE, lock, time_of(until)),
                  pthread_rwlock_clockwrlock, lock, clock, until)

int pthread_spin_lock(pthread_spinlock_t* lock)
  TABLEFUZZ_WAITS(take(TABLEFUZZ_SITE, Wait::mutex, try_spin, lock), pthread_spin_lock, lock)

int pthread_cond_wait(pthread_cond_t* condition, pthread_mutex_t* mutex)
  TABLEFUZZ_WAITS(wait_on(TABLEFUZZ_SITE, condition, mutex, never),
                  pthread_cond_wait, condition, mutex)
int pthread_cond_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* until)
  TABLEFUZZ_WAITS(wait_on(TABLEFUZZ_SITE, condition, mutex, time_of(until)),
                  pthread_cond_timedwait, condition, mutex, until)
int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                           const timespec* until)
  TABLEFUZZ_WAITS(wait_on(TABLEFUZZ_SITE, condition, mutex, time_of(until)),
                  pthread_cond_clockwait, condition, mutex, clock, until)

int sem_wait(sem_t* semaphore)
  TABLEFUZZ_WAITS(through_errno(take(TABLEFUZZ_SITE, Wait::semaphore, try_count_down, semaphore)),
                  sem_wait, semaphore)
int sem_timedwait(sem_t* semaphore, const timespec* until)
  TABLEFUZZ_WAITS(through_errno(take(TABLEFUZZ_SITE, Wait::semaphore, try_count_down, semaphore,
                                     time_of(until))),
                  sem_timedwait, semaphore, until)
int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* until)
  TABLEFUZZ_WAITS(through_errno(take(TABLEFUZZ_SITE, Wait::semaphore, try_count_down, semaphore,
                                     time_of(until))),
                  sem_clockwait, semaphore, clock, until)

int pthread_mutex_trylock(pthread_mutex_t* mutex) {
  return try_once(TABLEFUZZ_SITE, try_take, mutex);
}
// clang-format on
int pthread_rwlock_tryrdlock(pthread_rwlock_t* lock) {
  return try_once(TABLEFUZZ_SITE, try_read, lock);
}
int pthread_rwlock_trywrlock(pthread_rwlock_t* lock) {
  return try_once(TABLEFUZZ_SITE, try_write, lock);
}
int pthread_spin_trylock(pthread_spinlock_t* lock) {
  return try_once(TABLEFUZZ_SITE, try_spin, lock);
}
int sem_trywait(sem_t* semaphore) {
  return through_errno(try_once(TABLEFUZZ_SITE, try_count_down, semaphore));
}

int pthread_mutex_unlock(pthread_mutex_t* mutex) { return release(TABLEFUZZ_SITE, let_go, mutex); }
int pthread_rwlock_unlock(pthread_rwlock_t* lock) {
  return release(TABLEFUZZ_SITE, TABLEFUZZ_REAL(pthread_rwlock_unlock), lock);
}
int pthread_spin_unlock(pthread_spinlock_t* lock) {
  return release(TABLEFUZZ_SITE, TABLEFUZZ_REAL(pthread_spin_unlock), lock);
}
int sem_post(sem_t* semaphore) {
  return release(TABLEFUZZ_SITE, TABLEFUZZ_REAL(sem_post), semaphore);
}
int pthread_cond_signal(pthread_cond_t* condition) {
  return release(TABLEFUZZ_SITE, TABLEFUZZ_REAL(pthread_cond_signal), condition, 1);
}
int pthread_cond_broadcast(pthread_cond_t* condition) {
  return release(TABLEFUZZ_SITE, TABLEFUZZ_REAL(pthread_cond_broadcast), condition);
}

int pthread_once(pthread_once_t* flag, void (*initialise)()) {
  begin_initialising(TABLEFUZZ_SITE, flag);
  // The initialisation may throw.
  const std::unique_ptr<const void, void (*)(const void*)> ending(flag, end_initialising);
  return TABLEFUZZ_REAL(pthread_once)(flag, initialise);
}

// The guard of a function's static variable. The sanitizer's own functions cannot be displaced, so
// the linker wraps them.
int __real___cxa_guard_acquire(void* guard);
void __real___cxa_guard_release(void* guard);
void __real___cxa_guard_abort(void* guard);
int __wrap___cxa_guard_acquire(void* guard) {
  begin_initialising(TABLEFUZZ_SITE, guard);
  const int must_initialise = __real___cxa_guard_acquire(guard);
  if (must_initialise == 0) end_initialising(guard);
  return must_initialise;
}
void __wrap___cxa_guard_release(void* guard) {
  __real___cxa_guard_release(guard);
  // Other threads load the guard themselves, and no hook has seen this store to it.
  settle_if_controlled();
  end_initialising(guard);
}
void __wrap___cxa_guard_abort(void* guard) {
  __real___cxa_guard_abort(guard);
  end_initialising(guard);
}

// The C library builds these on the POSIX functions, through private names that neither these hooks
// nor the sanitizer would see.
int mtx_lock(mtx_t* mutex) { return c_status(pthread_mutex_lock(posix(mutex))); }
int mtx_trylock(mtx_t* mutex) { return c_status(pthread_mutex_trylock(posix(mutex))); }
int mtx_timedlock(mtx_t* mutex, const timespec* until) {
  return c_status(pthread_mutex_timedlock(posix(mutex), until));
}
int mtx_unlock(mtx_t* mutex) { return c_status(pthread_mutex_unlock(posix(mutex))); }
int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return c_status(pthread_cond_wait(posix(condition), posix(mutex)));
}
int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* until) {
  return c_status(pthread_cond_timedwait(posix(condition), posix(mutex), until));
}
int cnd_signal(cnd_t* condition) { return c_status(pthread_cond_signal(posix(condition))); }
int cnd_broadcast(cnd_t* condition) { return c_status(pthread_cond_broadcast(posix(condition))); }
void call_once(once_flag* flag, void (*initialise)()) {
  pthread_once(reinterpret_cast<pthread_once_t*>(flag), initialise);
}

}  // extern "C"
