// Carries out the fail- verbs. Each makes one allocation, hash, comparison or element copy of the
// next operation fail, by setting a countdown in the Environment.
#pragma once

#include <algorithm>
#include <utility>

#include "tablefuzz/subject/subject.h"

namespace tablefuzz::check {

class Injector {
 public:
  explicit Injector(Environment::Meters& meters) : meters_(meters) {}

  void schedule(Verb verb, std::int64_t nth) {
    const auto fault = std::find(verbs.begin(), verbs.end(), verb) - verbs.begin();
    meters_.countdown[fault] = left_at_call_[fault] = nth;
    pending_ = true;
  }
  // Notes that the current call's `nth` allocation has been refused, although none was scheduled.
  void strike_allocation(std::int64_t nth) {
    constexpr auto fault = static_cast<std::size_t>(Fault::allocation);
    left_at_call_[fault] = nth;
    meters_.countdown[fault] = 0;
    meters_.injected = true;
  }
  void cancel() {
    if (std::exchange(pending_, false)) meters_.countdown = left_at_call_ = {};
  }
  bool pending() const { return pending_; }

  // To be called after a call into the subject. If a failure struck in it, gives the fail- verb,
  // and which of that call's allocations, hashes or the like failed.
  std::optional<std::pair<Verb, std::int64_t>> end_call() {
    std::optional<std::pair<Verb, std::int64_t>> struck;
    for (std::size_t fault = 0; fault < verbs.size(); ++fault) {
      if (meters_.injected && left_at_call_[fault] > 0 && meters_.countdown[fault] <= 0) {
        last_fault_ = static_cast<Fault>(fault);
        struck = {verbs[fault], left_at_call_[fault]};
      }
    }
    left_at_call_ = meters_.countdown;
    return struck;
  }
  Fault last_fault() const { return last_fault_; }

 private:
  // Both are indexed by Fault.
  static constexpr std::array verbs{Verb::fail_alloc, Verb::fail_hash, Verb::fail_equal,
                                    Verb::fail_copy};
  std::array<std::int64_t, 4> left_at_call_{};  // each countdown, as the current call began

  Environment::Meters& meters_;
  bool pending_ = false;
  Fault last_fault_ = Fault::allocation;
};

}  // namespace tablefuzz::check
