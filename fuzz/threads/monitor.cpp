// A thread that notices when the running thread is stuck in a wait that has no hook. That would
// otherwise be reported as a hang of the table's.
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
constexpr auto poll_interval = 50ms;
// Both are well within the watchdog's full time limit.
constexpr int most_polls_asleep = 10;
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
  Scheduler::Heartbeat last;
  Time time_at_heartbeat{};
  int polls_asleep = 0;
  while (true) {
    std::this_thread::sleep_for(poll_interval);
    const Scheduler::Heartbeat heartbeat = scheduler.heartbeat();
    if (heartbeat.running == nullptr || heartbeat != last) {
      last = heartbeat;
      time_at_heartbeat = processor_time();
      polls_asleep = 0;
      continue;
    }
    Thread& stuck = *heartbeat.running;
    const bool sleeps = is_asleep(tasks_folder + std::to_string(stuck.kernel_id));
    const bool overdue = processor_time() - time_at_heartbeat > longest_spin;
    polls_asleep = sleeps && (overdue || all_others_sleep()) ? polls_asleep + 1 : 0;
    if (scheduler.heartbeat() != last) continue;
    if (polls_asleep == most_polls_asleep)
      scheduler.exit_for_uncontrolled_wait(stuck, "sleeps in the kernel");
    if (overdue && !sleeps) scheduler.go_on_without(stuck);
  }
}

}  // namespace

void start_monitor(Scheduler& scheduler) { std::thread(watch, std::ref(scheduler)).detach(); }

}  // namespace tablefuzz::threads
