#include "tablefuzz/sandbox/watchdog.h"

#include <algorithm>
#include <utility>

#include "tablefuzz/sandbox/crash_triage.h"

namespace tablefuzz {

std::chrono::nanoseconds Watchdog::limit() const {
  // Seconds for one call. It may pass over every entry, and under a hopeless hash do so for each.
  struct Allowance {
    double base;
    double per_entry;
    double per_pair;
    double most_for_pairs;
  };
  const Allowance allowed = patience_ == Patience::brief ? Allowance{0.05, 3e-6, 2e-9, 5}
                                                         : Allowance{1.5, 40e-6, 80e-9, 600};
  const auto entries = static_cast<double>(progress_.entries.load());
  double seconds = allowed.base + allowed.per_entry * entries;
  if (progress_.may_crowd) {
    seconds += std::min(allowed.per_pair * entries * entries, allowed.most_for_pairs);
  }
  return std::chrono::duration_cast<std::chrono::nanoseconds>(
      std::chrono::duration<double>(factor_ * seconds));
}

bool Watchdog::is_hung(const Child& child) {
  const std::uint64_t beats = progress_.beats;
  const std::chrono::nanoseconds cpu = child.cpu_time();
  if (!progress_.running || beats != beats_) {
    beats_ = progress_.running ? std::optional(beats) : std::nullopt;
    cpu_at_beat_ = cpu;
    idle_looks_ = 0;
    return false;
  }
  // A deadlock takes no processor time at all.
  constexpr int idle_factor = 4;
  idle_looks_ = std::exchange(cpu_at_look_, cpu) == cpu ? idle_looks_ + 1 : 0;
  const auto is_overdue = [&] {
    return cpu - cpu_at_beat_ > limit() || idle_looks_ * interval > idle_factor * limit();
  };
  // A sanitizer takes its time over a deep stack, and the process then ends by itself.
  if (is_overdue() && opens_report(child.output)) patience_ = Patience::full;
  return is_overdue();
}

}  // namespace tablefuzz
