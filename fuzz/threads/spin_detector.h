// Tells a thread that spins from one that works, within one turn: a spin keeps returning to the
// same few steps. Mistaking work for a spin raises no false alarm. It only ends the turn, so that
// some schedules are never tried.
#pragma once

#include <algorithm>

#include "tablefuzz/threads/timeline.h"

namespace tablefuzz::threads {

class SpinDetector {
 public:
  // `salt` varies the limits a little, so that a loop does not end its turn at the same step each
  // time. A thread that `spun_before` is allowed fewer repeats.
  void restart(std::uint64_t salt, bool spun_before) {
    *this = {};
    jitter_ = mix(salt) % 64;
    spun_before_ = spun_before;
  }

  bool spins_at(const Step& step) {
    const std::uintptr_t name = step.identity();
    if (std::find(recent_.begin(), recent_.end(), name) != recent_.end()) {
      ++repeats_;
      ++idle_repeats_;
    } else {
      recent_[novel_++ % recent_.size()] = name;
      repeats_ = idle_repeats_ = 0;
    }
    return idle_repeats_ > most_idle_repeats + jitter_ ||
           repeats_ > (spun_before_ ? most_idle_repeats : most_repeats) + jitter_ ||
           ++steps_ > most_steps + jitter_;
  }

  // The last step changed memory or took a lock.
  void count_change() { idle_repeats_ = 0; }
  // The last step tried to do that, and failed.
  void count_failure() { idle_repeats_ += most_idle_repeats / 4; }

 private:
  // A loop that reads one counter for each entry of a small table stays within this.
  static constexpr std::uint32_t most_idle_repeats = 256;
  // A loop that locks and unlocks may be polling, but is more often a search.
  static constexpr std::uint32_t most_repeats = 8192;
  // This ends the turn of a loop that is too varied to be recognised.
  static constexpr std::uint32_t most_steps = 16'384;

  std::array<std::uintptr_t, 8> recent_{};
  std::uint32_t novel_ = 0;
  std::uint32_t repeats_ = 0;
  std::uint32_t idle_repeats_ = 0;  // since the last change
  std::uint32_t steps_ = 0;
  std::uint32_t jitter_ = 0;
  bool spun_before_ = false;
};

}  // namespace tablefuzz::threads
