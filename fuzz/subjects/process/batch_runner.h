// Tests a table in a process that is given whole programs to run. Nothing in this folder depends on
// their language. A driver, which is given single calls, needs only watched_process.h.
//
// Waiting for the answer to each call would make the pipe the limit, so calls are sent ahead and
// judged afterwards:
//
// 1. The subject writes out a script's calls in its own language, and lists in Questions what each
//    group of answers will be about (questions.h).
// 2. BatchRunner sends many scripts at once to a WatchedProcess, which collects the answers in a
//    Transcript and notices a crash, a hang or a blow-up of memory (watched_process.h).
// 3. Playback runs the script through the checker, on a table that gives the recorded answers
//    (playback.h).
//
// A language supplies a Protocol, and decodes the transcript's text into Answers.
// subjects/lua_process does that for Lua.
#pragma once

#include "tablefuzz/subjects/process/watched_process.h"

namespace tablefuzz::process {

// How to hand scripts to the user's command. `scripts` is the text of one or more, concatenated.
class Protocol {
 public:
  // A process that runs these scripts and exits.
  virtual Launch launch_for(std::string_view scripts) const = 0;
  // A server: a process that runs each request that it reads from its standard input.
  virtual Launch launch_server() const = 0;
  virtual std::string request_for(std::string_view scripts) const = 0;

  bool reads_input = false;  // whether a server is worth trying
  double start_seconds = 0;  // how long a process that does nothing takes, on the clock

 protected:
  ~Protocol() = default;
};

struct Batch {
  std::string scripts;
  std::size_t count = 0;
};

struct Outcome {
  Transcript transcript;
  std::optional<Violation> death;  // as from WatchedProcess::watch
};

// Keeps one server for all batches if it can, and otherwise starts a process for each.
class BatchRunner {
 public:
  explicit BatchRunner(const Protocol& protocol)
      : protocol_(protocol), may_serve_(protocol.reads_input) {}

  // The limits for a batch whose longest script makes about this many calls.
  Limits limits_for(std::int64_t calls, TimeLimit time_limit) const;
  // With `new_process`, the batch runs in a process that has run nothing else, and until it exits.
  Outcome run(const Batch& batch, const Limits& limits, bool new_process);
  bool uses_server() const { return may_serve_; }

 private:
  bool start_server();

  const Protocol& protocol_;
  bool may_serve_;
  std::unique_ptr<WatchedProcess> server_;
};

}  // namespace tablefuzz::process
