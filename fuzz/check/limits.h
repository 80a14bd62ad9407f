// The limits on one run's memory, time and work.
#pragma once

#include "tablefuzz/check/heap.h"
#include "tablefuzz/check/run.h"

namespace tablefuzz::check {

class CheckedTable;

class RunLimits {
 public:
  RunLimits(const Script& script, const Plan& plan, const RunOptions& options, Progress& progress,
            Environment& environment, HeapMeter& heap);
  RunLimits(const RunLimits&) = delete;
  RunLimits& operator=(const RunLimits&) = delete;

  // Raises the memory limit, and the watchdog's time limit, to suit tables of this many entries.
  void allow_for(std::size_t entries) {
    if (entries > allowed_entries_) raise(entries);
  }
  std::size_t most_entries() const { return allowed_entries_; }

  // Whether an allocation was refused for the memory limit, and if so whether colliding keys
  // explain that.
  bool out_of_memory() const { return meters_.cap_reached; }
  bool collisions_explain_growth() const { return progress_.grew_for_collisions; }
  Violation blow_up() const;
  void note(HugeCount state) { progress_.huge_count = state; }
  bool was_granted_huge_count() const { return progress_.huge_count == HugeCount::granted; }

  // Which of RunOptions::time_limit and work_limit the run has passed, if any.
  Stop passed_limit();

  // The table of the call in progress, if that call may need more room.
  CheckedTable* growing = nullptr;

 private:
  void raise(std::size_t entries);
  bool lift_memory_limit();

  const Plan& plan_;
  const RunOptions& options_;
  Progress& progress_;
  Environment::Meters& meters_;
  HeapMeter& heap_;
  bool low_memory_limit_ = false;
  std::size_t string_bytes_ = 0;  // of all the strings that the script gives the table
  std::size_t allowed_entries_ = 0;
  std::optional<std::chrono::milliseconds> deadline_;
};

}  // namespace tablefuzz::check
