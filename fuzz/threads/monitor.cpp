// Notices that the thread which has the turn is getting nowhere, in a wait that has no hook. Left
// alone, that would pass for a hang of the table's.
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <thread>

#include "tablefuzz/threads/sanitizer.h"
#include "tablefuzz/threads/scheduler.h"

namespace tablefuzz::threads {
namespace {

using namespace std::chrono_literals;

constexpr const char* tasks_folder = "/proc/self/task/";
constexpr auto look_interval = 50ms;
// Both are well within the watchdog's full patience.
constexpr int most_looks_asleep = 10;
constexpr auto longest_spin = 400ms;

// Asleep, and not merely waiting for a core or for the disk.
bool is_asleep(const std::filesystem::path& task) {
  std::string status;
  std::getline(std::ifstream(task / "stat"), status);
  return status.find(") S ") != std::string::npos;
}

// On a busy machine, a thread may sleep for long on a lock of the sanitizer's, while the one that
// holds it waits for a core.
bool all_others_sleep() {
  std::error_code ignored;
  const std::filesystem::directory_iterator tasks(tasks_folder, ignored);
  return std::all_of(begin(tasks), end(tasks), [](const std::filesystem::path& task) {
    return task.filename() == std::to_string(gettid()) || is_asleep(task);
  });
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
      continue;
    }
    Thread& stuck = *pulse.running;
    const bool sleeps = is_asleep(tasks_folder + std::to_string(stuck.kernel_id));
    const bool overdue = processor_time() - time_at_pulse > longest_spin;
    looks_asleep = sleeps && (overdue || all_others_sleep()) ? looks_asleep + 1 : 0;
    if (scheduler.pulse() != last) continue;
    if (looks_asleep == most_looks_asleep)
      scheduler.exit_for_uncontrolled_wait(stuck, "sleeps in the kernel");
    if (overdue && !sleeps) scheduler.go_on_without(stuck);
  }
}

}  // namespace

void start_monitor(Scheduler& scheduler) { std::thread(watch, std::ref(scheduler)).detach(); }

}  // namespace tablefuzz::threads
