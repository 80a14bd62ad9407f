// Runs a subject in a child process, and tells a call that will never return from one that is slow.
#pragma once

#include "tablefuzz/check/run.h"
#include "tablefuzz/sandbox/process.h"

namespace tablefuzz {

using Seconds = std::chrono::duration<double>;

// How long a call may run before it counts as a hang. `brief` starts at 0.05 s, and keeps searching
// and minimising fast. `full` starts at 1.5 s, and no hang is reported until it has exceeded that.
enum class TimeLimit : std::uint8_t { brief, full };

// The seconds that one call may take: the sum of the first five terms, up to `most_seconds`.
struct CallLimit {
  double seconds = 0;
  double per_entry = 0;
  double per_pair = 0;     // for each pair of entries, if keys may all collide
  double per_byte = 0;     // for each byte that the process has gained during the call
  double per_slowest = 0;  // for each second of the slowest call that has returned
  double most_seconds = 600;
  // Time is the child's processor time, so that a busy machine raises no alarm. With this, its
  // descendants' time and memory count too.
  bool with_descendants = false;
};

// All terms but `per_slowest` are multiplied by `factor`.
CallLimit call_limit(TimeLimit time_limit, double factor = 1);

// While one of these lives, Supervisor::wait kills a child that has used that much processor time
// or slept that long, and throws WaitedTooLong.
class WaitLimit {
 public:
  explicit WaitLimit(Seconds most);
  ~WaitLimit();
  WaitLimit(const WaitLimit&) = delete;
  WaitLimit& operator=(const WaitLimit&) = delete;
};

struct WaitedTooLong : std::exception {
  bool was_in_one_call = false;  // for most of that time
};

class Supervisor {
 public:
  enum class Event : std::uint8_t { none, message, exited, hung };
  static constexpr std::chrono::milliseconds interval{10};

  // A call is timed while `progress.running`, from the last change of `progress.beats`. The child
  // may set those, through shared memory, or the caller as it reads the child's output.
  Supervisor(const Progress& progress, CallLimit call_limit, const Child::Body& body);

  // Waits for at most `timeout`. A child that is hung has been killed.
  Event poll(std::chrono::milliseconds timeout = interval);
  // The same for a child that sends lines of text, which are left in `child.messages`. The event is
  // `message` when a line has been finished.
  Event poll_lines();
  // Polls until something happens. Throws Interrupted.
  Event wait();

  // The seconds that the current call is allowed.
  double allowed_seconds() const;
  // How long it has lasted on the clock, unless it has used up those seconds on the processor.
  std::optional<Seconds> time_asleep() const;

  CallLimit limit;
  Child child;
  std::string message;  // the latest that the child sent with wire::send
  Exit exit;            // once it has exited

 private:
  // What has been seen of the current call.
  struct CallTimes {
    std::optional<std::uint64_t> beats;
    Seconds first_cpu{};
    Seconds cpu{};
    Seconds wall{};
    Seconds idle{};  // since it last had the processor
    std::size_t first_bytes = 0;
    std::size_t gained_bytes = 0;
  };

  bool is_hung(Seconds elapsed);
  Event end_or_hang(const std::optional<Exit>& ended, Seconds elapsed, Seconds timeout);

  const Progress& progress_;
  CallTimes call_;
  Seconds slowest_{};
};

}  // namespace tablefuzz
