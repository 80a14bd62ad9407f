// The calls that a run really made, and the legal answer to the one that failed. Findings and
// reproducers are printed from this, and have no model of their own.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "tablefuzz/check/failure.h"
#include "tablefuzz/subject/subject.h"

namespace tablefuzz {

// What a correct table would have done in a call.
struct Expectation {
  enum class Kind : std::uint8_t {
    returns,   // without an error
    refuses,   // with an error, of the C++ type `condition` unless that is empty
    matches,   // Answer::matches, or a size, is `count`
    key,       // the entry that it gives has `key`; nil for no entry
    value,     // that entry has `value`; nil for no entry
    meets,     // a traversal meets `key` `count` times, and with `value` unless that is nil
    position,  // a traversal meets `key` after `count` other entries
    together,  // a traversal meets the entries of `key` one after another
    ends,      // a scan comes to its end
    entry,   // `next` gives another entry that the table holds, or none; a first one if `count` > 0
    border,  // the length is a border
    same_address,  // as when the key was last looked up
    same_shape,    // as when it was last asked for
    results,       // the call gives `results`
    condition,     // `condition`, in the subject's language, holds
    work,          // at most `count` units are counted since the meter was reset
    bytes,         // at most `count` more bytes are held than then
  };
  Kind kind = Kind::returns;
  Datum key;
  Datum value;
  std::int64_t count = 0;
  std::span<const Datum> results;
  std::string_view condition;
};

struct SourceLine {
  detail::Line kind;
  std::string_view text;
};

// One call through the interface of Table. Its strings live as long as its trace.
struct TracedCall {
  enum class Kind : std::uint8_t { call, make_table, audit, shape, reset_meter };
  // Where an integer key comes from: it is itself; it is an index for scattered_key; or the call is
  // made once for each key that a walk of the other table meets.
  enum class Keys : std::uint8_t { literal, scattered, other_table };

  Kind kind = Kind::call;
  // For `step` and `scan`, its numbers are the cursor, from 0, and 1 on a restart.
  Call call{Verb::size};
  int table = 0;
  std::size_t step = 0;     // the index of its operation
  bool comparison = false;  // the checker made it, to compare the table with the model
  bool threw = false;
  // An injected failure struck in it: the fail- verb, and which allocation, hash or the like
  // failed.
  std::optional<std::pair<Verb, std::int64_t>> injected;
  std::span<const SourceLine> source;
  // The keys that an editing walk erased or overwrote, unless there were many.
  std::optional<std::span<const Datum>> chosen;

  // A loop: this call and the `loop_calls` - 1 after it are made `rounds` times. In each round the
  // key and the value of each go up by its strides.
  std::int64_t rounds = 1;
  int loop_calls = 1;
  std::int64_t key_stride = 0;
  std::int64_t value_stride = 0;
  Keys keys = Keys::literal;
};

// Keys for the cost rules: distinct for 2^30 indexes, scattered, and negative so that no array part
// takes them.
std::int64_t scattered_key(std::int64_t index);
// The same function as C++ source, named `scattered`.
extern const std::string_view scattered_key_source;

// In the cost rules, allocating this many bytes counts as one unit of work, like one hash.
inline constexpr std::uint64_t bytes_per_work = 32;

// A trace is kept in memory that is shared with the processes forked after it was made, so that it
// outlives a run that crashes.
class Trace {
 public:
  // A comparison with the model is left out if it passes, unless `keeps_comparisons`. That is for a
  // table that remembers its reads.
  explicit Trace(bool keeps_comparisons = false);
  ~Trace();
  Trace(const Trace&) = delete;
  Trace& operator=(const Trace&) = delete;

  // It ends with the call that failed, if one did.
  std::span<const TracedCall> calls() const;
  // Whether the checker reported a broken rule. False if the run crashed.
  bool has_failure() const;
  // For the last call, under the rule that the failure is named after.
  const Expectation& expectation() const;
  // After an injected failure the table was free to choose its contents, so a correct one may hold
  // others.
  bool contents_chosen() const;

  // The run made more calls than a trace holds, so this is only its start.
  bool overflowed() const;

  struct Storage;
  Storage& storage() { return *storage_; }

 private:
  Storage* storage_;
};

}  // namespace tablefuzz
