// One process of the user's command, under the supervisor.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "tablefuzz/sandbox/supervisor.h"
#include "tablefuzz/subjects/lua_process/transcript.h"

namespace tablefuzz::lua {

struct Watch {
  double seconds;  // of processor time, for which the program may print nothing
  std::size_t most_bytes;
  // Asked now and then. False ends the wait, and leaves the process running.
  std::function<bool()> carry_on;
  // After so long on the clock, the wait ends at the next sign of progress. Slowness is no failure.
  Seconds longest = Seconds::max();
};

// The command may be a wrapper that starts the real interpreter in a process group of its own, as
// `timeout` does. So it runs under a keeper process, which outlives this one just long enough to
// end every descendant and remove the program's file.
class Interpreter {
 public:
  // The shell runs `command` with the name of a file that holds `program` as its last argument.
  Interpreter(const std::string& command, const std::string& program, bool with_input);
  ~Interpreter();
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;

  void send(std::string_view line) { supervisor_->child.input.append(line) += '\n'; }

  // Reads the transcript until the process ends or the watch does. Returns what went wrong: a hang,
  // a blow-up, or any end but one with status 0 after `scripts` scripts.
  std::optional<Violation> watch(const Watch& watch, std::size_t scripts);

  Transcript transcript;

 private:
  std::string file_;
  int keeper_lives_ = -1;  // a pipe that only the keeper holds open
  Progress progress_;
  std::unique_ptr<Supervisor> supervisor_;
};

}  // namespace tablefuzz::lua
