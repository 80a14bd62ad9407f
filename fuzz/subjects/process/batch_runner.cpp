#include "tablefuzz/subjects/process/batch_runner.h"

namespace tablefuzz::process {

Limits BatchRunner::limits_for(std::int64_t calls, TimeLimit time_limit) const {
  constexpr double seconds_per_call = 5e-6;
  constexpr std::size_t bytes_per_call = 128;
  const double base = time_limit == TimeLimit::full ? 4 + 10 * protocol_.start_seconds : 0.3;
  return {base + seconds_per_call * static_cast<double>(calls),
          Limits::base_bytes + bytes_per_call * calls};
}

// The server must acknowledge an empty batch in time. That fails if a wrapper in the command does
// not pass its input on, or holds back the output until the process ends.
bool BatchRunner::start_server() {
  server_ = std::make_unique<WatchedProcess>(protocol_.launch_server());
  server_->send(protocol_.request_for("") + '\n');
  const double seconds = 1 + 4 * protocol_.start_seconds;
  const auto in_time = true_for(seconds);
  const auto is_waiting = [&] { return in_time() && !server_->transcript.started; };
  server_->watch({.silent_seconds = seconds, .keep_waiting = is_waiting}, 1);
  may_serve_ = server_->transcript.started;
  if (!may_serve_) server_.reset();
  return may_serve_;
}

Outcome BatchRunner::run(const Batch& batch, const Limits& limits, bool new_process) {
  const bool served = !new_process && may_serve_ && (server_ || start_server());
  // The server is moved into a local, so that an exception ends it.
  std::unique_ptr<WatchedProcess> running =
      served ? std::move(server_)
             : std::make_unique<WatchedProcess>(protocol_.launch_for(batch.scripts));
  Transcript& transcript = running->transcript;
  if (served) {
    transcript = {};
    running->send(protocol_.request_for(batch.scripts) + '\n');
  }
  const auto is_done = [&] { return served && transcript.ended.size() == batch.count; };
  bool wanted = true;
  const auto is_wanted = [&] { return wanted = wanted && limits.keep_waiting(); };

  // Starting up and compiling the batch have a longer limit than any call.
  constexpr double slowest_bytes_per_second = 100'000;
  Limits starting{limits.silent_seconds + 4 * protocol_.start_seconds +
                      static_cast<double>(batch.scripts.size()) / slowest_bytes_per_second,
                  limits.most_bytes, [&] { return !transcript.started && is_wanted(); }};
  std::optional<Violation> death = running->watch(starting, batch.count);
  if (!death) {
    Limits calling = limits;
    calling.keep_waiting = [&] { return !is_done() && is_wanted(); };
    death = running->watch(calling, batch.count);
  }
  if (served && death && !transcript.started) {
    // The server could either not compile the batch or not read it. If a new process can start the
    // batch, reading was at fault, and servers are given up.
    running.reset();
    Outcome again = run(batch, limits, true);
    may_serve_ = !again.transcript.started;
    return again;
  }
  if (is_done() && !death) server_ = std::move(running);
  return {std::move(transcript), std::move(death)};
}

}  // namespace tablefuzz::process
