#include "tablefuzz/threads/scheduler.h"

#include <execinfo.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <utility>

#include "tablefuzz/script/text.h"
#include "tablefuzz/threads/endings.h"
#include "tablefuzz/threads/sanitizer.h"

extern "C" [[gnu::weak]] int __sanitizer_install_malloc_and_free_hooks(
    void (*)(const volatile void*, std::size_t), void (*)(const volatile void*));
extern "C" [[gnu::weak]] std::size_t __sanitizer_get_allocated_size(const volatile void*);

namespace tablefuzz::threads {
namespace {

using namespace std::chrono_literals;

// Every run starts at this time, on every clock.
constexpr Time epoch = 1'600'000'000s;

// The sanitizer is told of two orderings, through these addresses: the set-up comes before the
// calls, and the calls come before the rest of the run.
char calls_begin;
char calls_end;
// WeakMemory is told of two more: a call that has returned comes before each that begins later, and
// a thread's end comes before it is joined. Without the first, no table that only releases and
// acquires would be linearizable.
char call_returned;
char thread_ended;

void wait_for_turn(Thread& thread) {
  const int error = errno;
  while (thread.has_turn.exchange(0, std::memory_order_acquire) == 0)
    syscall(SYS_futex, &thread.has_turn, FUTEX_WAIT_PRIVATE, 0, nullptr);
  errno = error;
}

bool makes_calls(const Thread& thread) {
  return thread.number >= 1 && thread.number <= limits::calling_threads;
}

bool is_a_switch(const ThreadCall& line) { return line.call.verb == Verb::switch_thread; }

}  // namespace

Scheduler& Scheduler::get() {
  // Never destroyed, since its threads never end.
  static auto* const scheduler = new Scheduler;
  return *scheduler;
}

Scheduler::Scheduler() {
  for (std::size_t number = 0; number < all_threads_.size(); ++number)
    all_threads_[number].number = static_cast<int>(number);
  pthread_key_create(&ending_key_, end_own_thread);
  // The first backtrace loads a library, which would order one thread after another.
  void* frame = nullptr;
  backtrace(&frame, 1);
  start_monitor(*this);
  // Under this policy a thread that is woken lets the one that woke it go to sleep first.
  const sched_param no_priority{};
  sched_setscheduler(0, SCHED_BATCH, &no_priority);
  --foreign_threads;  // the monitor is not the table's
  __sanitizer_install_malloc_and_free_hooks(note_allocation, note_freeing);
  exists = true;
}

// Handing the turn to another core costs several times as much. Now and then the kernel may pick
// the core anew, so that two searches do not stay on one.
void Scheduler::keep_to_one_core() {
  static const cpu_set_t allowed = [] {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    return cores;
  }();
  if (runs_ != 0) {
    sched_setaffinity(0, sizeof allowed, &allowed);
    usleep(1);
  }
  const int core = sched_getcpu();
  if (core < 0) return;
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(core, &one);
  for (const Thread& thread : threads()) {
    if (thread.kernel_id != 0) sched_setaffinity(thread.kernel_id, sizeof one, &one);
  }
}

void Scheduler::begin_run(const Script& script, VerbSet planned, Progress& progress) {
  constexpr std::uint64_t runs_per_core = 8192;
  Thread& checker = all_threads_[0];
  if (checker.kernel_id == 0 || !pthread_equal(checker.handle, pthread_self())) {
    checker.handle = pthread_self();
    checker.kernel_id = gettid();
  }
  if (runs_ % runs_per_core == 0) keep_to_one_core();
  ++runs_;
  script_ = &script;
  planned_ = planned;
  has_choices_ = std::any_of(script.operations.begin(), script.operations.end(),
                             [](const Operation& each) { return is_choice(each.verb); });
  progress_ = &progress;
  timeline_ = &timeline();
  // A thread of the table's may sleep from one run into the next.
  for (Thread& thread : threads()) {
    if (thread.waiting && thread.deadline != never) thread.deadline -= elapsed_;
  }
  elapsed_ = {};
  first_turn_ = turns_;
  stall_detector_.restart();
  steps_left_ = -1;
  spin_detector_.restart(0, false);
  checker.busy = true;
  running_ = controlled_thread = &checker;
}

void Scheduler::end_run() {
  running_ = controlled_thread = nullptr;
  environment_ = nullptr;
}

void Scheduler::run_calls(std::span<const ThreadCall> calls, const MakeCall& make_call,
                          bool in_order) {
  if (calls.empty()) return;
  environment_ = &Environment::current();
  for (const ThreadCall& line : calls) {
    Thread& thread = all_threads_[line.thread];
    if (!makes_calls(thread) || thread.handle != pthread_t{}) continue;
    const Unobserved unobserved;
    if (pthread_create(&thread.handle, nullptr, serve_calls, &thread) != 0)
      exit_unable("the system refuses to start another thread");
    --foreign_threads;
  }
  calls_ = calls;
  make_call_ = &make_call;
  in_order_ = in_order;
  next_line_ = 0;
  first_turn_ = turns_;
  choices_.begin_calls(calls);
  weak_memory_.restart();
  // Code that the hooks do not see could order the threads in any way.
  allows_stale_ =
      !in_order && planned_.has(Verb::stale) && foreign_threads == 0 && hooks_see_all_atomics();
  __tsan_release(&calls_begin);
  wait(Wait::thread, &calls_end);
  __tsan_acquire(&calls_end);
  allows_stale_ = false;
  calls_ = {};
}

void* Scheduler::serve_calls(void* argument) {
  Thread& thread = *static_cast<Thread*>(argument);
  Scheduler& scheduler = get();
  thread.kernel_id = gettid();
  wait_for_turn(thread);
  controlled_thread = &thread;
  while (true) {
    __tsan_acquire(&calls_begin);
    if (scheduler.in_order_) __tsan_acquire(&calls_end);
    Environment::adopt(scheduler.environment_);
    // Which earlier access the sanitizer forgets depends on how many events this thread has had.
    // Each thread varies its count apart, or one could keep displacing another's access.
    if (mix(mix(scheduler.runs_) + thread.number) % 2 == 0) {
      __tsan_func_entry(nullptr);
      __tsan_func_exit();
    }
    scheduler.choices_.begin_call(thread.number, thread.call);
    scheduler.acquire(&call_returned);
    const Reply reply = (*scheduler.make_call_)(thread.call);
    scheduler.release(&call_returned);
    __tsan_release(&calls_end);
    if (scheduler.turn_ != nullptr) scheduler.turn_->reply = reply;
    scheduler.give_way(Turn::End::returned);
  }
}

int Scheduler::start_thread(CreateThread create, pthread_t* handle,
                            const pthread_attr_t* attributes, void* (*routine)(void*),
                            void* argument) {
  auto* const thread =
      std::find_if(all_threads_.begin() + limits::calling_threads + 1, all_threads_.end(),
                   [](const Thread& each) { return !each.busy; });
  if (thread == all_threads_.end())
    exit_unable("the table has started more threads than the scheduler can hold");
  environment_ = &Environment::current();
  thread->routine = routine;
  thread->argument = argument;
  const int error = create(handle, attributes, run_own_thread, thread);
  if (error != 0) return error;
  release(thread);
  thread->handle = *handle;
  thread->busy = true;
  thread->waiting = false;
  thread->last_turn = ++turns_;
  thread_count_ = std::max<std::size_t>(thread_count_, thread->number + 1);
  return 0;
}

void* Scheduler::run_own_thread(void* argument) {
  Thread& thread = *static_cast<Thread*>(argument);
  thread.kernel_id = gettid();
  wait_for_turn(thread);
  // A key's destructor runs after those of thread_local objects, and also after pthread_exit.
  pthread_setspecific(get().ending_key_, &thread);
  Environment::adopt(get().environment_);
  controlled_thread = &thread;
  get().acquire(&thread);
  return thread.routine(thread.argument);
}

void Scheduler::end_own_thread(void* argument) {
  Thread& thread = *static_cast<Thread*>(argument);
  Scheduler& scheduler = get();
  scheduler.release(&thread_ended);
  controlled_thread = nullptr;
  const Unobserved unobserved;
  scheduler.end_turn(thread, Turn::End::returned);
  thread.kernel_id = 0;
  scheduler.wake(&thread);
  scheduler.hand_to(scheduler.next_thread());
}

void Scheduler::wait_for_end_of(pthread_t handle) {
  for (Thread& thread : threads().subspan(limits::calling_threads + 1)) {
    while (thread.busy && pthread_equal(thread.handle, handle)) wait(Wait::thread, &thread);
  }
  acquire(&thread_ended);
}

void Scheduler::note_allocation(const volatile void* /*block*/, std::size_t bytes) {
  Turn* const turn = controlled_thread != nullptr ? get().turn_ : nullptr;
  if (turn != nullptr) turn->largest_allocation = std::max(turn->largest_allocation, bytes);
}

void Scheduler::note_freeing(const volatile void* block) {
  WeakMemory* const memory = controlled_thread != nullptr ? get().weak_memory() : nullptr;
  if (memory != nullptr && !memory->is_settled())
    memory->forget(reinterpret_cast<std::uintptr_t>(block), __sanitizer_get_allocated_size(block));
}

void Scheduler::release(const volatile void* object) {
  if (allows_stale_) weak_memory_.release(controlled_thread->number, object);
}

void Scheduler::acquire(const volatile void* object) {
  if (allows_stale_) weak_memory_.acquire(controlled_thread->number, object);
}

int Scheduler::choose_from_script(Verb verb, int most) {
  const int thread = controlled_thread->number;
  if (calls_.empty() || in_order_ || thread > limits::threads || !planned_.has(verb)) return 0;
  const auto [nth, amount] = choices_.next(thread, verb);
  const int taken = std::min(amount, most);
  if (turn_ != nullptr && timeline_->choice_count < timeline_->all_choices.size()) {
    timeline_->all_choices[timeline_->choice_count++] = {
        .verb = verb,
        .most = static_cast<std::uint8_t>(most),
        .taken = static_cast<std::uint8_t>(taken),
        .nth = nth,
        .site = last_site_,
        .turn = static_cast<std::uint32_t>(turn_ - timeline_->all_turns.data()),
        .steps = turn_->steps};
  }
  return taken;
}

bool Scheduler::has_queued_writer(const void* shared_mutex) {
  return std::any_of(threads().begin(), threads().end(), [shared_mutex](const Thread& thread) {
    return thread.queued_to_write == shared_mutex;
  });
}

void Scheduler::step(const void* site, const volatile void* address, bool writes, bool is_weak) {
  if (controlled_thread == bypassed_.load(std::memory_order_relaxed)) give_way(Turn::End::spins);
  const auto offset = reinterpret_cast<std::uintptr_t>(site) -
                      reinterpret_cast<std::uintptr_t>(&Scheduler::serve_calls);
  const Step step{reinterpret_cast<std::uintptr_t>(address), static_cast<std::uint32_t>(offset),
                  writes, is_weak};
  if (steps_left_ != 0 && spin_detector_.spins_at(step)) yield();
  while (steps_left_ == 0) give_way(Turn::End::switched);
  --steps_left_;
  stall_detector_.count_step(step);
  steps_made_.store(steps_made_.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  if (turn_ == nullptr) return;
  ++turn_->steps;
  last_site_ = step.site;
  if (timeline_->step_count < timeline_->all_steps.size())
    timeline_->all_steps[timeline_->step_count++] = step;
}

void Scheduler::yield() {
  // The clock speeds up while no call returns, so that a thread which spins on a sleeping one sees
  // it wake.
  elapsed_ += 10us * (1 << std::min<std::uint64_t>(stall_detector_.turns() / 128, 20));
  give_way(Turn::End::spins);
}

bool Scheduler::wait(Wait wait, const void* address, Time deadline) {
  // Libraries write "for ever" as some far date.
  constexpr Time longest_wait = 24h;
  Thread& thread = *controlled_thread;
  thread.waiting = true;
  thread.wait = wait;
  thread.awaited = address;
  thread.deadline = deadline > epoch + elapsed_ + longest_wait ? never : deadline;
  thread.timed_out = false;
  give_way(Turn::End::waits);
  return !thread.timed_out;
}

int Scheduler::wake(const void* address, int most) {
  int woken = 0;
  for (; woken < most; ++woken) {
    Thread* first = nullptr;
    for (Thread& thread : threads()) {
      if (thread.waiting && thread.awaited == address &&
          (first == nullptr || thread.last_turn < first->last_turn)) {
        first = &thread;
      }
    }
    if (first == nullptr) break;
    first->waiting = false;
  }
  return woken;
}

Time Scheduler::now() { return epoch + (elapsed_ += 1us); }

void Scheduler::give_way(Turn::End end) {
  Thread& thread = *controlled_thread;
  const Unobserved unobserved;
  if (&thread == bypassed_)
    exit_for_uncontrolled_wait(thread, "spins on memory that it does not read atomically");
  end_turn(thread, end);
  Thread& next = next_thread();
  hand_to(next);
  wait_for_turn(thread);
  // A thread of the table's may outlive the run that started it.
  if (thread.number > limits::calling_threads && std::exchange(thread.woken_in_run, runs_) != runs_)
    Environment::adopt(environment_);
}

void Scheduler::end_turn(Thread& thread, Turn::End end) {
  thread.last_end = end;
  thread.last_turn = ++turns_;
  if (end == Turn::End::returned) thread.busy = false;
  if (end == Turn::End::returned && makes_calls(thread)) {
    stall_detector_.restart();
  } else {
    stall_detector_.count_turn();
  }
  // While threads take steps, it is for the scheduler and not the watchdog to say they are stuck.
  if (bypassed_ == nullptr) ++progress_->beats;
  if (Turn* const turn = std::exchange(turn_, nullptr)) {
    turn->end = end;
    turn->wait = thread.wait;
    const auto index = static_cast<std::size_t>(turn - timeline_->all_turns.data());
    if (timeline_->wants_stacks && index < timeline_->stacks.size()) {
      Timeline::Stack& stack = timeline_->stacks[index] = {};
      if (end != Turn::End::returned) backtrace(stack.data(), static_cast<int>(stack.size()));
    }
  }
}

void Scheduler::hand_to(Thread& next) {
  spin_detector_.restart(turns_ - first_turn_, next.last_end == Turn::End::spins);
  if (makes_calls(next)) progress_->position.step = calls_[next.call].step;
  const bool recorded = !calls_.empty() && next.number != 0;
  if (recorded && timeline_->turn_count < timeline_->all_turns.size()) {
    turn_ = &timeline_->all_turns[timeline_->turn_count++];
    *turn_ = {.thread = next.number,
              .call = makes_calls(next) ? calls_[next.call].step : Turn::no_call,
              .begins_call = makes_calls(next) && next.last_end == Turn::End::returned,
              .first_step = static_cast<std::uint32_t>(timeline_->step_count)};
    if (thread_count_ > limits::calling_threads + 1)
      timeline_->own_threads = static_cast<int>(thread_count_) - 1;
  }
  const bool sleeps = running_.exchange(&next, std::memory_order_relaxed) != &next;
  next.has_turn.store(1, std::memory_order_release);
  if (sleeps) syscall(SYS_futex, &next.has_turn, FUTEX_WAKE_PRIVATE, 1);
}

Thread& Scheduler::next_thread() {
  steps_left_ = -1;
  check_progress();
  if (Thread* const named = follow_script()) return *named;
  const auto callers = threads().subspan(1, limits::calling_threads);
  if (next_line_ == calls_.size() &&
      std::none_of(callers.begin(), callers.end(), [](const Thread& each) { return each.busy; }) &&
      wake(&calls_end) != 0) {
    // Each of the table's own threads has a turn before the checker looks at the table.
    all_threads_[0].last_turn = ++turns_;
  }
  return longest_idle();
}

// The thread that the next line names. Null if there is no line, or it must wait for other threads.
Thread* Scheduler::follow_script() {
  for (pass_choices(); next_line_ < calls_.size(); pass_choices()) {
    const ThreadCall& line = calls_[next_line_];
    Thread& thread = all_threads_[line.thread];
    if (is_a_switch(line) || !makes_calls(thread)) {
      ++next_line_;
      if (!is_a_switch(line) || in_order_ || !resume(thread)) continue;
      steps_left_ = line.call.numbers[0];
      return &thread;
    }
    // The thread's previous call must return first.
    if (thread.busy)
      return thread.waiting || thread.last_end == Turn::End::spins ? nullptr : &thread;
    thread.busy = true;
    thread.call = next_line_++;
    pass_choices();
    if (next_line_ < calls_.size() && !in_order_ && is_a_switch(calls_[next_line_]) &&
        calls_[next_line_].thread == line.thread) {
      steps_left_ = calls_[next_line_++].call.numbers[0];
    }
    return &thread;
  }
  return nullptr;
}

void Scheduler::pass_choices() {
  while (next_line_ < calls_.size() && is_choice(calls_[next_line_].call.verb)) ++next_line_;
}

// Whether a `switch` can make the thread go on. It ends any wait that may end of its own accord.
bool Scheduler::resume(Thread& thread) {
  if (!thread.busy || &thread == bypassed_) return false;
  if (!thread.waiting) return true;
  if (thread.deadline != never && (thread.wait == Wait::sleep || !makes_calls(thread))) {
    time_out(thread);
  } else if (thread.wait == Wait::condition || thread.wait == Wait::futex) {
    thread.waiting = false;
  }
  return !thread.waiting;
}

Thread& Scheduler::longest_idle() {
  Thread* idlest = nullptr;
  Thread* soonest = nullptr;
  for (Thread& thread : threads()) {
    if (!thread.busy) continue;
    if (thread.waiting && thread.deadline <= epoch + elapsed_) time_out(thread);
    if (!thread.waiting) {
      if (idlest == nullptr || thread.last_turn < idlest->last_turn) idlest = &thread;
    } else if (thread.deadline < (soonest == nullptr ? never : soonest->deadline)) {
      soonest = &thread;
    }
  }
  if (idlest != nullptr) return *idlest;
  if (soonest == nullptr) exit_stuck(Rule::deadlock);
  time_out(*soonest);
  return *soonest;
}

void Scheduler::time_out(Thread& thread) {
  elapsed_ = std::max(elapsed_, thread.deadline - epoch);
  thread.waiting = false;
  thread.timed_out = true;
}

void Scheduler::check_progress() {
  // The scheduler does not see the checker's own calls return, but each of them begins a new tick.
  if (std::exchange(checker_tick_, progress_->position.tick) != checker_tick_)
    stall_detector_.restart();
  if (!stall_detector_.is_stalled(progress_->entries)) return;
  // Threads that only spin, each waiting for another, are deadlocked as surely as sleeping ones.
  const auto keeps_trying = [](const Thread& thread) {
    return thread.busy && thread.number <= limits::calling_threads &&
           !(thread.waiting && thread.deadline == never);
  };
  const bool is_livelock = stall_detector_.keeps_changing() &&
                           std::any_of(threads().begin(), threads().end(), keeps_trying);
  exit_stuck(is_livelock ? Rule::livelock : Rule::deadlock);
}

std::string Scheduler::describe(const Thread& thread) const {
  if (makes_calls(thread))
    return "`" + to_text(script_->operations[calls_[thread.call].step]) + "`";
  return thread.number == 0 ? "a call outside the threads"
                            : fmt::format("the table's own thread t{}", thread.number);
}

// The thread that ran last may only have been waiting for the stuck one, or have returned.
void Scheduler::blame_stuck_call() {
  const auto guilt = [this](const Thread& thread) {
    if (!thread.busy) return 0;
    if (&thread == bypassed_) return 3;
    return thread.waiting && thread.deadline == never ? 1 : 2;
  };
  const auto callers = threads().subspan(1, limits::calling_threads);
  const Thread& stuck = *std::max_element(
      callers.begin(), callers.end(),
      [&](const Thread& left, const Thread& right) { return guilt(left) < guilt(right); });
  if (stuck.busy) progress_->position.step = calls_[stuck.call].step;
}

void Scheduler::exit_stuck(Rule rule) {
  blame_stuck_call();
  // A thread that was bypassed is in an endless loop, which the watchdog reports.
  if (bypassed_ != nullptr) {
    running_ = nullptr;
    while (true) pause();
  }
  if (foreign_threads > 0) {
    exit_unable(
        "the threads are all waiting, perhaps for one that the table started before the run, which "
        "the scheduler cannot control. Start such threads in the table's constructor.");
  }
  std::set<std::string_view> causes;
  std::vector<std::string> states;
  for (const Thread& thread : threads()) {
    if (!thread.busy || (thread.waiting && thread.awaited == &calls_end)) continue;
    const bool sleeps = thread.waiting && thread.deadline == never;
    if (thread.number <= limits::calling_threads)
      causes.insert(sleeps ? name_of(thread.wait) : "a change that it spins on");
    states.push_back(sleeps ? fmt::format("{} waits for {}", describe(thread), name_of(thread.wait))
                            : describe(thread) + " keeps trying");
  }
  exit_with({rule,
             rule == Rule::livelock ? "no call returns"
                                    : fmt::format("waiting for {}", fmt::join(causes, " and ")),
             "each call to return, when the threads take fair turns",
             fmt::format("{}", fmt::join(states, "; "))});
}

Scheduler::Heartbeat Scheduler::heartbeat() const {
  Thread* const running = running_;
  if (running == nullptr) return {};
  return {running, steps_made_ + progress_->beats};
}

void Scheduler::go_on_without(Thread& stuck) {
  const auto is_another = [&stuck](const Thread& thread) {
    return thread.busy && &thread != &stuck && !(thread.waiting && thread.deadline == never);
  };
  if (bypassed_ != nullptr || std::none_of(threads().begin(), threads().end(), is_another)) return;
  bypassed_ = &stuck;
  stuck.waiting = true;
  stuck.awaited = nullptr;
  stuck.deadline = never;
  turn_ = nullptr;
  hand_to(next_thread());
}

void Scheduler::exit_for_uncontrolled_wait(const Thread& thread, std::string_view how) const {
  exit_unable(fmt::format(
      "a wait that the scheduler cannot control: {} {}.\nIt controls atomic operations, futexes, "
      "and the waits of POSIX, C and C++ threads but for barriers. It does not see inline "
      "assembly, or the atomic operations of a library that is shared or built without "
      "ThreadSanitizer.",
      describe(thread), how));
}

}  // namespace tablefuzz::threads
