// One process of the user's command: starts it, reads what it prints, and tells how it died.
#pragma once

#include <array>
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

struct Launch {
  std::string command;  // a line for the shell
  // If there is a suffix, the text goes into a temporary file, whose name is the last argument.
  std::string file_text = {};
  std::string_view file_suffix = {};
  // Takes a line of output. Returns false if it is no part of the protocol.
  std::function<bool(std::string_view line, Transcript& transcript)> read_line;
  bool with_input = false;     // WatchedProcess::send writes to its standard input
  bool separates_log = false;  // its standard error goes to the log, and never to `read_line`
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

// Whether a death from WatchedProcess::watch is a hang in which the process waited, and did not
// spin.
bool hangs_asleep(const Violation& death);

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

  // The text is written while `watch` waits.
  void send(std::string_view text) { supervisor_->child.input.append(text); }
  std::size_t unsent_bytes() const { return supervisor_->child.input.size(); }
  // What it has printed since its last line break.
  std::string_view unfinished_line() const { return unread(); }

  // Reads output into the transcript until the process exits or a limit ends the wait. Returns its
  // death, if it died: a hang, too much memory, or any exit but one with status 0 after `scripts`
  // scripts have ended.
  std::optional<Violation> watch(const Limits& limits, std::size_t scripts);

  Transcript transcript;

 private:
  std::string& unread() const;
  bool read_whole_lines();

  decltype(Launch::read_line) read_line_;
  bool separates_log_;
  std::chrono::steady_clock::time_point memory_measured_ = std::chrono::steady_clock::now();
  std::string file_;
  int keeper_pipe_ = -1;  // reading it blocks until the keeper has exited
  Progress progress_;
  std::unique_ptr<Supervisor> supervisor_;
};

// A search's process is killed when its time is up, and its keepers then need a moment to clean up.
// Destroying this waits for every keeper that was started while it lived, in any descendant.
class KeeperWait {
 public:
  KeeperWait();
  ~KeeperWait();
  KeeperWait(const KeeperWait&) = delete;
  KeeperWait& operator=(const KeeperWait&) = delete;

 private:
  std::array<int, 2> pipe_{};  // each fork holds the end to write
};

}  // namespace tablefuzz::process
