// Tells ThreadSanitizer what fences order, since it takes no account of them itself.
//
// The sanitizer keeps a vector clock for each fiber, and a fiber need never run any code. So each
// thread has two, which serve as the clocks that fences need. One is the thread as it was at its
// last release fence, and releases each atomic that the thread then writes. The other acquires each
// atomic that the thread reads, and the thread catches up with it at an acquire fence.
#pragma once

#include "tablefuzz/threads/hooks/hooks.h"

namespace tablefuzz::threads {

class Fences {
 public:
  // Null if no other thread can be running the table's code.
  static Fences* of_this_thread(const Scheduler& scheduler) {
    static std::array<Fences, Scheduler::most_threads> all;
    if (scheduler.is_alone()) return nullptr;
    Fences& fences = all[controlled_thread->number];
    // What an earlier run did must not decide what this one finds.
    if (std::exchange(fences.run_, scheduler.runs()) != scheduler.runs()) fences.released_ = false;
    return &fences;
  }

  void after_read(const volatile void* address, int order) {
    if (!acquires(order)) call_on(reader_, __tsan_acquire, address);
  }
  void after_write(const volatile void* address, int order) {
    if (released_ && !releases(order)) call_on(writer_, __tsan_release, address);
  }

  void fence(int order) {
    if (acquires(order) && reader_ != nullptr) visit(reader_, unordered, ordered);
    if (!releases(order)) return;
    visit(writer_, ordered, unordered);
    released_ = true;
  }

 private:
  // Whether a switch of fibers orders what came before it in one with what follows in the other.
  static constexpr unsigned ordered = 0;
  static constexpr unsigned unordered = 1;

  // Gives the fiber that was current.
  static void* enter(void*& fiber, unsigned ordering) {
    if (fiber == nullptr) {
      const Unobserved unobserved;
      fiber = __tsan_create_fiber(0);
    }
    void* const thread = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(fiber, ordering);
    return thread;
  }
  static void visit(void*& fiber, unsigned there, unsigned back) {
    __tsan_switch_to_fiber(enter(fiber, there), back);
  }
  static void call_on(void*& fiber, void (*function)(void*), const volatile void* address) {
    void* const thread = enter(fiber, unordered);
    function(const_cast<void*>(address));
    __tsan_switch_to_fiber(thread, unordered);
  }

  void* writer_ = nullptr;
  void* reader_ = nullptr;
  bool released_ = false;
  std::uint64_t run_ = 0;
};

}  // namespace tablefuzz::threads
