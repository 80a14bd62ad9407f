// Futexes, sleeps, clocks, and the threads that a table starts.
#include <linux/futex.h>
#include <poll.h>
#include <sched.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <threads.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstdarg>
#include <ctime>
#include <new>

#include "tablefuzz/threads/endings.h"
#include "tablefuzz/threads/hooks/hooks.h"

namespace tablefuzz::threads {
namespace {

using SyscallArguments = std::array<long, 6>;

long futex(Scheduler& scheduler, const void* site, const SyscallArguments& arguments) {
  const auto* const word = reinterpret_cast<const std::uint32_t*>(arguments[0]);
  const int command = static_cast<int>(arguments[1]) & FUTEX_CMD_MASK;
  const auto number = static_cast<std::uint32_t>(arguments[2]);
  const bool wakes = command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET;
  if (!wakes && command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET)
    scheduler.exit_for_uncontrolled_wait(*controlled_thread,
                                         "does more to a futex than wait or wake");
  scheduler.step(site, word, wakes);
  // The kernel has a full barrier here, and then reads the word or wakes those that wait on it.
  if (WeakMemory* const memory = scheduler.weak_memory()) {
    const int thread = controlled_thread->number;
    memory->fence(thread, __ATOMIC_SEQ_CST);
    if (wakes) {
      memory->release(thread, word);
    } else {
      memory->load({thread, static_cast<std::uintptr_t>(arguments[0]), sizeof *word,
                    __ATOMIC_RELAXED, *word});
    }
  }
  // To wake those whose bits do not match is legal, as any spurious wake-up is.
  if (command == FUTEX_WAKE_BITSET) return scheduler.wake(word);
  if (wakes)
    return scheduler.wake(word, static_cast<int>(std::min<std::uint32_t>(number, INT32_MAX)));
  const Time limit = time_of(reinterpret_cast<const timespec*>(arguments[3]));
  if (*word != number) {
    errno = EAGAIN;
  } else if (scheduler.wait(Wait::futex, word,
                            command == FUTEX_WAIT ? after(scheduler, limit) : limit)) {
    scheduler.acquire(word);
    return 0;
  } else {
    errno = ETIMEDOUT;
  }
  return -1;
}

int sleep_until(const void* site, Time deadline) {
  Scheduler::get().step(site, nullptr, false);
  Scheduler::get().wait(Wait::sleep, nullptr, deadline);
  return 0;
}

int sleep_for(const void* site, Time duration) {
  return sleep_until(site, after(Scheduler::get(), duration));
}

// Counts a thread that is started outside any run, for as long as it lives.
struct ForeignThread {
  void* (*routine)(void*);
  void* argument;

  static void* run(void* address) {
    const std::unique_ptr<ForeignThread> thread(static_cast<ForeignThread*>(address));
    return thread->routine(thread->argument);
  }
  ForeignThread(void* (*given)(void*), void* with) : routine(given), argument(with) {
    ++Scheduler::foreign_threads;
  }
  ~ForeignThread() { --Scheduler::foreign_threads; }
};

}  // namespace
}  // namespace tablefuzz::threads

using namespace tablefuzz::threads;

extern "C" {

long syscall(long number, ...) {
  SyscallArguments arguments{};
  va_list list;
  va_start(list, number);
  for (long& argument : arguments) argument = va_arg(list, long);
  va_end(list);
  if (Scheduler* const scheduler = controlling_scheduler()) {
    if (number == SYS_futex) return futex(*scheduler, TABLEFUZZ_SITE, arguments);
    if (number == SYS_sched_yield) return sched_yield();
    // It may be membarrier, which orders every thread.
    if (number != SYS_gettid) scheduler->settle();
  }
  const auto [a, b, c, d, e, f] = arguments;
  return TABLEFUZZ_REAL(syscall)(number, a, b, c, d, e, f);
}

// Calls that order memory through the kernel: a write to a pipe or an eventfd hands over to its
// reader, mprotect serves some libraries as a barrier in every thread, and unmapped pages may come
// back with other atomics in them. The linker wraps these, since the harness has its own munmap.
// NOLINTBEGIN(bugprone-macro-parentheses): `Result` is a type, and the others have their own.
#define TABLEFUZZ_SETTLES(Result, name, parameters, arguments) \
  Result __real_##name parameters;                             \
  Result __wrap_##name parameters {                            \
    settle_if_controlled();                                    \
    return __real_##name arguments;                            \
  }
// NOLINTEND(bugprone-macro-parentheses)
TABLEFUZZ_SETTLES(ssize_t, write, (int file, const void* data, size_t bytes), (file, data, bytes))
TABLEFUZZ_SETTLES(int, eventfd_write, (int file, std::uint64_t count), (file, count))
TABLEFUZZ_SETTLES(int, mprotect, (void* pages, size_t bytes, int access), (pages, bytes, access))
TABLEFUZZ_SETTLES(int, munmap, (void* pages, size_t bytes), (pages, bytes))

