// One running driver: sends it requests, and collects the lines that it answers.
#pragma once

#include "tablefuzz/subjects/driver/protocol.h"
#include "tablefuzz/subjects/process/watched_process.h"

namespace tablefuzz::driver {

// Requests, and the answers that have come so far.
struct Exchange {
  void add(const Protocol& protocol, const Request& request) {
    protocol.write(request, requests);
    words.push_back(request.word);
  }
  // Throws std::runtime_error for the first line that is no answer to its request.
  void check_answers(const Protocol& protocol) const;

  std::string requests;     // a line each
  std::vector<Word> words;  // of each request
  std::string answers;      // a line each
  std::size_t answered = 0;
  std::size_t sent_bytes = 0;

  // Why some requests have no answer.
  std::optional<Violation> death;
  bool was_too_slow = false;
  std::string log;  // the standard error of a driver that died
};

// How long to wait for answers.
struct WaitLimits {
  double silent_seconds;  // of processor time without an answer, which is a hang
  std::chrono::steady_clock::time_point deadline = std::chrono::steady_clock::time_point::max();
};

// Each member throws std::runtime_error if the driver does not start, or prints a wrong line.
class Connection {
 public:
  // Starts the driver. It is started again whenever it is needed after it has died.
  explicit Connection(std::string command);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  const std::string& command() const { return command_; }
  const Protocol& protocol() const { return protocol_; }
  // What the first start took, on the clock. It tells how slow the driver is.
  double start_seconds() const { return start_seconds_; }

  // Sends all the requests that have not been sent, without waiting in between.
  void send(Exchange& exchange, const WaitLimits& limits);
  // A driver that buffers its output loses some answers when it dies. So this repeats the exchange
  // in a new process, and sends the requests that had no answer one at a time.
  void find_fatal_request(Exchange& exchange, const WaitLimits& limits);
  // The next requests go to a new process, unless this one has had none.
  void renew();

 private:
  Protocol start();
  bool take_line(std::string_view line);
  bool send_up_to(std::size_t count, std::size_t bytes, Exchange& exchange,
                  const WaitLimits& limits);

  std::string command_;
  double start_seconds_ = 0;
  std::optional<std::string> greeting_;    // of the running process
  std::optional<std::string> early_line_;  // one that followed it unasked
  Exchange* exchange_ = nullptr;           // that is waiting for answers
  std::size_t awaited_ = 0;                // how many it is to have
  bool is_used_ = false;
  std::unique_ptr<process::WatchedProcess> process_;
  Protocol protocol_;
};

}  // namespace tablefuzz::driver
