// Notices that the thread which has the turn is getting nowhere, in a wait that has no hook. Left
// alone, that would pass for a hang of the table's.
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <thread>

#include "sanitizer.h"
#include "scheduler.h"

namespace tablefuzz::threads {
namespace {

using namespace std::chrono_literals;

constexpr auto look_interval = 50ms;
// Both are well within the watchdog's full patience.
constexpr int most_looks_asleep = 10;
constexpr auto longest_spin = 400ms;

// Asleep, and not merely waiting for a core or for the disk.
bool is_asleep(const Thread& thread) {
  const std::string path = fmt::format("/proc/self/task/{}/stat", thread.kernel_id.load());
  std::array<char, 128> text{};
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool was_read = read(file, text.data(), text.size() - 1) > 0;
  close(file);
  return was_read && std::string_view(text.data()).find(") S ") != std::string_view::npos;
}

Time processor_time() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + Time(time.tv_nsec);
}

[[noreturn]] void watch(Scheduler& scheduler) {
  __tsan_ignore_thread_begin();
  Scheduler::Pulse last;
  Time time_at_pulse{};
  int looks_asleep = 0;
  while (true) {
    std::this_thread::sleep_for(look_interval);
    const Scheduler::Pulse pulse = scheduler.pulse();
    if (pulse.running == nullptr || pulse != last) {
      last = pulse;
      time_at_pulse = processor_time();
      looks_asleep = 0;
    } else if (processor_time() - time_at_pulse > longest_spin) {
      scheduler.go_on_without(*pulse.running);
    } else if (looks_asleep = is_asleep(*pulse.running) ? looks_asleep + 1 : 0;
               looks_asleep == most_looks_asleep) {
      scheduler.exit_for_uncontrolled_wait(*pulse.running, "sleeps in the kernel");
    }
  }
}

}  // namespace

void start_monitor(Scheduler& scheduler) { std::thread(watch, std::ref(scheduler)).detach(); }

}  // namespace tablefuzz::threads
