// What the harness gives a subject for one run: the script's settings, memory that is counted, and
// the injection of failures.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <optional>
#include <string>

#include "tablefuzz/script/settings.h"
#include "tablefuzz/subject/ledger.h"
#include "tablefuzz/subject/reservations.h"
#include "tablefuzz/subject/rule.h"

namespace tablefuzz {
namespace detail {
class SmallBlocks;
}

// In the order of the fail- verbs.
enum class Fault : std::uint8_t { allocation, hash, equality, copy };

// What a hash, an equality or an element throws when Environment::fails says so.
struct InjectedFailure : std::exception {
  const char* what() const noexcept override { return "a failure that tablefuzz injected"; }
};

// A broken promise that only the adapter can see, such as an argument that was moved from.
struct Complaint {
  Rule rule;
  std::string symptom;  // a few fixed words, by which duplicate failures are recognised
  std::string expected;
  std::string got;
  // For reproducers: a C++ condition, in the words of source.h, that holds on a correct table.
  std::string condition = {};
};

class Environment {
 public:
  // With `small_blocks`, `allocate` takes from there what it can.
  explicit Environment(const Settings& settings, detail::SmallBlocks* small_blocks = nullptr);
  ~Environment();
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;

  // The environment of this thread's run, for hashers, allocators and elements that are
  // default-constructed.
  static Environment& current() {
    return of_this_thread_ != nullptr ? *of_this_thread_ : of_other_threads();
  }

  // Makes this the environment of the calling thread.
  static void adopt(Environment* environment) { of_this_thread_ = environment; }

  // The script's, with the defaults for those that the subject's contract does not follow.
  const Settings& settings() const { return settings_; }

  // Counts one hash, comparison or element copy as work, and says whether the script fails it.
  // Under ThreadSanitizer these are not watched, since the counts are ours and not the table's.
  [[gnu::no_sanitize_thread]] bool fails(Fault fault) {
    count(fault);
    return meters_.armed && counts_down(fault);
  }
  // Counts work that cannot fail, for the cost rules.
  [[gnu::no_sanitize_thread]] void count(Fault fault) {
    ++meters_.calls[static_cast<std::size_t>(fault)];
  }
  // A cost rule is measuring the table under the hasher that it has by default, in place of the
  // script's.
  bool uses_default_hash = false;

  // Memory that is counted, capped, and failed on demand. `arena` tells allocators that compare
  // unequal apart. Freeing a block with another size or arena fails the run. A reservation (see
  // reservations.h) does not count towards the cap: the checker measures how much of it is touched.
  void* allocate(std::size_t bytes, std::size_t alignment, int arena = 0);  // throws bad_alloc
  void* try_allocate(std::size_t bytes, std::size_t alignment = alignof(std::max_align_t),
                     int arena = 0) noexcept;
  void deallocate(void* address, std::size_t bytes, int arena = 0) noexcept;

  // Elements that were constructed and not yet destroyed. Any left after the run are a leak.
  std::int64_t live_elements = 0;

  // Fails the run once the current call returns. Only the first complaint is kept.
  void complain(Complaint complaint);

  // What the checker reads and sets. A subject seldom needs it.
  struct Meters {
    std::array<std::uint64_t, 4> calls{};  // by Fault
    std::uint64_t allocated_bytes = 0;
    std::size_t byte_cap = SIZE_MAX;
    bool cap_reached = false;
    bool takes_reservations = true;  // which do not count towards the cap
    // While `armed`, the call that takes its fault's countdown to zero fails.
    std::array<std::int64_t, 4> countdown{};
    bool armed = false;
    bool injected = false;
    std::optional<Complaint> complaint;
    // Asked before an allocation is refused for the cap. True if it has raised the cap.
    std::function<bool()> lift_cap;
    bool refuses_null_block = false;
  };
  Meters& meters() { return meters_; }
  // What the subject holds from `allocate` and `try_allocate`, and how much of it is not malloc's.
  std::size_t held_blocks() const;
  std::size_t held_bytes() const { return ledger_.bytes() + small_bytes(); }
  std::size_t small_bytes() const;
  // The size of a block that `allocate` gave. Any thread may ask.
  std::size_t size_of(void* block) const;

 private:
  static Environment& of_other_threads();
  bool counts_down(Fault fault);
  void* allocate_from(detail::SmallBlocks* small_blocks, std::size_t bytes, std::size_t alignment,
                      int arena) noexcept;

  static inline constinit thread_local Environment* of_this_thread_ = nullptr;
  Settings settings_;
  Meters meters_;
  detail::Ledger ledger_;
  detail::SmallBlocks* small_blocks_;
  detail::Reservations reservations_;
  Environment* outer_;
};

}  // namespace tablefuzz
