// One run of the user's command on one program.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "tablefuzz/sandbox/process.h"

namespace tablefuzz::lua_programs {

// The command may be a wrapper that starts the real interpreter in a process group of its own, as
// `timeout` does. So it runs under a keeper process, which outlives this one just long enough to
// end every descendant and remove the program's file.
class Interpreter {
 public:
  // The shell runs `command` with the name of a file that holds `program` as its last argument.
  Interpreter(const std::string& command, const std::string& program, std::size_t most_bytes);
  ~Interpreter();
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  // Collects output for at most `timeout`. Returns how the command ended, once it has. Throws if it
  // could not be started.
  std::optional<Exit> wait_for(std::chrono::milliseconds timeout);

  std::string& output() { return keeper_->output; }
  // Whether it was ended for holding more than `most_bytes`.
  bool ran_out_of_memory() const;

 private:
  std::unique_ptr<Child> keeper_;
  int lifeline_ = -1;  // the keeper ends everything once this closes
};

}  // namespace tablefuzz::lua_programs
