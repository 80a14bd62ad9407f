// What a user's operation may do to a table that other threads write.
//
// Its hook edits a model that knows nothing of those writes, so that model cannot say which keys it
// changes. History takes it to change only the keys that the model shows. If another key then goes
// wrong, the operation is run on new tables, without threads, to see whether it may have changed
// that key too.
#pragma once

#include <functional>
#include <map>

#include "tablefuzz/check/model.h"
#include "tablefuzz/check/run.h"

namespace tablefuzz::threads {

// Entries by the fingerprint of their canonical keys.
using Contents = std::map<std::uint64_t, Entry>;

// Leaves out the entries that no script can name.
Contents contents_of(std::span<const Entry> entries, const check::Model& model);
// The entries that differ, each under its canonical key, and with a nil value if it is gone.
Contents changes_between(const Contents& before, const Contents& after, const check::Model& model);

// A violation that stands only if the user's operations leave its key alone.
struct Suspicion {
  Datum key;
  // The keys of the set-up that no other call names, and that no operation is given.
  std::vector<Datum> quiet_keys;
  // By the step of each operation, what it changed in its model, and so may change of those keys.
  std::map<std::size_t, Contents> changes;
  std::vector<std::size_t> writing_steps;  // of all the calls that write
};

// Plays the script's set-up on a new table, and then has the function stand for its threads.
using Replay = std::function<void(const RunThreads&)>;

// Whether no operation changes the key, after any subset of the other writes, in their order or in
// its reverse. So one that is not atomic may see each key at a moment of its own. Each must also
// change the same quiet keys every time, or else it chooses its keys, and might choose this one.
// False if there are too many writes to try.
bool is_left_alone(const Suspicion& suspicion, const Replay& replay);

}  // namespace tablefuzz::threads
