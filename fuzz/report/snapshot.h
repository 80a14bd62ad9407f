// A table's slots after one step, cut down to what a picture has room for.
#pragma once

#include "tablefuzz/report/html.h"
#include "tablefuzz/subject/subject.h"

namespace tablefuzz::report {

// What the step did to a slot.
enum class Mark : std::uint8_t { none, moved, emptied, overwritten, added };

struct Cell {
  std::size_t index = 0;  // in its part, from 0
  std::string key;        // empty for an unused slot
  std::string value;      // empty also for a cleared entry
  std::int64_t next = -1;
  std::int64_t home = -1;
  Mark mark = Mark::none;
  bool asked = false;     // it holds the operation's key
  bool repeated = false;  // so does another slot
};

// The array part or the hash part.
struct Part {
  std::size_t slots = 0;
  std::size_t slots_before = 0;
  std::size_t entries = 0;
  std::vector<Cell> cells;  // in order; of a large part, those that the step concerns
};

struct Snapshot {
  Part array;
  Part hash;
};

inline constexpr std::size_t most_cells = 16;

// Follows one table from step to step.
class LayoutDiff {
 public:
  // `key` is the operation's, or nil.
  Snapshot take(const std::vector<Slot>& slots, Datum key);
  // What has changed by the next snapshot is then not known, and nothing in it is marked.
  void skip_step() { skipped_step_ = true; }

 private:
  // What a slot holds, as numbers, since a layout's strings do not last.
  struct SlotDigest {
    std::uint64_t key = 0;
    std::uint64_t value = 0;
    bool live = false;
  };
  std::vector<SlotDigest> array_;
  std::vector<SlotDigest> hash_;
  bool skipped_step_ = false;
};

Html slot_picture(const Snapshot& snapshot);

}  // namespace tablefuzz::report
