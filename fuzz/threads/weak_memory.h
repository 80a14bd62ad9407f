// Which stores C++20 lets an atomic load see. It keeps the recent stores to each atomic, and for
// each thread a vector clock of what happens before its next step.
//
// - Real memory always holds the latest store. A load of that is always legal, so whatever cannot
// be
//   followed is answered by `settle`, which makes every store so far visible to every thread.
// - An atomic's modification order, and the one order of all seq_cst operations, are the order in
//   which the steps ran.
// - A load may miss a store unless a write or a read of that store happens before the load, or
//   precedes it in the seq_cst order as [atomics.order] counts that.
// - Nothing here allocates or depends on where an atomic lies, so a run replays.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "tablefuzz/script/verb.h"

namespace tablefuzz::threads {

// The contents of an atomic of any size.
using Bits = __uint128_t;

// Memory orders are the compiler's __ATOMIC_ constants. Consume counts as acquire.
constexpr bool acquires(int order) {
  return order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE;
}
constexpr bool releases(int order) { return order >= __ATOMIC_RELEASE; }

class WeakMemory {
 public:
  static constexpr int most_missed = limits::missed_stores;

  struct Access {
    int thread;
    std::uintptr_t address;
    std::uint8_t size;
    int order;
    Bits held;  // what memory holds just before the access
  };

  // Forgets all, for a new run.
  void restart();
  void settle() { atomic_count_ = store_count_ = 0; }
  // Settles if these bytes are part of an atomic with stores that a thread could miss.
  void settle_if_stored(std::uintptr_t address, std::uint8_t size);
  // The block is freed, and its memory may come to hold other atomics.
  void forget(std::uintptr_t block, std::size_t bytes);
  bool is_settled() const { return atomic_count_ == 0; }

  // How many of the latest stores this load may miss.
  int missable(const Access& load);
  Bits load(const Access& load, int missed = 0);
  void store(const Access& store, Bits value);
  // A read-modify-write, which always reads the latest store.
  void modify(const Access& access, Bits value);
  void fence(int thread, int order);

  // Whatever a thread did before it released an object, such as a mutex, happens before whatever a
  // thread does after it acquires that object.
  void release(int thread, const volatile void* object);
  void acquire(int thread, const volatile void* object);

 private:
  // The steps of all threads are counted together, from 1.
  using Moment = std::uint32_t;
  static constexpr Moment not_yet = UINT32_MAX;
  // Threads past those that a script can name share the last slot. That only adds orderings.
  static constexpr std::size_t thread_slots = limits::threads + 1;
  // A clock's last slot is for the seq_cst order.
  static constexpr std::size_t seq_cst_slot = thread_slots;
  using Clock = std::array<Moment, thread_slots + 1>;

  using Index = std::uint16_t;
  static constexpr Index none = UINT16_MAX;

  struct Store {
    Bits value;
    Clock first_seen;  // when each thread first wrote or read it, and when a seq_cst operation did
    Clock released;    // what a load of it acquires
    Index previous;
  };
  struct Atomic {
    std::uintptr_t address;
    std::uint8_t size;  // 0 for an object that is only released and acquired
    bool freed;
    Index latest;
    Index next_in_bucket;
  };
  struct ThreadClocks {
    Clock now;
    Clock at_release_fence;   // what its relaxed stores release
    Clock for_acquire_fence;  // what its relaxed loads would have acquired
  };

  static void join(Clock& clock, const Clock& other);
  static std::size_t slot_of(int thread);
  static std::size_t bucket_of(std::uintptr_t address);
  ThreadClocks& tick(int thread);
  Index first_in(std::size_t bucket) const;
  Atomic* find(std::uintptr_t address, std::uint8_t size);
  Atomic* find(const Access& access);
  Atomic& find_or_add(const Access& access);
  void see(Store& store, const Access& access);
  void read(Store& store, const Access& access, ThreadClocks& clocks);
  Store& write(Atomic& atomic, const Access& access, const ThreadClocks& clocks, Bits value);

  Moment moment_ = 0;
  std::array<ThreadClocks, thread_slots> threads_{};
  Clock fenced_{};  // what happens before some seq_cst fence

  // When either is full, memory settles.
  std::array<Atomic, 1024> atomics_;
  std::array<Store, 4096> stores_;
  Index atomic_count_ = 0;
  Index store_count_ = 0;
  std::array<Index, 512> buckets_{};  // never cleared: see first_in
};

}  // namespace tablefuzz::threads
