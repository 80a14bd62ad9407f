// What a script's `stale` and `fail-exchange` lines choose. Each line belongs to the last call that
// its thread has before it, and counts the chances that this call has. The lines of a thread of the
// table's own count from when the calls begin.
#pragma once

#include <algorithm>
#include <span>

#include "tablefuzz/check/run.h"

namespace tablefuzz::threads {

constexpr bool is_choice(Verb verb) { return verb == Verb::stale || verb == Verb::fail_exchange; }

class ScriptedChoices {
 public:
  struct Answer {
    std::uint32_t nth;  // from 1
    int amount;         // of stores to miss; 1 to fail; 0 if no line names this chance
  };

  void begin_calls(std::span<const ThreadCall> lines) {
    const bool has_any = std::any_of(lines.begin(), lines.end(), [](const ThreadCall& line) {
      return is_choice(line.call.verb);
    });
    lines_ = has_any ? lines : lines.first(0);
    threads_ = {};
  }
  void begin_call(int thread, std::size_t line) { threads_[thread] = {.first_line = line + 1}; }

  // Counts one more chance of this kind for the thread, which is at most limits::threads.
  Answer next(int thread, Verb verb) {
    Counts& counts = threads_[thread];
    const std::uint32_t nth = ++(verb == Verb::stale ? counts.loads : counts.exchanges);
    for (std::size_t index = counts.first_line; index < lines_.size(); ++index) {
      const Call& line = lines_[index].call;
      if (lines_[index].thread != thread) continue;
      if (info(line.verb).family != Family::schedule) break;
      if (line.verb == verb && line.numbers[0] == nth)
        return {nth, verb == Verb::stale ? static_cast<int>(line.numbers[1]) : 1};
    }
    return {nth, 0};
  }

 private:
  struct Counts {
    std::size_t first_line = 0;
    std::uint32_t loads = 0;
    std::uint32_t exchanges = 0;
  };

  std::span<const ThreadCall> lines_;  // empty if none is a choice
  std::array<Counts, limits::threads + 1> threads_;
};

}  // namespace tablefuzz::threads
