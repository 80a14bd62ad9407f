// Guards what the harness shares with the threads that a table starts. A std::mutex would not do:
// the scheduler would take it for one of the table's, and ThreadSanitizer for an ordering.
#pragma once

#include <atomic>

namespace tablefuzz::detail {

class SpinLock {
 public:
  explicit SpinLock(std::atomic_flag& in_use) : in_use_(in_use) {
    while (in_use_.test_and_set(std::memory_order_acquire)) continue;
  }
  ~SpinLock() { in_use_.clear(std::memory_order_release); }
  SpinLock(const SpinLock&) = delete;
  SpinLock& operator=(const SpinLock&) = delete;

 private:
  std::atomic_flag& in_use_;
};

}  // namespace tablefuzz::detail
