#include "tablefuzz/threads/weak_memory.h"

#include <algorithm>

#include "tablefuzz/script/settings.h"

namespace tablefuzz::threads {

void WeakMemory::join(Clock& clock, const Clock& other) {
  for (std::size_t slot = 0; slot < clock.size(); ++slot)
    clock[slot] = std::max(clock[slot], other[slot]);
}

std::size_t WeakMemory::slot_of(int thread) {
  return std::min<std::size_t>(thread, thread_slots - 1);
}

// Atomics are aligned and have at most 16 bytes, so any two that overlap share a bucket.
std::size_t WeakMemory::bucket_of(std::uintptr_t address) {
  return mix(address / sizeof(Bits)) % std::tuple_size_v<decltype(buckets_)>;
}

void WeakMemory::restart() {
  settle();
  moment_ = 0;
  threads_ = {};
  fenced_ = {};
}

WeakMemory::ThreadClocks& WeakMemory::tick(int thread) {
  ThreadClocks& clocks = threads_[slot_of(thread)];
  clocks.now[slot_of(thread)] = ++moment_;
  return clocks;
}

// A bucket that was last written before memory settled leads to no atomic of its own.
WeakMemory::Index WeakMemory::first_in(std::size_t bucket) const {
  const Index index = buckets_[bucket];
  return index < atomic_count_ && bucket_of(atomics_[index].address) == bucket ? index : none;
}

// C++ says nothing of accesses of mixed sizes, so those settle memory.
WeakMemory::Atomic* WeakMemory::find(std::uintptr_t address, std::uint8_t size) {
  if (is_settled()) return nullptr;
  for (Index index = first_in(bucket_of(address)); index != none;) {
    Atomic& atomic = atomics_[index];
    index = atomic.next_in_bucket;
    if (atomic.freed || (atomic.size == 0) != (size == 0)) continue;
    if (atomic.address == address && atomic.size == size) return &atomic;
    if (atomic.address < address + size && address < atomic.address + atomic.size) {
      settle();
      break;
    }
  }
  return nullptr;
}

// If memory does not hold the latest store, something else wrote it, with an ordering unknown.
WeakMemory::Atomic* WeakMemory::find(const Access& access) {
  Atomic* const atomic = find(access.address, access.size);
  if (atomic == nullptr || stores_[atomic->latest].value == access.held) return atomic;
  settle();
  return nullptr;
}

// It leaves room for one more store.
WeakMemory::Atomic& WeakMemory::find_or_add(const Access& access) {
  if (store_count_ + 2U > stores_.size()) settle();
  if (Atomic* const atomic = find(access)) return *atomic;
  if (atomic_count_ == atomics_.size()) settle();
  // Every thread has seen what the atomic held at first.
  stores_[store_count_] = {access.held, {}, {}, none};
  const std::size_t bucket = bucket_of(access.address);
  atomics_[atomic_count_] = {access.address, access.size, false, store_count_++, first_in(bucket)};
  buckets_[bucket] = atomic_count_;
  return atomics_[atomic_count_++];
}

void WeakMemory::settle_if_stored(std::uintptr_t address, std::uint8_t size) {
  if (find(address, size) != nullptr) settle();
}

void WeakMemory::forget(std::uintptr_t block, std::size_t bytes) {
  for (Index index = 0; index < atomic_count_; ++index)
    atomics_[index].freed |= atomics_[index].address - block < bytes;
}

int WeakMemory::missable(const Access& load) {
  const Atomic* const atomic = find(load);
  if (atomic == nullptr) return 0;
  Clock known = threads_[slot_of(load.thread)].now;
  if (load.order == __ATOMIC_SEQ_CST) {
    join(known, fenced_);
    known[seq_cst_slot] = moment_;
  }
  int count = 0;
  for (const Store* store = &stores_[atomic->latest]; count < most_missed; ++count) {
    bool is_known = false;
    for (std::size_t slot = 0; slot < known.size(); ++slot)
      is_known |= store->first_seen[slot] <= known[slot];
    if (is_known) break;
    store = &stores_[store->previous];
  }
  return count;
}

void WeakMemory::see(Store& store, const Access& access) {
  const auto mark = [&](std::size_t slot) {
    store.first_seen[slot] = std::min(store.first_seen[slot], moment_);
  };
  mark(slot_of(access.thread));
  if (access.order == __ATOMIC_SEQ_CST) mark(seq_cst_slot);
}

void WeakMemory::read(Store& store, const Access& access, ThreadClocks& clocks) {
  see(store, access);
  join(acquires(access.order) ? clocks.now : clocks.for_acquire_fence, store.released);
}

WeakMemory::Store& WeakMemory::write(Atomic& atomic, const Access& access,
                                     const ThreadClocks& clocks, Bits value) {
  Store& store = stores_[store_count_];
  store.value = value;
  store.first_seen.fill(not_yet);
  store.released = releases(access.order) ? clocks.now : clocks.at_release_fence;
  store.previous = atomic.latest;
  atomic.latest = store_count_++;
  see(store, access);
  return store;
}

Bits WeakMemory::load(const Access& load, int missed) {
  const Atomic* const atomic = find(load);
  if (atomic == nullptr) return load.held;
  Store* store = &stores_[atomic->latest];
  for (; missed > 0; --missed) store = &stores_[store->previous];
  read(*store, load, tick(load.thread));
  return store->value;
}

void WeakMemory::store(const Access& store, Bits value) {
  Atomic& atomic = find_or_add(store);
  write(atomic, store, tick(store.thread), value);
}

// In C++20 only a read-modify-write continues a release sequence, and a store by the same thread
// does not.
void WeakMemory::modify(const Access& access, Bits value) {
  Atomic& atomic = find_or_add(access);
  ThreadClocks& clocks = tick(access.thread);
  Store& old = stores_[atomic.latest];
  read(old, access, clocks);
  join(write(atomic, access, clocks, value).released, old.released);
}

void WeakMemory::fence(int thread, int order) {
  ThreadClocks& clocks = tick(thread);
  if (acquires(order)) join(clocks.now, clocks.for_acquire_fence);
  if (order == __ATOMIC_SEQ_CST) {
    clocks.now[seq_cst_slot] = moment_;
    join(fenced_, clocks.now);
    clocks.now = fenced_;
  }
  if (releases(order)) clocks.at_release_fence = clocks.now;
}

void WeakMemory::release(int thread, const volatile void* object) {
  const Atomic& atomic = find_or_add({.address = reinterpret_cast<std::uintptr_t>(object)});
  join(stores_[atomic.latest].released, threads_[slot_of(thread)].now);
}

void WeakMemory::acquire(int thread, const volatile void* object) {
  if (const Atomic* const atomic = find(reinterpret_cast<std::uintptr_t>(object), 0))
    join(threads_[slot_of(thread)].now, stores_[atomic->latest].released);
}

}  // namespace tablefuzz::threads
