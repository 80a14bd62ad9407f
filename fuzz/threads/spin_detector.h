// Tells a thread that spins from one that works, within one turn: a spin keeps returning to the
// same few steps. To take work for a spin raises no false alarm, but it ends the turn, so that some
// schedules are never tried.
#pragma once

#include <algorithm>

#include "tablefuzz/threads/timeline.h"

namespace tablefuzz::threads {

inline std::uintptr_t name_of(const Step& step) {
  return step.address ^ std::uintptr_t{step.site} << 32;
}

class SpinDetector {
 public:
  // `salt` varies the patience, so that a loop does not give way at the same step each time.
  void restart(std::uint64_t salt, bool spun_before) {
    *this = {};
    extra_patience_ = mix(salt) % 64;
    spun_before_ = spun_before;
  }

  bool spins_at(const Step& step) {
    const std::uintptr_t name = name_of(step);
    if (std::find(recent_.begin(), recent_.end(), name) != recent_.end()) {
      ++repeats_;
      ++idle_repeats_;
    } else {
      recent_[novel_++ % recent_.size()] = name;
      repeats_ = idle_repeats_ = 0;
    }
    return idle_repeats_ > most_idle_repeats + extra_patience_ ||
           repeats_ > (spun_before_ ? most_idle_repeats : most_repeats) + extra_patience_ ||
           ++steps_ > most_steps + extra_patience_;
  }

  // The last step changed memory or took a lock; it tried to, and failed.
  void count_change() { idle_repeats_ = 0; }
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
  std::uint32_t extra_patience_ = 0;
  bool spun_before_ = false;
};

}  // namespace tablefuzz::threads
