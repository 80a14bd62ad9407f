// Child processes that never outlive this one.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "tablefuzz/reproduce/shell.h"

namespace tablefuzz {

// How a child ended.
struct Exit {
  int code = 0;    // its exit status, if no signal ended it
  int signal = 0;  // the signal that did
  bool success() const { return code == 0 && signal == 0; }
};

// A forked child in a process group of its own, with no standard input, whose standard output and
// error are collected. It is killed when this object or this process goes.
class Child {
 public:
  using Body = std::function<int(int messages)>;

  // Runs `body` in the child, and exits with what it returns. `body` is given a socket for
  // messages, both ways.
  explicit Child(const Body& body);
  // Runs a program, found on PATH. One that cannot be started exits 127 and says why.
  explicit Child(const std::vector<std::string>& arguments);
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Collects what the child writes, for at most `timeout` or until a message comes. Returns how it
  // ended, once it has.
  std::optional<Exit> wait_for(std::chrono::milliseconds timeout);
  // Throws Interrupted.
  Exit wait();
  // Kills the child and its group.
  Exit kill();

  int message_socket() const { return message_pipe_; }
  std::chrono::nanoseconds cpu_time(bool with_descendants = false) const;
  std::size_t resident_bytes(bool with_descendants = false) const;

  // What has been collected. The caller may remove what it has read. Of more than 16 MiB of output,
  // only the end is kept.
  std::string output;
  std::string messages;
  // What the caller appends here is sent to the child's socket during `wait_for`.
  std::string input;
  // Whether `wait_for` also returns as soon as there is output.
  bool wakes_on_output = false;

 private:
  void collect();
  void send_input();
  std::vector<pid_t> processes(bool with_descendants) const;

  pid_t pid_ = -1;
  int output_pipe_ = -1;
  int message_pipe_ = -1;
  std::optional<Exit> exit_;
};

// Sets the sanitizers' options and turns off address randomisation, for the subjects' programs that
// this process starts. Their crashes can then be read, and repeated.
void prepare_for_subjects();

// Replaces this process with a program, found on PATH. If that fails, says why and returns 127.
int execute(const std::vector<std::string>& arguments);

// From now on, SIGINT, SIGTERM and SIGHUP only set the flag that `interrupted` reads.
void catch_interrupts();
bool interrupted();

// Thrown by whatever was waiting for a child when one of those signals came.
struct Interrupted : std::runtime_error {
  Interrupted() : std::runtime_error("interrupted") {}
};
void stop_if_interrupted();

}  // namespace tablefuzz
