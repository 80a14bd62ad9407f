// What the threads of one run did, in order. It is kept in shared memory, so that it outlives a
// process that crashes, and so that a search can read it from outside.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "tablefuzz/script/script.h"

namespace tablefuzz::threads {

enum class Wait : std::uint8_t {
  mutex,
  shared_mutex,
  condition,
  semaphore,
  futex,
  once,
  thread,
  sleep
};
inline constexpr std::array<std::string_view, 8> wait_names{
    "a mutex", "a shared mutex",    "a condition variable", "a semaphore",
    "a futex", "an initialisation", "a thread to end",      "time to pass"};
constexpr std::string_view name_of(Wait wait) { return wait_names[static_cast<std::size_t>(wait)]; }

// One atomic operation, or one call that locks, unlocks, waits or wakes. Threads switch only just
// before a step.
struct Step {
  std::uintptr_t address;
  std::uint32_t site;  // the instruction's offset in the program, which is the same in any process
  bool writes;
  bool is_weak;  // an atomic operation with a weaker order than seq_cst

  // The same for each execution of one instruction on one address.
  std::uintptr_t identity() const { return address ^ std::uintptr_t{site} << 32; }
};

// A step at which the script may say what the hardware does: a load that could miss stores, or a
// weak exchange that could fail although it finds the expected value.
struct Choice {
  Verb verb;           // of the line that takes it: `stale` or `fail-exchange`
  std::uint8_t most;   // the stores that could be missed, or 1 for an exchange
  std::uint8_t taken;  // 0 for neither stale nor failed
  std::uint32_t nth;   // as that line counts
  std::uint32_t site;
  std::uint32_t turn;   // its index
  std::uint32_t steps;  // of that turn, up to and including this one
};

// What a call said.
struct Reply {
  std::optional<std::int64_t> matches;  // also a size, a length, or the entries that a walk met
  Datum value;
  bool threw = false;
  friend bool operator==(const Reply&, const Reply&) = default;
};

// One thread running, from when the scheduler picks it until it picks again.
struct Turn {
  enum class End : std::uint8_t { unfinished, returned, switched, waits, spins };
  static constexpr std::size_t no_call = SIZE_MAX;

  int thread = 0;
  std::size_t call = no_call;  // the index of its operation; a table's own thread has none
  bool begins_call = false;
  End end = End::unfinished;
  Wait wait = Wait::mutex;
  std::uint32_t first_step = 0;
  std::uint32_t steps = 0;
  std::size_t largest_allocation = 0;
  Reply reply;
};

struct Timeline {
  using Stack = std::array<void*, 24>;  // null after the last frame

  struct Store {
    static constexpr int no_thread = -1;  // no atomic store is known to have written the value
    __uint128_t value;
    int thread;
    Stack stack;
  };
  // Of a choice that was taken. The last three are for a stale load.
  struct Explanation {
    Choice choice;
    Stack stack;
    std::size_t size;
    Store seen;
    Store latest;
  };

  struct LastRead {
    Datum key;
    Reply reply;
  };

  // What one walk or scan did with the key whose history was illegal.
  struct Sighting {
    std::size_t call;              // the index of its operation
    Datum value;                   // with which it met the key, or nil if it did not
    int times;                     // that it met the key
    std::array<Datum, 16> erased;  // the first keys that it erased, with that key first
    std::size_t erased_count;
  };

  // Whatever does not fit is left out.
  std::array<Turn, 2048> all_turns;
  std::array<Step, 16384> all_steps;
  std::array<Stack, 48> stacks;  // where each of the first turns ended, if `wants_stacks`
  std::array<Choice, 256> all_choices;
  std::array<Explanation, 8> explanations;  // if `wants_stacks`
  // What `get` gave for each key that the threads used, once they were done. If the history of a
  // key was illegal, this holds only that key.
  std::array<LastRead, 32> last_reads;
  std::size_t last_read_count = 0;
  std::array<Sighting, 8> sightings;
  std::size_t sighting_count = 0;  // set whenever a history is judged
  std::size_t turn_count = 0;
  std::size_t step_count = 0;
  std::size_t choice_count = 0;
  std::size_t explanation_count = 0;
  int own_threads = 0;  // the highest number among those that the table started, or 0
  bool wants_stacks = false;

  void clear() {
    last_read_count = turn_count = step_count = choice_count = explanation_count = own_threads = 0;
  }
  std::span<const Choice> choices() const { return {all_choices.data(), choice_count}; }
  std::span<const Turn> turns() const { return {all_turns.data(), turn_count}; }
  std::span<const Step> steps_of(const Turn& turn) const {
    return {all_steps.data() + turn.first_step,
            std::min<std::size_t>(turn.steps, step_count - turn.first_step)};
  }
};

// It is shared with every process that is forked after the first call.
Timeline& timeline();
// Gives this process, and those that it forks later, a timeline apart from its parent's.
void detach_timeline();

}  // namespace tablefuzz::threads
