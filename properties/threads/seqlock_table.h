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
      const int before = sequence;
      if (before % 2 != 0 && !has(Fault::odd_sequence_accepted)) {
        syscall(SYS_futex, &sequence, FUTEX_WAIT_PRIVATE, before, nullptr);
        continue;
      }
      const Slot& slot = slot_for(key, *shard.slots);
      std::optional<int> found;
      if (slot.key == key) found = slot.value;
      if ((!found && has(Fault::miss_not_validated)) || sequence == before) return found;
    }
  }

  void set(int key, int value) {
    Shard& shard = shard_of(key);
    const Writing writing(shard, sequence_of(shard));
    if (4 * (shard.count + 1) > 3 * shard.slots.load()->size()) grow(shard);
    Slot& slot = slot_for(key, *shard.slots);
    if (slot.key.exchange(key) == no_key) ++shard.count;
    slot.value = value;
  }

  bool erase(int key) {
    Shard& shard = shard_of(key);
    const Writing writing(shard, sequence_of(shard));
    Slots& slots = *shard.slots;
    Slot& erased = slot_for(key, slots);
    if (erased.key.exchange(no_key) == no_key) return false;
    --shard.count;
    // The rest of the run is placed again.
    for (std::size_t index = &erased - slots.data() + 1;; ++index) {
      Slot& moved = slots[index % slots.size()];
      const std::int64_t moved_key = moved.key.exchange(no_key);
      if (moved_key == no_key) return true;
      place(moved_key, moved.value, slots);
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
        while (shard.locked.exchange(true)) std::this_thread::yield();
      }
      ++sequence_;
    }
    ~Writing() {
      sequence_ += has(Fault::sequence_is_a_flag) ? -1 : 1;
      syscall(SYS_futex, &sequence_, FUTEX_WAKE_PRIVATE,
              has(Fault::writer_wakes_one_reader) ? 1 : INT32_MAX);
      shard_.locked = false;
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
      const std::int64_t held = slot.key;
      if (held == key || held == no_key || index == home + slots.size()) return slot;
    }
  }

  static void place(std::int64_t key, int value, Slots& slots) {
    Slot& slot = slot_for(static_cast<int>(key), slots);
    slot.key = key;
    slot.value = value;
  }

  static void grow(Shard& shard) {
    const Slots& old = *shard.slots;
    Slots& slots = *shard.arrays.emplace_back(std::make_unique<Slots>(2 * old.size()));
    for (const Slot& slot : old) {
      if (const std::int64_t key = slot.key; key != no_key) place(key, slot.value, slots);
    }
    shard.slots = &slots;
    if (has(Fault::growth_frees_old_slots)) shard.arrays.erase(shard.arrays.begin());
  }

  std::array<Shard, 2> shards_;
};

}  // namespace planted
