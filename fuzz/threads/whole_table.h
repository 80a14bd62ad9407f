// Judges the calls that read the whole table while others write: `size`, walks and scans. None need
// be atomic, so each key is judged apart, at a moment of its own within the call.
#pragma once

#include <map>

#include "tablefuzz/check/failure.h"
#include "tablefuzz/check/model.h"
#include "tablefuzz/threads/event.h"

namespace tablefuzz::threads {

struct KeyHistory {
  Datum key;
  Datum before;                      // its value before the threads began
  std::vector<const Event*> events;  // in the order that they began
  bool is_open = false;              // a user's operation may have done anything to it meanwhile
};
// The keys that some call names or may change, by fingerprint. The functions below need the events
// of each to be linearizable.
using KeyHistories = std::map<std::uint64_t, KeyHistory>;

// The answer must lie between the least and the most that the overlapping calls allow.
std::optional<Violation> judge_size(const Event& size, const KeyHistories& keys,
                                    const check::Model& model);

struct WrongVisit {
  Violation violation;
  Entry
      entry;  // as it was met, or with a nil value if it was missed; a nil key if none is to blame
};

// A walk or a scan must meet each key that is there throughout, and only entries that are there at
// some moment. It may meet a key twice, unless it is a walk that is not `beside_writers`.
std::optional<WrongVisit> judge_traversal(const Event& traversal, bool beside_writers,
                                          const KeyHistories& keys, check::Model& model);

}  // namespace tablefuzz::threads
