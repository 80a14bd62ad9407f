#include "watch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "interpreter.h"

namespace tablefuzz::lua_programs {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;
using std::chrono::duration_cast;
using std::chrono::milliseconds;

std::optional<Violation> death_of(Exit exit, bool finished) {
  if (exit.success() && finished) return std::nullopt;
  const std::string how =
      exit.signal != 0
          ? fmt::format("SIG{}",
                        sigabbrev_np(exit.signal) != nullptr ? sigabbrev_np(exit.signal) : "RT")
          : fmt::format("exit status {}", exit.code);
  return Violation{Rule::crash, how, "the program to run to its end and exit with status 0",
                   finished ? how + " after its last line" : how + " before its end"};
}

}  // namespace

Outcome run_watched(const std::string& command, const std::string& program, std::size_t scripts,
                    const Watch& watch) {
  constexpr milliseconds slice = 20ms;
  Outcome outcome;
  Transcript& transcript = outcome.transcript;
  Interpreter interpreter(command, program, watch.most_bytes);
  Clock::duration silent{};
  Clock::time_point script_began = Clock::now();
  while (true) {
    const Clock::time_point before = Clock::now();
    const std::size_t begun = transcript.runs.size();
    const std::optional<Exit> exit = interpreter.wait_for(slice);
    std::string& output = interpreter.output();
    if (exit && !output.empty() && !output.ends_with('\n')) output += '\n';
    const bool spoke = transcript.read(output);
    const Clock::time_point now = Clock::now();
    // Time for which this process was itself held up, as by Ctrl-Z, does not count.
    silent =
        spoke ? Clock::duration{} : silent + std::min<Clock::duration>(now - before, 2 * slice);
    if (transcript.runs.size() != begun || begun == 0) script_began = now;

    const milliseconds patience = transcript.dialect ? watch.silence : watch.first_silence;
    if (exit && interpreter.ran_out_of_memory()) {
      outcome.death = {Rule::memory, "blow-up", "memory in proportion to the entries",
                       fmt::format("more than {} MB", watch.most_bytes >> 20)};
    } else if (exit) {
      outcome.death = death_of(*exit, transcript.dialect && transcript.runs.size() == scripts &&
                                          (scripts == 0 || transcript.runs.back().ended));
    } else if (silent > patience) {
      outcome.death = {
          Rule::hang, "no return", "each operation to return",
          fmt::format("no progress for {:.1f} s", std::chrono::duration<double>(patience).count())};
    } else if (watch.carry_on(duration_cast<milliseconds>(now - script_began))) {
      continue;
    } else {
      outcome.given_up = true;
    }
    return outcome;
  }
}

}  // namespace tablefuzz::lua_programs
