// Runs batches of programs on the user's command: in a file of their own, or through the standard
// input of a process that is kept.
#pragma once

#include <chrono>

#include "tablefuzz/subjects/lua_process/interpreter.h"

namespace tablefuzz::lua {

// What is learned of a command before any script runs.
struct Command {
  // Throws std::runtime_error if it cannot run a trivial program.
  explicit Command(const std::string& shell_line);

  std::string line;
  Features features;
  double start_seconds = 0;
};

struct Batch {
  std::string sources;
  std::size_t scripts = 0;
};

struct Outcome {
  bool started = false;  // the batch was compiled
  std::vector<Rounds> ended;
  Rounds unfinished;  // of the script after those
  std::optional<Violation> death;
  std::string log;
};

class Runner {
 public:
  explicit Runner(const Command& command)
      : command_(command), may_serve_(command.features.has("input")) {}

  // With `anew`, in a process that has run nothing else, and to its exit.
  Outcome run(const Batch& batch, const Watch& watch, bool anew);
  bool keeps_a_process() const { return may_serve_; }

 private:
  bool start_server();

  const Command& command_;
  bool may_serve_;
  std::unique_ptr<Interpreter> server_;
};

// Whether a program of plain Lua runs to its end.
bool runs_quietly(const std::string& command, const std::string& program);

}  // namespace tablefuzz::lua
