// One call that a thread made: when it began and ended, and what it answered.
#pragma once

#include <string>
#include <vector>

#include "tablefuzz/subject/subject.h"
#include "tablefuzz/threads/timeline.h"

namespace tablefuzz::threads {

struct Event {
  const Call* call = nullptr;  // null for a line that is no call
  Datum key;                   // the call's, as Model::canonical_key gives it
  int thread = 0;
  std::size_t step = 0;
  std::uint64_t began = 0;
  std::uint64_t ended = 0;
  Reply reply;
  std::string error;
  bool writes = false;  // as its verb says, unless it is an operation that is declared read-only
  bool may_do_nothing = false;

  // For a walk or a scan.
  std::uint64_t walked = 0;   // a digest of the entries that it met, whatever their order
  std::vector<Entry> met;     // those entries, if they were to be kept
  std::vector<Datum> erased;  // the keys that it was told to erase
  bool is_endless = false;    // it had to be stopped

  // For a user's operation: its own copy of the model's entries, which it edits.
  std::vector<Entry> contents;
  std::vector<Entry> given;  // that copy, as it was before the call

  bool overlaps(const Event& other) const { return began < other.ended && other.began < ended; }
};

// Makes the event's call and notes its answer, but not its times. A walk is stopped after
// `most_entries`, and with `keeps_entries` it lists them.
void perform(Event& event, Table& table, std::size_t most_entries, bool keeps_entries);

// A reply as the picture and the messages show it: "absent", "present", "found 7", or "".
std::string to_text(const Reply& reply, Verb verb);
// As in "t1: get 5 -> absent".
std::string to_text(const Event& event);

}  // namespace tablefuzz::threads