int sched_yield() {
  if (controlled_thread == nullptr) return TABLEFUZZ_REAL(sched_yield)();
  Scheduler::get().yield();
  return 0;
}
void thrd_yield() { sched_yield(); }

int nanosleep(const timespec* duration, timespec* left) {
  if (controlled_thread == nullptr) return TABLEFUZZ_REAL(nanosleep)(duration, left);
  return sleep_for(TABLEFUZZ_SITE, time_of(duration));
}
int thrd_sleep(const timespec* duration, timespec* left) { return nanosleep(duration, left); }
int clock_nanosleep(clockid_t clock, int flags, const timespec* time, timespec* left) {
  if (controlled_thread == nullptr)
    return TABLEFUZZ_REAL(clock_nanosleep)(clock, flags, time, left);
  return ((flags & TIMER_ABSTIME) != 0 ? sleep_until : sleep_for)(TABLEFUZZ_SITE, time_of(time));
}
int usleep(useconds_t microseconds) {
  if (controlled_thread == nullptr) return TABLEFUZZ_REAL(usleep)(microseconds);
  return sleep_for(TABLEFUZZ_SITE, std::chrono::microseconds(microseconds));
}
unsigned sleep(unsigned seconds) {
  if (controlled_thread == nullptr) return TABLEFUZZ_REAL(sleep)(seconds);
  return sleep_for(TABLEFUZZ_SITE, std::chrono::seconds(seconds));
}
// With no descriptor to wait for, these are sleeps.
int poll(pollfd* descriptors, nfds_t count, int milliseconds) {
  if (controlled_thread == nullptr || count != 0)
    return TABLEFUZZ_REAL(poll)(descriptors, count, milliseconds);
  return sleep_for(TABLEFUZZ_SITE,
                   milliseconds < 0 ? never : std::chrono::milliseconds(milliseconds));
}
int ppoll(pollfd* descriptors, nfds_t count, const timespec* duration, const sigset_t* signals) {
  if (controlled_thread == nullptr || count != 0)
    return TABLEFUZZ_REAL(ppoll)(descriptors, count, duration, signals);
  return sleep_for(TABLEFUZZ_SITE, time_of(duration));
}
int select(int count, fd_set* read, fd_set* write, fd_set* except, timeval* duration) {
  if (controlled_thread == nullptr || count != 0)
    return TABLEFUZZ_REAL(select)(count, read, write, except, duration);
  if (duration == nullptr) return sleep_for(TABLEFUZZ_SITE, never);
  const timespec time{duration->tv_sec, duration->tv_usec * 1000};
  *duration = {};
  return sleep_for(TABLEFUZZ_SITE, time_of(&time));
}

int clock_gettime(clockid_t clock, timespec* time) {
  if (controlled_thread == nullptr) return TABLEFUZZ_REAL(clock_gettime)(clock, time);
  // A loop that only reads the clock is a spin too.
  Scheduler::get().step(TABLEFUZZ_SITE, nullptr, false);
  const std::int64_t now = Scheduler::get().now().count();
  *time = {now / std::nano::den, now % std::nano::den};
  return 0;
}
int gettimeofday(timeval* time, void* /*zone*/) {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  *time = {now.tv_sec, now.tv_nsec / 1000};
  return 0;
}
int timespec_get(timespec* time, int base) {
  return base == TIME_UTC && clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}
std::time_t time(std::time_t* copy) {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  if (copy != nullptr) *copy = now.tv_sec;
  return now.tv_sec;
}

int pthread_create(pthread_t* handle, const pthread_attr_t* attributes, void* (*routine)(void*),
                   void* argument) {
  const auto create = TABLEFUZZ_REAL(pthread_create);
  if (Scheduler* const scheduler = controlling_scheduler()) {
    scheduler->step(TABLEFUZZ_SITE, nullptr, false);
    return scheduler->start_thread(create, handle, attributes, routine, argument);
  }
  auto* const thread = new (std::nothrow) ForeignThread(routine, argument);
  if (thread == nullptr) return EAGAIN;
  const int error = create(handle, attributes, ForeignThread::run, thread);
  if (error != 0) delete thread;
  return error;
}
int pthread_join(pthread_t handle, void** result) {
  if (Scheduler* const scheduler = controlling_scheduler()) {
    scheduler->step(TABLEFUZZ_SITE, nullptr, false);
    scheduler->wait_for_end_of(handle);
  }
  return TABLEFUZZ_REAL(pthread_join)(handle, result);
}

// The sanitizer crashes on a thread that the C library starts by its private names.
int thrd_create(thrd_t* handle, thrd_start_t routine, void* argument) {
  const auto start = std::bit_cast<void* (*)(void*)>(routine);
  return pthread_create(handle, nullptr, start, argument) == 0 ? thrd_success : thrd_error;
}
int thrd_join(thrd_t handle, int* result) {
  void* returned = nullptr;
  if (pthread_join(handle, &returned) != 0) return thrd_error;
  if (result != nullptr) *result = static_cast<int>(reinterpret_cast<std::intptr_t>(returned));
  return thrd_success;
}

}  // extern "C"
