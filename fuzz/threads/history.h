// The calls that the threads made, with when each began and ended and what it said, and whether a
// correct table could have said that.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "tablefuzz/check/run.h"
#include "tablefuzz/threads/timeline.h"

namespace tablefuzz::threads {

class History {
 public:
  History(Table& table, std::span<const ThreadCall> lines, std::vector<Entry>& contents,
          const Plan& plan, Progress& progress);

  // Any threads may call this at once, for different lines.
  Reply make_call(std::size_t line);

  // Once every call has returned. It leaves `contents` as what the table must now hold.
  ThreadsOutcome judge();

  struct Event {
    const Call* call = nullptr;  // null for a line that is no call
    Datum key;                   // the one that stands for all which the table takes for equal
    int thread = 0;
    std::size_t step = 0;
    std::uint64_t began = 0;
    std::uint64_t ended = 0;
    Reply reply;
    std::uint64_t walked = 0;  // stands for the entries that a walk met, in any order
    std::string error;
  };

 private:
  void perform(Event& event);
  std::optional<Violation> judge_reads();
  std::optional<Violation> judge_key(Datum key, std::vector<const Event*>& events, Datum& value);
  std::optional<Violation> judge_keys();
  Violation error_in(const Event& event);

  Table& table_;
  std::vector<Entry>& contents_;
  const Plan& plan_;
  Progress& progress_;
  std::vector<Event> events_;
  std::atomic<std::uint64_t> clock_ = 0;
};

// A reply as the picture and the messages show it: "absent", "present", "found 7", or "".
std::string to_text(const Reply& reply, Verb verb);

}  // namespace tablefuzz::threads
