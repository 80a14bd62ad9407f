// How a baseline is timed: through a file that both it and the benchmark map into memory, so that
// the figures outlive a crash.
#pragma once

#include <cstdint>
#include <filesystem>

namespace baseline {

inline constexpr const char* meter_variable = "BASELINE_METER";

struct Meter {
  // From the benchmark.
  double time_limit;
  bool integers_only;

  // From the baseline. The clock starts with its first run, and stops with its first failure.
  double seconds;
  std::uint64_t runs;
  std::uint64_t operations;
  std::uint64_t operations_in_run;
  std::uint64_t operations_in_failure;  // Of the latest, which is the smallest; 0 before any.

  // Ends the process if time is up.
  void begin_run();
  void count_operation() {
    ++operations;
    ++operations_in_run;
  }
  void fail() { operations_in_failure = operations_in_run; }
};

// Makes the file, filled with zeros, if there is none.
Meter* map_meter(const std::filesystem::path& file);
void unmap_meter(Meter* mapped);

// That of this baseline.
Meter& meter();

}  // namespace baseline
