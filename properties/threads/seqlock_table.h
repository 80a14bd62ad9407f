// Two shards with linear probing. A shard has one writer at a time, and its sequence number is odd
// during a write. A reader takes no lock, and tries again if the number has changed.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <optional>
#include <thread>
#include <vector>

#include "orders.h"
#include "planted.h"
#include "tablefuzz/hooks.h"

namespace planted {

class SeqlockTable {
 public:
  static constexpr bool concurrent_for_each = false;

  std::optional<int> get(int key) {
    Shard& shard = shard_of(key);
    std::atomic<int>& sequence = sequence_of(shard);
    while (true) {
      const int before = sequence.load(acquire(Order::reader_loads_sequence));
      if (before % 2 != 0 && !has(Fault::odd_sequence_accepted)) {
        syscall(SYS_futex, &sequence, FUTEX_WAIT_PRIVATE, before, nullptr);
        continue;
      }
      const Slot& slot = slot_for(key, *shard.slots.load(acquire(Order::reader_loads_slots)));
      std::optional<int> found;
      if (slot.key.load(relaxed) == key) found = slot.value.load(relaxed);
      if (!found && has(Fault::miss_not_validated)) return found;
      std::atomic_thread_fence(acquire(Order::reader_fence));
      if (sequence.load(relaxed) == before) return found;
    }
  }

  void set(int key, int value) {
    Shard& shard = shard_of(key);
    const Writing writing(shard, sequence_of(shard));
    if (4 * (shard.count + 1) > 3 * shard.slots.load(relaxed)->size()) grow(shard);
    Slot& slot = slot_for(key, *shard.slots.load(relaxed));
    if (slot.key.exchange(key, relaxed) == no_key) ++shard.count;
    slot.value.store(value, relaxed);
  }

  bool erase(int key) {
    Shard& shard = shard_of(key);
    const Writing writing(shard, sequence_of(shard));
    Slots& slots = *shard.slots.load(relaxed);
    Slot& erased = slot_for(key, slots);
    if (erased.key.exchange(no_key, relaxed) == no_key) return false;
    --shard.count;
    // The rest of the run is placed again.
    for (std::size_t index = &erased - slots.data() + 1;; ++index) {
      Slot& moved = slots[index % slots.size()];
      const std::int64_t moved_key = moved.key.exchange(no_key, relaxed);
      if (moved_key == no_key) return true;
      place(moved_key, moved.value.load(relaxed), slots);
    }
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (const Shard& shard : shards_) {
      for (const Slot& slot : *shard.slots) {
        if (slot.key != no_key) visit(static_cast<int>(slot.key), slot.value.load());
      }
    }
  }

 private:
  static constexpr std::int64_t no_key = std::int64_t{1} << 40;

  struct Slot {
    std::atomic<std::int64_t> key = no_key;
    std::atomic<int> value = 0;
  };
  using Slots = std::vector<Slot>;

  struct Shard {
    Shard() { slots = arrays.emplace_back(std::make_unique<Slots>(4)).get(); }

    std::atomic<bool> locked = false;
    std::atomic<int> sequence = 0;
    std::atomic<Slots*> slots;
    std::vector<std::unique_ptr<Slots>> arrays;  // the old ones too, which a reader may still be in
    std::size_t count = 0;
  };

  class Writing {
   public:
    Writing(Shard& shard, std::atomic<int>& sequence) : shard_(shard), sequence_(sequence) {
      if (has(Fault::writer_tests_then_sets)) {
        while (shard.locked) std::this_thread::yield();
        shard.locked = true;
      } else {
        while (shard.locked.exchange(true, acquire(Order::writer_locks))) std::this_thread::yield();
      }
      sequence_.fetch_add(1, relaxed);
      std::atomic_thread_fence(release(Order::writer_fence));
    }
    ~Writing() {
      sequence_.fetch_add(has(Fault::sequence_is_a_flag) ? -1 : 1,
                          release(Order::writer_ends_sequence));
      syscall(SYS_futex, &sequence_, FUTEX_WAKE_PRIVATE,
              has(Fault::writer_wakes_one_reader) ? 1 : INT32_MAX);
      shard_.locked.store(false, release(Order::writer_unlocks));
    }

   private:
    Shard& shard_;
    std::atomic<int>& sequence_;
  };

  Shard& shard_of(int key) { return shards_[static_cast<unsigned>(key) % shards_.size()]; }
  std::atomic<int>& sequence_of(Shard& shard) {
    return has(Fault::shards_share_sequence) ? shards_[0].sequence : shard.sequence;
  }

  // The key's slot, or else an empty one. A reader that races with writers may find neither.
  static Slot& slot_for(int key, Slots& slots) {
    const std::size_t home = tablefuzz_hash(&key, sizeof key) % slots.size();
    for (std::size_t index = home;; ++index) {
      Slot& slot = slots[index % slots.size()];
      const std::int64_t held = slot.key.load(relaxed);
      if (held == key || held == no_key || index == home + slots.size()) return slot;
    }
  }

  static void place(std::int64_t key, int value, Slots& slots) {
    Slot& slot = slot_for(static_cast<int>(key), slots);
    slot.key.store(key, relaxed);
    slot.value.store(value, relaxed);
  }

  static void grow(Shard& shard) {
    const Slots& old = *shard.slots.load(relaxed);
    Slots& slots = *shard.arrays.emplace_back(std::make_unique<Slots>(2 * old.size()));
    for (const Slot& slot : old) {
      if (const std::int64_t key = slot.key.load(relaxed); key != no_key)
        place(key, slot.value.load(relaxed), slots);
    }
    shard.slots.store(&slots, release(Order::writer_stores_slots));
    if (has(Fault::growth_frees_old_slots)) shard.arrays.erase(shard.arrays.begin());
  }

  std::array<Shard, 2> shards_;
};

}  // namespace planted
