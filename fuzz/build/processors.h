// Shares out the machine's processors among the compiles of a build, and its previews.
#pragma once

#include <sched.h>

#include <condition_variable>
#include <future>
#include <mutex>

namespace tablefuzz::cli {

// Runs tasks on threads of their own, in the order given, and as many at a time as there are
// processors. It must outlive the futures that it gives.
class Processors {
 public:
  // A processor is taken for as long as one of these lives.
  class Taken {
   public:
    Taken(Processors& all, std::size_t turn) : all_(all) {
      std::unique_lock lock(all.mutex_);
      all.freed_.wait(lock, [&] { return turn < all.turns_let_in_; });
    }
    ~Taken() {
      const std::lock_guard lock(all_.mutex_);
      ++all_.turns_let_in_;
      all_.freed_.notify_all();
    }
    Taken(const Taken&) = delete;
    Taken& operator=(const Taken&) = delete;

   private:
    Processors& all_;
  };

  // Waits until the tasks given so far have left a processor free. Call both from one thread only.
  Taken take() { return {*this, turns_given_++}; }

  template <class Task>
  auto start(Task task) {
    return std::async(std::launch::async, [this, task, turn = turns_given_++] {
      const Taken taken(*this, turn);
      return task();
    });
  }

 private:
  static std::size_t count() {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  }

  std::mutex mutex_;
  std::condition_variable freed_;
  std::size_t turns_given_ = 0;
  std::size_t turns_let_in_ = count();
};

}  // namespace tablefuzz::cli
