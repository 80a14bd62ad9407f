// Tells a call that will never return from one that is slow.
#pragma once

#include "tablefuzz/sandbox/backend.h"
#include "tablefuzz/sandbox/process.h"

namespace tablefuzz {

// It counts the child's processor time, so a busy machine or a suspended one raises no alarm.
class Watchdog {
 public:
  static constexpr std::chrono::milliseconds interval{10};

  // `factor` stretches the patience.
  Watchdog(const Progress& progress, Patience patience, int factor = 1)
      : progress_(progress), patience_(patience), factor_(factor) {}

  // Call about once an interval.
  bool is_hung(const Child& child);
  std::chrono::nanoseconds limit() const;

 private:
  const Progress& progress_;
  Patience patience_;
  int factor_;
  std::optional<std::uint64_t> beats_;
  std::chrono::nanoseconds cpu_at_beat_{};
  std::chrono::nanoseconds cpu_at_look_{};
  int idle_looks_ = 0;
};

}  // namespace tablefuzz
