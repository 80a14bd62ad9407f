// One process of the user's command: starts it, reads what it prints, and tells how it died.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tablefuzz/sandbox/supervisor.h"

namespace tablefuzz::process {

// What one pass through a script printed. A script may be repeated in a loop, for a JIT to compile.
struct Round {
  std::int64_t number = 1;
  std::string answers;               // still in the protocol's encoding
  std::optional<std::string> error;  // the message of an error that ended the script
};

// The first round of a script, and each later one whose answers differed from the round before.
using Rounds = std::vector<Round>;

// What a process has printed for one batch.
struct Transcript {
  bool started = false;       // the process has read and compiled the batch
  std::vector<Rounds> ended;  // for each script that has run to its end
  Rounds unfinished{1};       // for the script after those
  std::string log;            // the last 16 KiB of output that was no part of the protocol
};

// The shell runs `command`, with the name of a temporary file as its last argument.
struct Launch {
  std::string command;
  std::string file_text;
  std::string_view file_suffix;
  // Adds a line of output to the transcript. Returns false if it is no part of the protocol.
  bool (*read_line)(std::string_view line, Transcript& transcript);
  bool with_input = false;  // WatchedProcess::send writes to its standard input
};

struct Limits {
  static constexpr std::size_t base_bytes = std::size_t{2} << 30;

  // It is a hang if the process uses this much processor time and prints no line of the protocol.
  double silent_seconds;
  std::size_t most_bytes = base_bytes;  // resident, with its descendants
  // Polled during the wait. If it returns false, the wait ends and the process goes on running.
  std::function<bool()> keep_waiting = [] { return true; };
  // After this long on the clock, the wait ends at the next sign of progress. That is no failure.
  Seconds longest_wait = Seconds::max();
};

// A function that returns true until this many seconds have passed on the clock.
std::function<bool()> true_for(double seconds);

// The command may be a wrapper that starts the real program in a process group of its own, as
// `timeout` does. So it runs under a keeper: a process that ends every descendant and removes the
// temporary file, even if this process is killed.
class WatchedProcess {
 public:
  explicit WatchedProcess(const Launch& launch);
  ~WatchedProcess();
  WatchedProcess(const WatchedProcess&) = delete;
  WatchedProcess& operator=(const WatchedProcess&) = delete;

  void send(std::string_view line) { supervisor_->child.input.append(line) += '\n'; }

  // Reads output into the transcript until the process exits or a limit ends the wait. Returns its
  // death, if it died: a hang, too much memory, or any exit but one with status 0 after `scripts`
  // scripts have ended.
  std::optional<Violation> watch(const Limits& limits, std::size_t scripts);

  Transcript transcript;

 private:
  bool read_whole_lines(std::string& output);

  decltype(Launch::read_line) read_line_;
  std::string file_;
  int keeper_pipe_ = -1;  // reading it blocks until the keeper has exited
  Progress progress_;
  std::unique_ptr<Supervisor> supervisor_;
};

}  // namespace tablefuzz::process
