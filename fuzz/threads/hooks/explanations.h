// Notes for a finding's picture where a load was stale or an exchange failed, and where the stores
// were made that such a load saw and missed. Taking stacks is slow, so this is done only in a run
// that will be drawn.
#pragma once

#include <execinfo.h>

#include "tablefuzz/threads/hooks/hooks.h"

namespace tablefuzz::threads {

class Explanations {
 public:
  // Null unless this run needs them.
  static Explanations* of(const Scheduler& scheduler) {
    static Explanations only;
    if (!scheduler.has_choices() || !timeline().wants_stacks) return nullptr;
    if (std::exchange(only.run_, scheduler.runs()) != scheduler.runs()) only.count_ = 0;
    return &only;
  }

  void note_store(std::uintptr_t address, Bits value) {
    const int thread = controlled_thread->number;
    const Unobserved unobserved;
    stores_[count_++ % stores_.size()] = {address, {value, thread, current_stack()}};
  }

  void note_stale_load(const WeakMemory::Access& load, int missed, Bits seen) {
    const Unobserved unobserved;
    if (Timeline::Explanation* const explanation = add()) {
      explanation->size = load.size;
      explanation->seen = store_to(load.address, missed, seen);
      explanation->latest = store_to(load.address, 0, load.held);
    }
  }

  static void note_failed_exchange() {
    const Unobserved unobserved;
    add();
  }

 private:
  struct Stored {
    std::uintptr_t address;
    Timeline::Store store;
  };

  static Timeline::Stack current_stack() {
    Timeline::Stack stack{};
    backtrace(stack.data(), static_cast<int>(stack.size()));
    return stack;
  }

  // For the choice that was just taken. Null if the timeline has no room for one or the other.
  static Timeline::Explanation* add() {
    Timeline& record = timeline();
    if (record.choice_count == 0 || record.choice_count == record.all_choices.size() ||
        record.explanation_count == record.explanations.size())
      return nullptr;
    return &(record.explanations[record.explanation_count++] = {record.choices().back(),
                                                                current_stack()});
  }

  // The store that `later` others followed.
  Timeline::Store store_to(std::uintptr_t address, int later, Bits value) const {
    for (std::size_t back = 1; back <= std::min(count_, stores_.size()); ++back) {
      const Stored& stored = stores_[(count_ - back) % stores_.size()];
      if (stored.address == address && later-- == 0 && stored.store.value == value)
        return stored.store;
    }
    return {value, Timeline::Store::no_thread, {}};
  }

  std::array<Stored, 8192> stores_{};  // the latest ones
  std::size_t count_ = 0;
  std::uint64_t run_ = 0;
};

}  // namespace tablefuzz::threads
