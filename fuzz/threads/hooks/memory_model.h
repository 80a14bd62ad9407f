// What each atomic operation of a table does. atomics.cpp passes every one of them to a function
// here, and nothing else reads or writes an atomic variable for the table.
//
// Each is made on real memory by `real`, which is the sanitizer's own version of the operation, so
// that the sanitizer can look for data races. WeakMemory is then told of it, and a load returns an
// older value if the script says so and WeakMemory allows it. `site` is the table's instruction.
#pragma once

#include <algorithm>
#include <cstring>

#include "tablefuzz/threads/hooks/explanations.h"
#include "tablefuzz/threads/hooks/fences.h"
#include "tablefuzz/threads/hooks/hooks.h"

namespace tablefuzz::threads {

// One atomic operation. Making it lets the scheduler switch threads first.
class AtomicStep {
 public:
  AtomicStep(const void* site, const volatile void* address, std::uint8_t size, bool writes,
             int order)
      : scheduler_(controlling_scheduler()), address_(address), size_(size) {
    if (scheduler_ == nullptr) return;
    scheduler_->step(site, address, writes, bare(order) != __ATOMIC_SEQ_CST);
    memory_ = scheduler_->weak_memory();
    fences_ = Fences::of_this_thread(*scheduler_);
  }

  // The order to give the sanitizer. The fences of a thread that is not controlled are not
  // followed, so in a search its operations count as ordered, which can hide a race but not invent
  // one. A thread that is alone has no other to order, and the sanitizer's clocks are costly.
  int order_for_sanitizer(int order) const {
    if (scheduler_ == nullptr) return Scheduler::exists ? __ATOMIC_SEQ_CST : order;
    return scheduler_->is_alone() ? __ATOMIC_RELAXED : order;
  }
  bool may_be_read_stale() const { return memory_ != nullptr && scheduler_->has_choices(); }

  // Gives what the load sees.
  Bits load(Bits latest, int order) {
    if (fences_ != nullptr) fences_->after_read(address_, bare(order));
    if (memory_ == nullptr) return latest;
    const WeakMemory::Access load = access(latest, order);
    const int missed = scheduler_->choose(Verb::stale, memory_->missable(load));
    const Bits seen = memory_->load(load, missed);
    Explanations* const explanations = missed != 0 ? Explanations::of(*scheduler_) : nullptr;
    if (explanations != nullptr) explanations->note_stale_load(load, missed, seen);
    return seen;
  }

  void store(Bits old, Bits value, int order) {
    if (memory_ != nullptr) memory_->store(access(old, order), value);
    after_write(value, order, true);
  }

  void modify(Bits old, Bits value, int order, bool progresses) {
    if (fences_ != nullptr) fences_->after_read(address_, bare(order));
    if (memory_ != nullptr) memory_->modify(access(old, order), value);
    after_write(value, order, progresses);
  }

  void fail_exchange(Bits latest, int order) {
    if (fences_ != nullptr) fences_->after_read(address_, bare(order));
    if (memory_ != nullptr) memory_->load(access(latest, order));
    count_outcome(false);
  }

  // Whether a weak exchange that finds the expected value fails all the same.
  bool fails_spuriously() {
    if (scheduler_ == nullptr || scheduler_->choose(Verb::fail_exchange, 1) == 0) return false;
    if (Explanations::of(*scheduler_) != nullptr) Explanations::note_failed_exchange();
    return true;
  }

  void fence(int order) {
    if (fences_ != nullptr) fences_->fence(bare(order));
    if (memory_ != nullptr) memory_->fence(controlled_thread->number, bare(order));
  }

  // For an access that WeakMemory does not follow, and that sees the latest store.
  void settle() {
    if (memory_ != nullptr) memory_->settle();
  }
  void settle_if_stored() {
    if (memory_ != nullptr) memory_->settle_if_stored(address(), size_);
  }

  void count_outcome(bool changed) {
    if (scheduler_ != nullptr) changed ? scheduler_->count_change() : scheduler_->count_failure();
  }

 private:
  // GCC may add flags to an order.
  static int bare(int order) { return order & 7; }

  std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(address_); }
  WeakMemory::Access access(Bits held, int order) const {
    return {controlled_thread->number, address(), size_, bare(order), held};
  }

  void after_write(Bits value, int order, bool progresses) {
    if (scheduler_ == nullptr) return;
    if (fences_ != nullptr) fences_->after_write(address_, bare(order));
    if (Explanations* const explanations = Explanations::of(*scheduler_))
      explanations->note_store(address(), value);
    count_outcome(progresses);
  }

  Scheduler* scheduler_;
  WeakMemory* memory_ = nullptr;
  Fences* fences_ = nullptr;
  const volatile void* address_;
  std::uint8_t size_;
};

template <class T>
using RealLoad = T (*)(const volatile T*, int);
template <class T>
using RealModify = T (*)(volatile T*, T, int);

template <class T>
T load(RealLoad<T> real, const void* site, const volatile T* address, int order) {
  AtomicStep step(site, address, sizeof(T), false, order);
  const CalledFrom frame(site);
  return static_cast<T>(step.load(real(address, step.order_for_sanitizer(order)), order));
}

