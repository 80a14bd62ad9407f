#include "tablefuzz/subjects/driver/connection.h"

#include <fmt/format.h>

#include <thread>

#include "tablefuzz/check/spelling.h"

namespace tablefuzz::driver {
namespace {

using Clock = std::chrono::steady_clock;

// The longest answer is this, and the second for each request of the exchange.
constexpr std::size_t most_answer_bytes = std::size_t{16} << 20;
constexpr std::size_t answer_bytes_per_request = 128;
constexpr std::size_t most_bytes_of_all_answers = std::size_t{1} << 30;

// Removes it from the front of `lines`.
std::string_view take_first_line(std::string_view& lines) {
  const std::string_view line = lines.substr(0, lines.find('\n'));
  lines.remove_prefix(std::min(line.size() + 1, lines.size()));
  return line;
}

// The length of the first `count` lines.
std::size_t bytes_of_lines(std::string_view lines, std::size_t count) {
  std::string_view rest = lines;
  for (; count > 0; --count) take_first_line(rest);
  return lines.size() - rest.size();
}

std::string request_at(const Exchange& exchange, std::size_t index) {
  std::string_view rest = exchange.requests;
  rest.remove_prefix(bytes_of_lines(rest, index));
  return excerpt(take_first_line(rest));
}

std::runtime_error wrong_line(std::string_view what, std::string_view sent,
                              std::string_view came_back, std::string_view expected) {
  return std::runtime_error(
      fmt::format("the driver {}\n  sent:      {}\n  came back: {}\n  expected:  {}\n"
                  "Its standard output is for answers alone. Other text goes to standard error.",
                  what, sent, excerpt(came_back), expected));
}

}  // namespace

void Exchange::check_answers(const Protocol& protocol) const {
  Reply reply;
  std::string_view lines = answers;
  for (std::size_t index = 0; index < answered; ++index) {
    const std::string_view line = take_first_line(lines);
    if (protocol.read(words[index], line, reply)) continue;
    throw wrong_line("printed a line that is no answer", request_at(*this, index), line,
                     Protocol::form_of_answer(words[index]));
  }
}

Connection::Connection(std::string command) : command_(std::move(command)) {
  if (trimmed(command_).empty()) throw std::runtime_error("--driver needs a command");
  const Clock::time_point began = Clock::now();
  protocol_ = start();
  start_seconds_ = Seconds(Clock::now() - began).count();
}

Protocol Connection::start() {
  constexpr double longest_start = 20;
  constexpr std::string_view nothing = "nothing yet";
  constexpr std::string_view wanted = "tablefuzz-driver 1, and then the calls that it serves";
  greeting_.reset();
  exchange_ = nullptr;
  is_used_ = false;
  auto started = std::make_unique<process::WatchedProcess>(process::Launch{
      .command = command_,
      .read_line = [this](std::string_view line, process::Transcript&) { return take_line(line); },
      .with_input = true,
      .separates_log = true});
  const auto in_time = process::true_for(longest_start);
  const auto is_waiting = [&] {
    return !greeting_ && in_time() && started->unfinished_line().size() <= most_answer_bytes;
  };
  const std::optional<Violation> death =
      started->watch({.silent_seconds = longest_start, .keep_waiting = is_waiting}, 1);
  if (!greeting_) {
    const std::string_view printed = started->unfinished_line();
    const bool ended = death && death->rule == Rule::crash;
    throw std::runtime_error(fmt::format(
        "the driver `{}` did not start: {}\n  sent:      {}\n  came back: {}\n  expected:  {}\n{}",
        command_,
        ended ? "it ended with " + death->symptom
        : printed.size() > most_answer_bytes
            ? fmt::format("its first line is longer than the limit of {} MiB",
                          most_answer_bytes >> 20)
            : fmt::format("it printed no whole line in {} s; does it flush its output?",
                          longest_start),
        nothing, printed.empty() ? "nothing" : excerpt(printed), wanted, started->transcript.log));
  }
  std::optional<Protocol> protocol;
  try {
    protocol = Protocol::of_greeting(*greeting_);
  } catch (const std::runtime_error& error) {
    throw wrong_line("has a greeting that cannot be used", nothing, *greeting_, error.what());
  }
  if (!protocol) throw wrong_line("did not begin with its greeting", nothing, *greeting_, wanted);
  if (early_line_)
    throw wrong_line("printed more than its greeting", nothing, *early_line_, "no more lines");
  process_ = std::move(started);
  return *std::move(protocol);
}

bool Connection::take_line(std::string_view line) {
  if (exchange_ == nullptr) {
    if (!early_line_) (greeting_ ? early_line_ : greeting_) = line;
    return true;
  }
  if (exchange_->answered == awaited_) {
    exchange_->check_answers(protocol_);
    throw wrong_line("printed more lines than it was sent", request_at(*exchange_, awaited_ - 1),
                     line, "one line for each call");
  }
  exchange_->answers.append(line) += '\n';
  ++exchange_->answered;
  return true;
}

void Connection::renew() {
  if (is_used_) process_.reset();
}

// Sends the first `count` requests, which end at `bytes`. Returns whether all were answered.
bool Connection::send_up_to(std::size_t count, std::size_t bytes, Exchange& exchange,
                            const WaitLimits& limits) {
  constexpr std::size_t piece_bytes = 256 << 10;
  if (!process_) start();
  // The process is moved into a local, so that an exception ends it.
  std::unique_ptr<process::WatchedProcess> running = std::move(process_);
  is_used_ = true;
  exchange_ = &exchange;
  awaited_ = count;
  if (exchange.sent_bytes == 0) running->transcript.log.clear();

  const auto refuse_endless_answer = [&] {
    const std::size_t most = most_answer_bytes + answer_bytes_per_request * count;
    const bool is_one_line = running->unfinished_line().size() > most;
    if (!is_one_line && exchange.answers.size() <= most_bytes_of_all_answers) return;
    exchange.check_answers(protocol_);
    throw wrong_line("gave an answer that is too long", request_at(exchange, exchange.answered),
                     running->unfinished_line(),
                     is_one_line
                         ? fmt::format("a line within the limit of {} MiB", most >> 20)
                         : fmt::format("a script's answers to be within the limit of {} MiB",
                                       most_bytes_of_all_answers >> 20));
  };
  std::size_t answered_before = SIZE_MAX;
  const auto keep_waiting = [&] {
    if (exchange.answered == count) return false;
    refuse_endless_answer();
    if (exchange.sent_bytes < bytes && running->unsent_bytes() < piece_bytes) {
      const std::size_t size = std::min(piece_bytes, bytes - exchange.sent_bytes);
      running->send(std::string_view(exchange.requests).substr(exchange.sent_bytes, size));
      exchange.sent_bytes += size;
    }
    // Waking for each line of a driver that flushes them all would cost more than its calls do.
    constexpr std::size_t few_lines = 32;
    const std::size_t before = std::exchange(answered_before, exchange.answered);
    if (before < exchange.answered && exchange.answered < before + few_lines &&
        exchange.answered + few_lines < count)
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    exchange.was_too_slow = Clock::now() > limits.deadline;
    return !exchange.was_too_slow;
  };
  exchange.death =
      running->watch({.silent_seconds = limits.silent_seconds, .keep_waiting = keep_waiting}, 1);
  if (exchange.death) exchange.log = running->transcript.log;
  if (exchange.death || exchange.was_too_slow) return false;
  process_ = std::move(running);
  return true;
}

void Connection::send(Exchange& exchange, const WaitLimits& limits) {
  send_up_to(exchange.words.size(), exchange.requests.size(), exchange, limits);
}

void Connection::find_fatal_request(Exchange& exchange, const WaitLimits& limits) {
  Exchange again{exchange.requests, exchange.words};
  std::size_t count = std::max<std::size_t>(exchange.answered, 1);
  std::size_t bytes = bytes_of_lines(again.requests, count);
  while (send_up_to(count, bytes, again, limits) && count < again.words.size()) {
    ++count;
    bytes = again.requests.find('\n', bytes) + 1;
  }
  // A hang or a blow-up counts only if it recurs, since many slow calls, or earlier scripts, may
  // have caused it.
  if (again.death || exchange.death.value().rule != Rule::crash) exchange = std::move(again);
}

}  // namespace tablefuzz::driver
