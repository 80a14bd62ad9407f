// Runs a generated program under a watchdog, and turns a bad end into a violation.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>

#include "transcript.h"

namespace tablefuzz::lua_programs {

struct Watch {
  // How long the program may say nothing: before its first line, and from then on.
  std::chrono::milliseconds first_silence;
  std::chrono::milliseconds silence;
  std::size_t most_bytes;
  // Asked now and then, with how long the current script has run. False ends the run unjudged.
  std::function<bool(std::chrono::milliseconds)> carry_on;
};

struct Outcome {
  Transcript transcript;
  // A crash, a hang or a blow-up: anything but ending all `scripts` and exiting with status 0.
  std::optional<Violation> death;
  bool given_up = false;
};

Outcome run_watched(const std::string& command, const std::string& program, std::size_t scripts,
                    const Watch& watch);

}  // namespace tablefuzz::lua_programs
