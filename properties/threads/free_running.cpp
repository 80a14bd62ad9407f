#include "free_running.h"

#include <thread>

#include "tablefuzz/sandbox/shared_memory.h"
#include "tablefuzz/sandbox/supervisor.h"
#include "tablefuzz/threads/history.h"
#include "tablefuzz/threads/scenarios.h"

namespace hunt {
namespace {

using namespace tablefuzz;

// The calling thread is t1. The others spin until they are let go, so that their calls overlap.
class FreeThreads {
 public:
  explicit FreeThreads(int count) : count_(count) {
    for (int thread = 2; thread <= count; ++thread) {
      std::thread([this, thread] {
        for (std::uint64_t round = 1;; ++round) {
          wait_for(round_, round);
          make_calls(thread);
        }
      }).detach();
    }
  }

  void run(std::span<const ThreadCall> lines, threads::History& history) {
    lines_ = lines;
    history_ = &history;
    environment_ = &Environment::current();
    const std::uint64_t round = ++round_;
    make_calls(1);
    wait_for(finished_, round * count_);
  }

 private:
  static void wait_for(const std::atomic<std::uint64_t>& counter, std::uint64_t value) {
    constexpr int spins_per_yield = 200;
    for (int spins = 1; counter.load(std::memory_order_relaxed) < value; ++spins) {
      if (spins % spins_per_yield == 0) std::this_thread::yield();
    }
    counter.load(std::memory_order_acquire);
  }

  void make_calls(int thread) {
    Environment::adopt(environment_);
    // Relaxed, so that the sanitizer sees no order between the threads.
    const std::uint64_t all =
        (ready_.fetch_add(1, std::memory_order_relaxed) / count_ + 1) * count_;
    wait_for(ready_, all);
    for (std::size_t line = 0; line < lines_.size(); ++line) {
      if (lines_[line].thread == thread) history_->make_call(line);
    }
    finished_.fetch_add(1, std::memory_order_release);
  }

  std::uint64_t count_;
  std::span<const ThreadCall> lines_;
  threads::History* history_ = nullptr;
  Environment* environment_ = nullptr;
  std::atomic<std::uint64_t> round_ = 0;
  std::atomic<std::uint64_t> ready_ = 0;
  std::atomic<std::uint64_t> finished_ = 0;
};

int run_until_failure(Subject& subject, const Plan& plan, std::uint64_t seed, Progress& progress) {
  constexpr int runs_per_scenario = 10;
  FreeThreads& pool = *new FreeThreads(plan.threads);
  const RunOptions options{
      .progress = &progress,
      .run_threads = [&](Table& table, std::span<const ThreadCall> lines, check::Model& model) {
        threads::History history(table, lines, model, plan, progress);
        pool.run(lines, history);
        return history.judge();
      }};
  for (threads::Scenarios scenarios(plan, plan.threads, seed);;) {
    const Script script = scenarios.generate();
    for (int runs = 0; runs < runs_per_scenario; ++runs) {
      if (run(script, subject, plan, options).failure) return 1;
    }
  }
}

}  // namespace

std::optional<double> run_freely(Subject& subject, const Plan& plan, std::uint64_t seed,
                                 double seconds) {
  const Shared<Progress> progress;
  Supervisor supervisor(*progress, call_limit(TimeLimit::full, 0.3), [&](int /*messages*/) {
    return run_until_failure(subject, plan, seed, *progress);
  });
  for (double spent = 0; spent < seconds;
       spent = std::chrono::duration<double>(supervisor.child.cpu_time()).count()) {
    if (supervisor.poll() != Supervisor::Event::none) return spent;
  }
  return std::nullopt;
}

}  // namespace hunt
