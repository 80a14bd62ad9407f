// The calls that the threads made, with when each began and ended and what it answered.
//
// A history has no rules of its own. It searches for an order of the calls in which the checker's
// Model allows every answer.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "tablefuzz/check/model.h"
#include "tablefuzz/check/run.h"
#include "tablefuzz/threads/timeline.h"

namespace tablefuzz::threads {

class History {
 public:
  // `model` holds what the table held before the calls. It is left as it is.
  History(Table& table, std::span<const ThreadCall> lines, check::Model& model, const Plan& plan,
          Progress& progress);

  // Any threads may call this at once, for different lines.
  Reply make_call(std::size_t line);

  // Call it once every call has returned.
  ThreadsOutcome judge();

  struct Event {
    const Call* call = nullptr;  // null for a line that is no call
    Datum key;                   // the call's, as Model::canonical_key gives it
    int thread = 0;
    std::size_t step = 0;
    std::uint64_t began = 0;
    std::uint64_t ended = 0;
    Reply reply;
    std::uint64_t walked = 0;  // a digest of the entries that a walk met, whatever their order
    std::string error;
  };

 private:
  void perform(Event& event);
  std::optional<Violation> judge_reads();
  std::optional<Violation> judge_key(Datum key, std::vector<const Event*>& events);
  std::optional<Violation> judge_keys();
  Violation error_in(const Event& event);

  Table& table_;
  check::Model& model_;
  const Plan& plan_;
  Progress& progress_;
  std::vector<Event> events_;
  std::vector<Entry> last_values_;
  std::atomic<std::uint64_t> clock_ = 0;
};

// A reply as the picture and the messages show it: "absent", "present", "found 7", or "".
std::string to_text(const Reply& reply, Verb verb);

}  // namespace tablefuzz::threads
