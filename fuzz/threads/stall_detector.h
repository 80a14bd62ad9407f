// Notices that the threads keep running although no call returns. That is a stall, unless one call
// is still reaching new addresses, as it does when it works through a large table.
#pragma once

#include <bitset>
#include <utility>

#include "tablefuzz/threads/timeline.h"

namespace tablefuzz::threads {

// Everything is counted since a call last returned.
class StallDetector {
 public:
  void restart() {
    steps_ = turns_ = changes_ = 0;
    if (std::exchange(has_sampled_, false)) sampled_.reset();
  }

  void count_step(const Step& step) {
    if (++steps_ <= steps_before_sampling) return;
    const std::uint64_t hash = mix(step.identity());
    if (hash % steps_per_sample != 0) return;
    auto seen = sampled_[hash / steps_per_sample % sampled_.size()];
    if (!seen) steps_ = steps_before_sampling;
    seen = has_sampled_ = true;
  }
  void count_turn() { ++turns_; }
  // A step changed memory or took a lock.
  void count_change() { ++changes_; }

  std::uint64_t turns() const { return turns_; }
  // For tables of up to this many entries.
  bool is_stalled(std::uint64_t entries) const {
    return steps_ + steps_per_turn * turns_ >= most_steps + most_steps_per_entry * entries;
  }
  // Whether the threads change memory, as in a livelock, or only wait for each other.
  bool keeps_changing() const { return changes_ > turns_ / 4; }

 private:
  static constexpr std::uint64_t most_steps = 1'000'000;
  static constexpr std::uint64_t most_steps_per_entry = 2'000;
  static constexpr std::uint64_t steps_per_turn = 200;  // the end of a turn counts as this many
  static constexpr std::uint64_t steps_before_sampling = 100'000;
  static constexpr std::uint64_t steps_per_sample = 16;

  std::uint64_t steps_ = 0;
  std::uint64_t turns_ = 0;
  std::uint64_t changes_ = 0;
  // One in 16 of a long call's distinct steps. Each new one sets `steps_` back.
  std::bitset<1 << 20> sampled_;
  bool has_sampled_ = false;
};

}  // namespace tablefuzz::threads
