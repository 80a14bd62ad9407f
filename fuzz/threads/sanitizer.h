// ThreadSanitizer, as the scheduler uses it, and the libraries that it cannot see into.
#pragma once

#include <cstddef>
#include <string>

// Weak, since this library is also linked into programs that have no ThreadSanitizer.
extern "C" {
[[gnu::weak]] void __tsan_acquire(void* address);
[[gnu::weak]] void __tsan_release(void* address);
[[gnu::weak]] void __tsan_func_entry(const void* return_address);
[[gnu::weak]] void __tsan_func_exit();
[[gnu::weak]] void __tsan_ignore_thread_begin();
[[gnu::weak]] void __tsan_ignore_thread_end();
[[gnu::weak]] void* __tsan_get_current_fiber();
[[gnu::weak]] void* __tsan_create_fiber(unsigned flags);
[[gnu::weak]] void __tsan_switch_to_fiber(void* fiber, unsigned flags);
}

namespace tablefuzz::threads {

// What to do with a report of a data race.
struct RacePolicy {
  bool skipped = false;
  std::string doubt;  // if not empty, why the report cannot be believed
};
RacePolicy& race_policy();

// Why a report of a race cannot be believed, if this program has code that the sanitizer cannot
// see.
std::string doubt_about_races();

// False if this program has code whose atomic operations the hooks do not see.
bool hooks_see_all_atomics();

}  // namespace tablefuzz::threads
