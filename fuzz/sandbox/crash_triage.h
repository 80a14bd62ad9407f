// Turns the death of a child, in the middle of a run, into a failure.
#pragma once

#include "tablefuzz/check/run.h"
#include "tablefuzz/sandbox/process.h"
#include "tablefuzz/sandbox/symbolizer.h"

namespace tablefuzz {

// Whether the text holds the first line of a crash's report.
bool opens_report(std::string_view text);

// For RunOptions::on_blow_up, in a child.
[[noreturn]] void exit_on_blow_up();

// Whether the failure ends the process that it happens in.
bool is_fatal(const Failure& failure);

class CrashTriage {
 public:
  // `command` is that of the Symbolizer.
  explicit CrashTriage(std::vector<std::string> command = {}) : symbolizer(std::move(command)) {}

  // Reads the output of a child that died. The result has no failure if the plan skips the broken
  // rule, or if the table gave up legally.
  Result examine(const Exit& exit, std::string_view output, const Progress& progress,
                 const Plan& plan);
  static Result hang(const Progress& progress, double seconds, const Plan& plan);

  Symbolizer symbolizer;
};

}  // namespace tablefuzz
