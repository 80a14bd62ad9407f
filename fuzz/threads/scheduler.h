// Runs real threads one at a time, in the order that a script gives.
//
// - Exactly one thread has the turn. Only it touches the scheduler, so the scheduler has no locks.
// - The turn is handed over by a futex, in code that is not instrumented. ThreadSanitizer sees no
//   ordering in that, and so judges the table as if its threads had run at once.
// - No thread waits in the kernel while it has the turn: each way to wait comes here instead.
// - Nothing depends on real time or on chance, so a script's run is the same each time.
#pragma once

#include <pthread.h>

#include <atomic>
#include <bitset>
#include <chrono>
#include <functional>
#include <span>

#include "tablefuzz/check/run.h"
#include "tablefuzz/threads/spin_detector.h"
#include "tablefuzz/threads/timeline.h"

namespace tablefuzz::threads {

// On the scheduler's own clock, which stands in for every clock of the threads that it controls.
using Time = std::chrono::nanoseconds;
inline constexpr Time never = Time::max();

// Makes the call with this index, on the calling thread.
using MakeCall = std::function<Reply(std::size_t)>;

struct Thread {
  // 0 runs the checker, 1 to limits::calling_threads make calls, and the table started the rest.
  int number = 0;
  pthread_t handle{};
  std::atomic<int> kernel_id = 0;
  std::atomic<std::uint32_t> has_turn = 0;

  bool busy = false;     // it is in a call; for any other kind of thread, it lives
  std::size_t call = 0;  // the index of that call
  std::uint64_t last_turn = 0;
  Turn::End last_end = Turn::End::returned;

  bool waiting = false;
  Wait wait = Wait::mutex;
  const void* awaited = nullptr;
  Time deadline = never;
  bool timed_out = false;
  std::uint64_t woken_in_run = 0;

  // For a thread that the table started.
  void* (*routine)(void*) = nullptr;
  void* argument = nullptr;
};

// Null on a thread that the scheduler does not control, and within the scheduler itself.
[[gnu::tls_model("initial-exec")]] inline thread_local Thread* controlled_thread = nullptr;

class Scheduler {
 public:
  static Scheduler& get();

  // From `begin_run` to `end_run`, the calling thread is thread 0.
  void begin_run(const Script& script, Progress& progress);
  void end_run();
  // Returns once every call has. With `in_order` the switches are passed over, and the sanitizer is
  // told that each call comes after the one before.
  void run_calls(std::span<const ThreadCall> calls, const MakeCall& make_call, bool in_order);

  // The rest is for the hooks, on a controlled thread.

  // Other threads may run before this returns.
  void step(const void* site, const volatile void* address, bool writes);
  // What the last step did, where that is known.
  void count_change() {
    ++changes_;
    spin_detector_.count_change();
  }
  void count_failure() { spin_detector_.count_failure(); }
  void yield();
  // False if the deadline came first. A wait on a condition variable or a futex may end for no
  // reason, as a real one may.
  bool wait(Wait wait, const void* address, Time deadline = never);
  // Wakes those that have waited longest, and says how many.
  int wake(const void* address, int most = INT32_MAX);
  Time now();
  std::uint64_t runs() const { return runs_; }

  using CreateThread = int (*)(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*);
  int start_thread(CreateThread create, pthread_t* handle, const pthread_attr_t* attributes,
                   void* (*routine)(void*), void* argument);
  void wait_for_end_of(pthread_t handle);
  // Threads that the table started outside any run, and that may wake those inside one.
  static inline std::atomic<int> foreign_threads = 0;

  // For the monitor, on a thread of its own.
  struct Pulse {
    Thread* running = nullptr;  // null between runs
    std::uint64_t count = 0;    // it changes while that thread gets anywhere
    friend bool operator==(const Pulse&, const Pulse&) = default;
  };
  Pulse pulse() const;
  // Lets the other threads go on beside this one, which makes no steps. If it then makes one, it
  // was waiting for them in some way that has no hook.
  void go_on_without(Thread& stuck);
  [[noreturn]] void exit_for_uncontrolled_wait(const Thread& thread, std::string_view how) const;

 private:
  Scheduler();

  static void* serve_calls(void* thread);
  static void* run_own_thread(void* thread);
  static void end_own_thread(void* thread);
  static void note_allocation(const volatile void* block, std::size_t bytes);
  void keep_to_one_core();

  void give_way(Turn::End end);
  void end_turn(Thread& thread, Turn::End end);
  void hand_to(Thread& next);
  Thread& choose();
  Thread* follow_script();
  bool resume(Thread& thread);
  Thread& longest_idle();
  void time_out(Thread& thread);
  void end_stall();
  void check_progress();
  [[noreturn]] void exit_stuck(Rule rule);
  std::string describe(const Thread& thread) const;

  std::span<Thread> threads() { return {all_threads_.data(), thread_count_}; }

  std::array<Thread, 128> all_threads_;
  std::size_t thread_count_ = limits::calling_threads + 1;
  std::atomic<Thread*> running_ = nullptr;
  std::atomic<Thread*> left_behind_ = nullptr;  // by go_on_without
  std::atomic<std::uint64_t> pulses_ = 0;
  pthread_key_t ending_key_{};
  std::uint64_t runs_ = 0;

  const Script* script_ = nullptr;
  Progress* progress_ = nullptr;
  Environment* environment_ = nullptr;
  Timeline* timeline_ = nullptr;
  Turn* turn_ = nullptr;  // null unless this turn is recorded

  std::span<const ThreadCall> calls_;  // empty unless run_calls is under way
  const MakeCall* make_call_ = nullptr;
  bool in_order_ = false;
  std::size_t next_line_ = 0;
  std::int64_t steps_left_ = -1;  // in this turn; negative for no limit

  SpinDetector spin_detector_;
  std::uint64_t turns_ = 0;
  std::uint64_t first_turn_ = 0;  // of this run
  Time elapsed_{};
  // Since a call last returned.
  std::uint64_t stalled_steps_ = 0;
  std::uint64_t stalled_turns_ = 0;
  std::uint64_t changes_ = 0;
  std::uint64_t checker_tick_ = 0;
  // A sample of the steps of a long call. While new ones come, it is at work on a large table.
  std::bitset<1 << 20> sampled_steps_;
  bool has_sampled_ = false;
};

// Starts the thread that notices a wait which the scheduler does not control.
void start_monitor(Scheduler& scheduler);

}  // namespace tablefuzz::threads