template <class T>
void store(void (*real)(volatile T*, T, int), RealModify<T> real_exchange, const void* site,
           volatile T* address, T value, int order) {
  AtomicStep step(site, address, sizeof(T), true, order);
  const CalledFrom frame(site);
  const T old = *address;
  // After a store the sanitizer forgets what earlier stores released, which a stale load still
  // acquires. After an exchange it does not.
  if (step.may_be_read_stale() && releases(order)) {
    real_exchange(address, value, __ATOMIC_RELEASE);
  } else {
    real(address, value, step.order_for_sanitizer(order));
  }
  step.store(old, value, order);
}

template <class T>
T modify(RealModify<T> real, const void* site, volatile T* address, T operand, int order) {
  AtomicStep step(site, address, sizeof(T), true, order);
  const CalledFrom frame(site);
  const T old = real(address, operand, step.order_for_sanitizer(order));
  const T value = *address;
  step.modify(old, value, order, value != old);
  return old;
}

// Under Clang, overlay/tablefuzz_builtins.h announces a weak exchange, and afterwards asks whether
// it failed spuriously.
enum class Exchange : std::uint8_t { strong, weak, failed_spuriously };
[[gnu::tls_model("initial-exec")]] inline thread_local Exchange this_exchange = Exchange::strong;

inline bool fails_spuriously(AtomicStep& step) {
  if (!step.fails_spuriously()) return false;
  this_exchange = Exchange::failed_spuriously;
  return true;
}

template <class T>
bool compare_exchange(int (*real)(volatile T*, T*, T, int, int), RealLoad<T> real_load,
                      const void* site, volatile T* address, T* expected, T value, int order,
                      int failure_order) {
  AtomicStep step(site, address, sizeof(T), true, order);
  const CalledFrom frame(site);
  if (this_exchange == Exchange::weak && *address == *expected && fails_spuriously(step)) {
    real_load(address, failure_order);
  } else if (real(address, expected, value, step.order_for_sanitizer(order),
                  step.order_for_sanitizer(failure_order))) {
    step.modify(*expected, value, order, true);
    return true;
  }
  step.fail_exchange(*expected, failure_order);
  return false;
}

inline void fence(void (*real)(int), const void* site, int order) {
  AtomicStep(site, nullptr, 0, false, order).fence(order);
  real(order);
}

// C libraries make atomics of `volatile`, with barriers that no hook sees. So a volatile read
// acquires and is never stale, and a volatile write releases. The table makes the access itself,
// once the hook has returned and before any other thread runs.
template <class T>
void before_volatile_read(RealLoad<T> real, const void* site, const volatile T* address) {
  AtomicStep step(site, address, sizeof(T), false, __ATOMIC_SEQ_CST);
  step.settle_if_stored();
  const CalledFrom frame(site);
  real(address, step.order_for_sanitizer(__ATOMIC_ACQUIRE));
}

template <class T>
void before_volatile_write(RealModify<T> real_add, const void* site, volatile T* address) {
  AtomicStep step(site, address, sizeof(T), true, __ATOMIC_SEQ_CST);
  step.settle();
  step.count_outcome(true);
  const CalledFrom frame(site);
  real_add(address, 0, step.order_for_sanitizer(__ATOMIC_RELEASE));
}

// For a std::atomic of a structure, such as a pointer with a tag, the compiler may call libatomic,
// which the sanitizer cannot see into. These take its place, each call both acquiring and
// releasing.
class WideAccess {
 public:
  WideAccess(const void* site, void* address, bool writes)
      : step(site, address, 0, writes, __ATOMIC_SEQ_CST) {
    step.settle();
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

  AtomicStep step;

 private:
  static inline std::atomic<bool> busy_ = false;
};

inline void load_wide(const void* site, std::size_t size, void* address, void* old) {
  const WideAccess access(site, address, false);
  std::memcpy(old, address, size);
}

inline void store_wide(const void* site, std::size_t size, void* address, const void* value) {
  WideAccess access(site, address, true);
  std::memcpy(address, value, size);
  access.step.count_outcome(true);
}

inline void exchange_wide(const void* site, std::size_t size, void* address, const void* value,
                          void* old) {
  WideAccess access(site, address, true);
  access.step.count_outcome(std::memcmp(address, value, size) != 0);
  // `old` may be `value`.
  std::memmove(old, value, size);
  char* const bytes = static_cast<char*>(address);
  std::swap_ranges(bytes, bytes + size, static_cast<char*>(old));
}

inline bool compare_exchange_wide(const void* site, std::size_t size, void* address, void* expected,
                                  const void* value) {
  WideAccess access(site, address, true);
  const bool done = std::memcmp(address, expected, size) == 0 &&
                    !(this_exchange == Exchange::weak && fails_spuriously(access.step));
  std::memcpy(done ? address : expected, done ? value : address, size);
  access.step.count_outcome(done);
  return done;
}

}  // namespace tablefuzz::threads
