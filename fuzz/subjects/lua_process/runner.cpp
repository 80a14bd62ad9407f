#include "tablefuzz/subjects/lua_process/runner.h"

#include <fmt/core.h>

#include "lua_files.h"
#include "tablefuzz/subjects/lua_process/program.h"

namespace tablefuzz::lua {
namespace {

// For a runtime that compiles itself on its first start.
constexpr double longest_start = 20;
constexpr std::size_t start_bytes = std::size_t{2} << 30;

std::string trimmed(std::string text) {
  constexpr std::string_view blanks = " \t\r\n";
  text.erase(text.find_last_not_of(blanks) + 1);
  return text.erase(0, text.find_first_not_of(blanks));
}

std::string first_lines(const std::string& log) {
  constexpr std::size_t most_bytes = 600;
  const std::size_t end = log.find('\n', most_bytes);
  return end == std::string::npos ? log : log.substr(0, end) + "\n...";
}

// True until this long has passed on the clock.
auto within(double seconds) {
  return [end = std::chrono::steady_clock::now() + Seconds(seconds)] {
    return std::chrono::steady_clock::now() < end;
  };
}

}  // namespace

Command::Command(const std::string& shell_line) : line(trimmed(shell_line)) {
  if (line.empty()) throw std::runtime_error("--lua needs a command");
  const auto began = std::chrono::steady_clock::now();
  Interpreter probe(line, std::string(runtime_lua) + probe_lua, false);
  const std::optional<Violation> death =
      probe.watch({longest_start, start_bytes, within(longest_start)}, 1);
  start_seconds = Seconds(std::chrono::steady_clock::now() - began).count();
  if (death || start_seconds >= longest_start) {
    throw std::runtime_error(trimmed(
        fmt::format("`{} FILE` cannot run a trivial Lua program: {}\n{}", line,
                    death ? death->got : "no end after 20 s", first_lines(probe.transcript.log))));
  }
  features = probe.transcript.features;
}

// A wrapper may keep the input from the interpreter, or its output from us until it ends.
bool Runner::start_server() {
  server_ =
      std::make_unique<Interpreter>(command_.line, std::string(runtime_lua) + "serve()\n", true);
  server_->send(batch_of(""));
  const double seconds = 1 + 4 * command_.start_seconds;
  const auto in_time = within(seconds);
  server_->watch({seconds, start_bytes, [&] { return in_time() && !server_->transcript.started; }},
                 1);
  may_serve_ = server_->transcript.started;
  if (!may_serve_) server_.reset();
  return may_serve_;
}

Outcome Runner::run(const Batch& batch, const Watch& watch, bool anew) {
  // Even a slow compiler reads this much in a second.
  constexpr double source_bytes = 100'000;
  const bool served = !anew && may_serve_ && (server_ || start_server());
  // Taken, so that it is ended if this throws.
  std::unique_ptr<Interpreter> interpreter = served ? std::move(server_) : nullptr;
  if (served) {
    interpreter->transcript = {};
    interpreter->send(batch_of(batch.sources));
  } else {
    interpreter = std::make_unique<Interpreter>(
        command_.line,
        fmt::format("{}run_batch(function(...) {}end)\n", runtime_lua, batch_of(batch.sources)),
        false);
  }
  Transcript& transcript = interpreter->transcript;
  const auto is_done = [&] { return served && transcript.ended.size() == batch.scripts; };
  const double start = watch.seconds + 4 * command_.start_seconds +
                       static_cast<double>(batch.sources.size()) / source_bytes;
  Outcome outcome;
  bool going = true;
  const auto goes_on = [&] { return going = going && watch.carry_on(); };
  outcome.death = interpreter->watch(
      {start, watch.most_bytes, [&] { return !transcript.started && goes_on(); }}, batch.scripts);
  if (!outcome.death) {
    outcome.death = interpreter->watch(
        {watch.seconds, watch.most_bytes, [&] { return !is_done() && goes_on(); }, watch.longest},
        batch.scripts);
  }
  if (served && outcome.death && !transcript.started) {
    // Either it could not compile the batch, or it could not read it.
    interpreter.reset();
    outcome = run(batch, watch, true);
    may_serve_ = !outcome.started;
    return outcome;
  }
  outcome.started = transcript.started;
  const bool is_kept = is_done() && !outcome.death;
  outcome.ended = std::move(transcript.ended);
  outcome.unfinished = std::move(transcript.current);
  outcome.log = std::move(transcript.log);
  if (is_kept) server_ = std::move(interpreter);
  return outcome;
}

bool runs_quietly(const std::string& command, const std::string& program) {
  constexpr double time_limit = 10;
  // A launcher may report an error and still exit with status 0. The program may return early.
  Interpreter interpreter(
      command,
      fmt::format("local function main() {}end main() print(\"@table\" .. \"fuzz| Z\")\n", program),
      false);
  return !interpreter.watch({time_limit, start_bytes, [] { return true; }}, 1);
}

}  // namespace tablefuzz::lua
