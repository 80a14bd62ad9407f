// The list of what a process is asked while it runs one script.
//
// Besides the script's own calls, the checker walks a table and looks up its keys, to compare it
// with the model. A process cannot be asked for those afterwards, so they are planned here, with a
// lookup of every key that the script may have set.
#pragma once

#include <array>
#include <unordered_set>
#include <vector>

#include "tablefuzz/script/script.h"

namespace tablefuzz::process {

// For a set or a map of keys in which equal numbers are one key: 1 is 1.0, and 0.0 is -0.0.
struct KeyHash {
  std::size_t operator()(Datum key) const { return fingerprint(key); }
};
struct SameKey {
  bool operator()(Datum left, Datum right) const;
};

// What one group of answers is about.
struct Question {
  enum class Kind : std::uint8_t {
    call,  // the results of a call, or each key and value that a walk meets
    // A call that may legally raise an error: true and its results, or false and the message.
    protected_call,
    // A comparison is these two in a row. The first is each key and value that a walk meets. The
    // second is the values of the first `key_count` of Questions::keys, and then of all `ranges`.
    entries,
    lookups,
  };
  Kind kind;
  std::size_t step;  // the index of the script's operation
  int table;
  Verb verb = Verb::get;
  std::size_t key_count = 0;
  std::vector<KeyRange> ranges = {};
};

class Questions {
 public:
  void ask(Question question);
  // Adds the lookups that end a comparison of the table, and returns that question.
  const Question& ask_lookups(std::size_t step, int table);
  // A small table is compared after every operation. A large one is compared only after enough
  // other work that the time for a script stays linear in that work.
  bool comparison_is_due(const Settings& settings) const;
  void add_work(std::int64_t calls);

  // These say what the operation that is being planned may add to a table. A key's string must
  // outlive this object.
  void may_set(Datum key);
  void may_set(int table, KeyRange range);
  void may_add_unknown_keys(std::int64_t count) { most_entries_ += count; }
  // From now on the table may hold any key from 1 to most_entries().
  void may_hold_list(int table) { holds_list_[table] = true; }
  void forget_ranges(int table) { ranges_[table].clear(); }

  const std::vector<Question>& list() const { return list_; }
  const std::vector<Datum>& keys() const { return keys_; }  // each that may be set, once
  std::int64_t work() const { return work_; }  // about how many calls and answers the script has
  std::int64_t most_entries() const { return most_entries_; }

 private:
  std::vector<Question> list_;
  std::vector<Datum> keys_;
  std::unordered_set<Datum, KeyHash, SameKey> key_set_;
  std::array<std::vector<KeyRange>, 2> ranges_;
  std::array<bool, 2> holds_list_{};
  std::int64_t most_entries_ = 0;
  std::int64_t work_ = 0;
  std::int64_t work_since_comparison_ = 0;
};

}  // namespace tablefuzz::process
