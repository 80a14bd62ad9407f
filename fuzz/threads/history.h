// The calls that the threads made, with when each began and ended and what it answered.
//
// A history has no rules of its own. It searches for an order of the calls in which the checker's
// Model allows every answer.
#pragma once

#include <atomic>
#include <deque>
#include <vector>

#include "tablefuzz/check/model.h"
#include "tablefuzz/check/run.h"
#include "tablefuzz/threads/own_operations.h"
#include "tablefuzz/threads/whole_table.h"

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
  // Set if the violation that `judge` gave may be the proper work of a user's operation.
  const std::optional<Suspicion>& suspicion() const { return suspicion_; }

 private:
  void perform_now(Event& event);
  // An event that no line of the script has: a last read, or one erasure by a walk.
  Event& add_event(const Call& call, const Event& times);
  KeyHistory& history_of(Datum key);

  std::optional<Violation> judge_reads();
  ThreadsOutcome judge_writes();
  void follow_write(const Event& event);
  bool has_true_model(const Event& own) const;
  std::optional<Violation> follow_own_operation(const Event& event);
  void suspect(Datum key);
  ThreadsOutcome adopt_contents();
  void sort_by_key();
  std::optional<Violation> judge_key(KeyHistory& history);
  std::optional<Violation> judge_whole_table();
  void show_only(Datum key, const Event* wrong_traversal = nullptr, Datum wrong_value = {});
  Violation error_in(const Event& event);

  Table& table_;
  check::Model& model_;
  const Plan& plan_;
  Progress& progress_;
  std::vector<Event> events_;
  std::size_t writing_calls_ = 0;
  bool has_own_operation_ = false;
  // If the script has a user's operation and only one thread writes: that thread, and what the
  // table holds after the writes that it has made so far. No other thread touches `written_`.
  int lone_writer_ = 0;
  Contents written_;
  bool has_stale_writer_ = false;  // a user's operation writes, and so does another thread
  std::optional<Suspicion> suspicion_;
  std::deque<std::pair<Call, Event>> added_events_;
  KeyHistories keys_;
  std::vector<Entry> last_values_;
  std::atomic<std::uint64_t> clock_ = 0;
};

}  // namespace tablefuzz::threads
