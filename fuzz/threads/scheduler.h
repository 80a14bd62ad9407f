// Runs real threads one at a time, in the order that a script gives.
//
// The table is compiled with ThreadSanitizer, and hooks/ intercepts each atomic operation, lock and
// wait that it makes. Each is a step, before which the hook calls Scheduler::step. A `switch` in
// the script says after how many steps a thread stops, and the next line says which thread runs
// then. The Timeline records the steps, for the search (schedules.h) and for a finding's picture.
// Once all calls have returned, History judges their answers.
//
// The scheduler decides which thread runs, and reads the script's `stale` and `fail-exchange` lines
// for the hooks. What an atomic operation reads and writes is decided in hooks/memory_model.h.
//
// - Exactly one thread has the turn. Only it touches the scheduler, so the scheduler has no locks.
// - The turn is handed over by a futex, in code that is not instrumented. ThreadSanitizer sees no
//   ordering in that, and so judges the table as if its threads had run at once.
// - No thread waits in the kernel while it has the turn: each way to wait comes here instead.
// - Nothing depends on real time or on chance, so a script's run is the same each time.
#pragma once

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <span>
#include <utility>

#include "tablefuzz/check/run.h"
#include "tablefuzz/threads/sanitizer.h"
#include "tablefuzz/threads/scripted_choices.h"
#include "tablefuzz/threads/spin_detector.h"
#include "tablefuzz/threads/stall_detector.h"
#include "tablefuzz/threads/timeline.h"
#include "tablefuzz/threads/weak_memory.h"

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

  bool busy = false;     // a calling thread is in a call; any other thread is alive
  std::size_t call = 0;  // the index of that call
  std::uint64_t last_turn = 0;
  Turn::End last_end = Turn::End::returned;

  bool waiting = false;
  Wait wait = Wait::mutex;
  const void* awaited = nullptr;
  Time deadline = never;
  bool timed_out = false;
  std::uint64_t woken_in_run = 0;
  const void* queued_to_write = nullptr;  // a shared mutex

  // For a thread that the table started.
  void* (*routine)(void*) = nullptr;
  void* argument = nullptr;
};

// Null on a thread that the scheduler does not control, and within the scheduler itself.
[[gnu::tls_model("initial-exec")]] inline thread_local Thread* controlled_thread = nullptr;

// While one lives, the hooks pass calls straight on, and the sanitizer overlooks the library calls
// that touch the scheduler's memory.
class Unobserved {
 public:
  Unobserved() : thread_(std::exchange(controlled_thread, nullptr)) {
    __tsan_ignore_thread_begin();
  }
  ~Unobserved() {
    __tsan_ignore_thread_end();
    controlled_thread = thread_;
  }
  Unobserved(const Unobserved&) = delete;
  Unobserved& operator=(const Unobserved&) = delete;

 private:
  Thread* thread_;
};

class Scheduler {
 public:
  static constexpr std::size_t most_threads = 128;

  static Scheduler& get();
  // Whether `get` has been called.
  static inline std::atomic<bool> exists = false;

  // From `begin_run` to `end_run`, the calling thread is thread 0. `planned` are the verbs that the
  // search may use.
  void begin_run(const Script& script, VerbSet planned, Progress& progress);
  void end_run();
  // Returns once every call has. With `in_order` the switches are passed over, and the sanitizer is
  // told that each call comes after the one before.
  void run_calls(std::span<const ThreadCall> calls, const MakeCall& make_call, bool in_order);

  // The rest is for the hooks, on a controlled thread.

  // Called before each step. Other threads may run before it returns. `site` is the instruction.
  void step(const void* site, const volatile void* address, bool writes, bool is_weak = false);
  // What the script chooses for the last step, from 0 to `most`: see Choice.
  int choose(Verb verb, int most) { return most == 0 ? 0 : choose_from_script(verb, most); }
  bool has_choices() const { return has_choices_; }
  // Null while every load sees the latest store.
  WeakMemory* weak_memory() { return allows_stale_ ? &weak_memory_ : nullptr; }
  // Whatever this thread did before `release` is visible to one that then calls `acquire`.
  void release(const volatile void* object);
  void acquire(const volatile void* object);
  // Every store so far becomes visible to every thread.
  void settle() { weak_memory_.settle(); }
  // Whether this is the checker's thread, in a process whose table has never started one.
  bool is_alone() const {
    return controlled_thread->number == 0 && thread_count_ == limits::calling_threads + 1 &&
           foreign_threads == 0;
  }
  bool has_queued_writer(const void* shared_mutex);
  // The last step changed memory or took a lock, or it tried to and failed.
  void count_change() {
    stall_detector_.count_change();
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
  struct Heartbeat {
    Thread* running = nullptr;  // null between runs
    std::uint64_t count = 0;    // it changes whenever that thread makes progress
    friend bool operator==(const Heartbeat&, const Heartbeat&) = default;
  };
  Heartbeat heartbeat() const;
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
  static void note_freeing(const volatile void* block);
  void keep_to_one_core();
  int choose_from_script(Verb verb, int most);

  void give_way(Turn::End end);
  void end_turn(Thread& thread, Turn::End end);
  void hand_to(Thread& next);
  Thread& next_thread();
  Thread* follow_script();
  void pass_choices();
  bool resume(Thread& thread);
  Thread& longest_idle();
  void time_out(Thread& thread);
  void check_progress();
  void blame_stuck_call();
  [[noreturn]] void exit_stuck(Rule rule);
  std::string describe(const Thread& thread) const;

  std::span<Thread> threads() { return {all_threads_.data(), thread_count_}; }

  std::array<Thread, most_threads> all_threads_;
  std::size_t thread_count_ = limits::calling_threads + 1;
  std::atomic<Thread*> running_ = nullptr;
  std::atomic<Thread*> bypassed_ = nullptr;  // the thread that go_on_without was given
  std::atomic<std::uint64_t> steps_made_ = 0;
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

  VerbSet planned_;
  bool has_choices_ = false;  // the script has such a line
  ScriptedChoices choices_;
  std::uint32_t last_site_ = 0;
  bool allows_stale_ = false;
  WeakMemory weak_memory_;

  SpinDetector spin_detector_;
  std::uint64_t turns_ = 0;
  std::uint64_t first_turn_ = 0;  // of this run
  Time elapsed_{};
  StallDetector stall_detector_;
  std::uint64_t checker_tick_ = 0;  // Position::tick, when it was last looked at
};

// Starts the thread that notices a wait which the scheduler does not control.
void start_monitor(Scheduler& scheduler);

}  // namespace tablefuzz::threads
