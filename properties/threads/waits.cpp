#include "waits.h"

#include <linux/futex.h>
#include <poll.h>
#include <semaphore.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <semaphore>
#include <shared_mutex>
#include <thread>

#include "tablefuzz/adapter.h"

namespace waits {
namespace {

using namespace std::chrono_literals;
constexpr auto relaxed = std::memory_order_relaxed;

struct Lock {
  virtual ~Lock() = default;
  virtual void lock() = 0;
  virtual void unlock() = 0;
  virtual void lock_shared() { lock(); }
  virtual void unlock_shared() { unlock(); }
};

struct Mutex : Lock {
  void lock() override { mutex.lock(); }
  void unlock() override { mutex.unlock(); }
  std::mutex mutex;
};

// Readers and writers share only the last stripe, which a writer takes after 39 others.
struct ManyMutexes : Lock {
  void lock() override {
    for (std::mutex& stripe : stripes) stripe.lock();
  }
  void unlock() override {
    for (std::mutex& stripe : stripes) stripe.unlock();
  }
  void lock_shared() override { stripes.back().lock(); }
  void unlock_shared() override { stripes.back().unlock(); }
  std::array<std::mutex, 40> stripes;
};

struct TimedMutex : Lock {
  void lock() override {
    // No call takes this long, so the wait must never run out.
    if (!mutex.try_lock_until(std::chrono::system_clock::now() + 10s)) std::abort();
  }
  void unlock() override { mutex.unlock(); }
  std::recursive_timed_mutex mutex;
};

struct SharedMutex : Lock {
  void lock() override { mutex.lock(); }
  void unlock() override { mutex.unlock(); }
  void lock_shared() override { mutex.lock_shared(); }
  void unlock_shared() override { mutex.unlock_shared(); }
  std::shared_mutex mutex;
};

struct Condition : Lock {
  virtual void wait(std::unique_lock<std::mutex>& guard) {
    while (held) freed.wait(guard);
  }
  void lock() override {
    std::unique_lock guard(mutex);
    wait(guard);
    held = true;
  }
  void unlock() override {
    const std::lock_guard guard(mutex);
    held = false;
    freed.notify_one();
  }
  std::mutex mutex;
  std::condition_variable freed;
  bool held = false;
};

struct WaitWithoutLoop : Condition {
  void wait(std::unique_lock<std::mutex>& guard) override {
    if (held) freed.wait(guard);
  }
};

// It is never signalled, so each wait ends by running out.
struct TimedCondition : Condition {
  void wait(std::unique_lock<std::mutex>& guard) override {
    while (held) unsignalled.wait_for(guard, 1s, [] { return false; });
  }
  std::condition_variable unsignalled;
};

struct PosixSemaphore : Lock {
  PosixSemaphore() { sem_init(&semaphore, 0, 1); }
  void lock() override { sem_wait(&semaphore); }
  void unlock() override { sem_post(&semaphore); }
  sem_t semaphore{};
};

// Without the overlay, libstdc++ 12's `acquire` can sleep through the last `release`.
static_assert(sizeof(std::binary_semaphore) == sizeof(sem_t));
struct StandardSemaphore : Lock {
  void lock() override {
    if (!semaphore.try_acquire_for(1s)) semaphore.acquire();
  }
  void unlock() override { semaphore.release(); }
  std::binary_semaphore semaphore{1};
};

struct CallOnce : Lock {
  void lock() override {
    std::call_once(once, [this] {
      ++initialisations;
      mutex = std::make_unique<std::mutex>();
    });
    mutex->lock();
  }
  void unlock() override { mutex->unlock(); }
  std::once_flag once;
  std::atomic<int> initialisations = 0;  // a step, at which a thread may stop half way
  std::unique_ptr<std::mutex> mutex;
};

struct PosixSpinLock : Lock {
  PosixSpinLock() { pthread_spin_init(&spin, 0); }
  void lock() override { pthread_spin_lock(&spin); }
  void unlock() override { pthread_spin_unlock(&spin); }
  pthread_spinlock_t spin{};
};

struct C11Mutex : Lock {
  C11Mutex() { mtx_init(&mutex, mtx_plain); }
  void lock() override { mtx_lock(&mutex); }
  void unlock() override { mtx_unlock(&mutex); }
  mtx_t mutex{};
};

// Each call waits for a thread that it starts.
struct C11Thread : Mutex {
  void unlock() override {
    thrd_t thread{};
    int result = 0;
    // Only the thread's start and its end order these.
    std::atomic<int> word = 0;
    word.store(-7, relaxed);
    const auto routine = [](void* argument) {
      auto& shared = *static_cast<std::atomic<int>*>(argument);
      const int given = shared.load(relaxed);
      shared.store(1, relaxed);
      return given;
    };
    thrd_create(&thread, routine, &word);
    if (thrd_join(thread, &result) != thrd_success || result != -7 || word.load(relaxed) != 1)
      std::abort();
    Mutex::unlock();
  }
};

struct Spin : Lock {
  virtual void pause() {}
  virtual void wake() {}
  void lock() override {
    while (held.exchange(1) != 0) pause();
  }
  void unlock() override {
    held = 0;
    wake();
  }
  std::atomic<int> held = 0;
};
struct Yield : Spin {
  void pause() override { std::this_thread::yield(); }
};
struct Sleep : Spin {
  void pause() override { std::this_thread::sleep_for(50ms); }
};
struct Poll : Spin {
  void pause() override { poll(nullptr, 0, 60'000); }
};
struct AtomicWait : Spin {
  void pause() override { held.wait(1); }
  void wake() override { held.notify_one(); }
};
struct Futex : Spin {
  void pause() override { syscall(SYS_futex, &held, FUTEX_WAIT_PRIVATE, 1, nullptr); }
  void wake() override { syscall(SYS_futex, &held, FUTEX_WAKE_PRIVATE, 1); }
};

struct Fences : Spin {
  void lock() override {
    while (held.exchange(1, relaxed) != 0) pause();
    std::atomic_thread_fence(std::memory_order_acquire);
  }
  void unlock() override {
    std::atomic_thread_fence(std::memory_order_release);
    held.store(0, relaxed);
  }
};
struct FenceMissing : Fences {
  void unlock() override { held.store(0, relaxed); }
};

struct FenceTooEarly : Spin {
  void lock() override {
    Spin::lock();
    std::atomic_thread_fence(std::memory_order_release);
  }
  void unlock() override { held.store(0, relaxed); }
};

struct Volatile : Lock {
  void lock() override {
    while (held != 0 || __sync_lock_test_and_set(&held, 1) != 0) continue;
  }
  void unlock() override { held = 0; }
  volatile int held = 0;
};
struct VolatileTestThenSet : Volatile {
  void lock() override {
    while (held != 0) continue;
    held = 1;
    if (++holders > 1) std::abort();
  }
  void unlock() override {
    --holders;
    held = 0;
  }
  std::atomic<int> holders = 0;
};

#ifdef __clang__
struct Maximum : Lock {
  void lock() override {
    while (__atomic_fetch_max(&held, 1, __ATOMIC_ACQUIRE) != 0) std::this_thread::yield();
  }
  void unlock() override {
    if (__atomic_min_fetch(&held, 0, __ATOMIC_RELEASE) != 0) std::abort();
  }
  int held = 0;
};
#endif

// The holder replaces a pointer that any thread may be loading.
struct SharedPointer : Mutex {
  void lock() override {
    if (*pointer.load() != 7) std::abort();
    Mutex::lock();
    pointer = std::make_shared<int>(7);
  }
  std::atomic<std::shared_ptr<int>> pointer = std::make_shared<int>(7);
};

struct ReadLockTwice : SharedMutex {
  void lock_shared() override {
    const std::shared_lock outer(mutex);
    mutex.lock_shared();
  }
};
// POSIX allows this, and glibc's default lock prefers readers.
struct PosixReadLockTwice : Lock {
  void lock() override { pthread_rwlock_wrlock(&rwlock); }
  void unlock() override { pthread_rwlock_unlock(&rwlock); }
  void lock_shared() override {
    pthread_rwlock_rdlock(&rwlock);
    pthread_rwlock_rdlock(&rwlock);
    unlock();
  }
  pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
};

// No other thread touches the word, so only a weak exchange can fail.
template <class Word, bool is_weak>
struct ExchangeOnce : Mutex {
  void unlock() override {
    Word old = word;
    if (!(is_weak ? word.compare_exchange_weak(old, old) : word.compare_exchange_strong(old, old)))
      std::abort();
    Mutex::unlock();
  }
  std::atomic<Word> word{};
};

// The compiler leaves these to libatomic.
struct WideAtomic : Lock {
  struct Tagged {
    long held = 0;
    long tag = 0;
  };
  void lock() override {
    for (Tagged old = word; old.held != 0 || !word.compare_exchange_weak(old, {1, old.tag + 1});)
      old = word;
  }
  void unlock() override {
    if (word.exchange({0, word.load().tag}).held == 0) std::abort();
  }
  std::atomic<Tagged> word;
};

struct Ticket : Lock {
  void lock() override {
    for (const int ticket = next++; served != ticket;) {
    }
  }
  void unlock() override { ++served; }
  std::atomic<int> next = 0;
  std::atomic<int> served = 0;
};

// A thread that polls holds the inner mutex for half of its steps.
struct Polling : Condition {
  void wait(std::unique_lock<std::mutex>& guard) override {
    while (held) {
      guard.unlock();
      guard.lock();
    }
  }
};

// The lock is free again only once the table's own thread has seen it let go.
struct OwnThread : Condition {
  ~OwnThread() override {
    stopping = true;
    keeper.join();
  }
  void unlock() override { let_go = true; }
  void keep() {
    for (; !stopping; std::this_thread::sleep_for(1s)) {
      if (let_go.exchange(false)) Condition::unlock();
    }
  }
  std::atomic<bool> let_go = false;
  std::atomic<bool> stopping = false;
  std::thread keeper{&OwnThread::keep, this};
};

// The first call in a process takes more steps than a livelock does.
struct LongScan : Mutex {
  void unlock() override {
    static std::array<std::atomic<char>, 1'500'000> slots;
    for (; scanned < slots.size(); ++scanned) slots[scanned].load(relaxed);
    Mutex::unlock();
  }
  static inline std::size_t scanned = 0;
};

struct Pipe : Spin {
  Pipe() {
    if (pipe(ends.data()) != 0) std::abort();
    Pipe::unlock();
  }
  ~Pipe() override {
    for (const int end : ends) close(end);
  }
  void lock() override {
    if (char token = 0; read(ends[0], &token, 1) != 1) std::abort();
  }
  void unlock() override {
    if (write(ends[1], "t", 1) != 1) std::abort();
  }
  std::array<int, 2> ends{};
};

// Reads of this kind reach neither the sanitizer nor the scheduler.
__attribute__((no_sanitize("thread"), noinline)) int unseen(const void* word) {
  return *static_cast<const volatile int*>(word);
}
struct UnseenSpin : Spin {
  void pause() override {
    while (unseen(&held) != 0) {
    }
  }
};
struct EndlessLoop : Spin {
  void pause() override {
    for (const int always = 1; unseen(&always) != 0;) {
    }
  }
};

template <class Kind>
Lock* make() {
  return new Kind;
}
struct NamedLock {
  std::string_view name;
  Lock* (*make)();
};
constexpr NamedLock controlled_locks[] = {{"mutex", make<Mutex>},
                                          {"many_mutexes", make<ManyMutexes>},
                                          {"timed_mutex", make<TimedMutex>},
                                          {"shared_mutex", make<SharedMutex>},
                                          {"condition", make<Condition>},
                                          {"timed_condition", make<TimedCondition>},
                                          {"posix_semaphore", make<PosixSemaphore>},
                                          {"standard_semaphore", make<StandardSemaphore>},
                                          {"call_once", make<CallOnce>},
                                          {"posix_spin_lock", make<PosixSpinLock>},
                                          {"c11_mutex", make<C11Mutex>},
                                          {"c11_thread", make<C11Thread>},
                                          {"spin", make<Spin>},
                                          {"yield", make<Yield>},
                                          {"sleep", make<Sleep>},
                                          {"poll", make<Poll>},
                                          {"volatile", make<Volatile>},
#ifdef __clang__
                                          {"maximum", make<Maximum>},
#endif
                                          {"shared_pointer", make<SharedPointer>},
                                          {"posix_read_lock_twice", make<PosixReadLockTwice>},
                                          {"strong_exchange_once", make<ExchangeOnce<int, false>>},
                                          {"atomic_wait", make<AtomicWait>},
                                          {"futex", make<Futex>},
                                          {"fences", make<Fences>},
                                          {"wide_atomic", make<WideAtomic>},
                                          {"ticket", make<Ticket>},
                                          {"polling", make<Polling>},
                                          {"own_thread", make<OwnThread>}};
constexpr NamedLock other_locks[] = {
    {"pipe", make<Pipe>},
    {"long_scan", make<LongScan>},
    {"unseen_spin", make<UnseenSpin>},
    {"endless_loop", make<EndlessLoop>},
    {"wait_without_loop", make<WaitWithoutLoop>},
    {"fence_too_early", make<FenceTooEarly>},
    {"volatile_test_then_set", make<VolatileTestThenSet>},
    {"read_lock_twice", make<ReadLockTwice>},
    {"weak_exchange_once", make<ExchangeOnce<int, true>>},
    {"wide_weak_exchange_once", make<ExchangeOnce<std::array<long, 3>, true>>},
    {"fence_missing", make<FenceMissing>}};

Lock* (*make_lock)() = nullptr;

// A key is its own index.
class LockedTable {
 public:
  [[maybe_unused]] static constexpr bool concurrent_for_each = false;

  std::optional<int> get(signed char key) {
    const std::shared_lock guard(*lock_);
    calls_.fetch_add(1, relaxed);
    if (copy_of_writes_.load(relaxed) != writes_) std::abort();
    return slot(key);
  }
  void set(signed char key, int value) {
    const std::lock_guard guard(*lock_);
    calls_.fetch_add(1, relaxed);
    copy_of_writes_.store(++writes_, relaxed);
    slot(key) = value;
  }
  template <class Visit>
  void for_each(Visit visit) {
    for (std::size_t index = 0; index < values_.size(); ++index) {
      if (values_[index]) visit(static_cast<signed char>(index), *values_[index]);
    }
  }

 private:
  std::optional<int>& slot(signed char key) { return values_[static_cast<unsigned char>(key)]; }

  std::unique_ptr<Lock> lock_{make_lock()};
  std::array<std::optional<int>, 256> values_;
  std::atomic<int> calls_ = 0;  // a step, at which a thread may stop with the lock held
  int writes_ = 0;
  std::atomic<int> copy_of_writes_ = 0;  // only the lock keeps a load of this from being stale
};

}  // namespace

std::vector<std::string_view> controlled() {
  std::vector<std::string_view> names;
  for (const NamedLock& lock : controlled_locks) names.push_back(lock.name);
  return names;
}

std::unique_ptr<tablefuzz::Subject> make_subject(std::string_view name) {
  make_lock = nullptr;
  for (const auto locks : {std::span<const NamedLock>(controlled_locks), {other_locks}}) {
    for (const NamedLock& lock : locks) {
      if (lock.name == name) make_lock = lock.make;
    }
  }
  if (make_lock == nullptr) throw std::invalid_argument("no such lock");
  return tablefuzz::adapter_subject<LockedTable>("locked");
}

}  // namespace waits
