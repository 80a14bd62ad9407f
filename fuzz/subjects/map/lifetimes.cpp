// The register of live elements that elements.h declares.
#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "tablefuzz/subject/environment.h"
#include "tablefuzz/subject/spin_lock.h"
#include "tablefuzz/subjects/map/elements.h"
#include "tablefuzz/subjects/map/mapped_memory.h"
#include "tablefuzz/subjects/map/promises.h"

// The bounds of the program's static storage, from the linker.
extern "C" char __executable_start;
extern "C" char _end;

namespace tablefuzz::detail {
namespace {

using Ticket = std::uint32_t;
constexpr std::size_t most_elements = std::size_t{1} << 28;

// Indexed by ticket: a live element's address, or else the next free ticket. Ticket 0 is never
// issued. All threads share one register, since a table may destroy on one what it built on
// another.
struct Register {
  std::uintptr_t* entries = nullptr;
  std::atomic<Ticket> issued = 0;  // also read without the lock
  Ticket first_free = 0;
  std::atomic_flag in_use;
};
constinit Register live;

std::uintptr_t address_of(const void* element) { return reinterpret_cast<std::uintptr_t>(element); }

// A map may keep an element in a static, say as a blank. That outlives the run and is no leak.
bool is_static(const void* element) {
  return address_of(element) >= address_of(&__executable_start) &&
         address_of(element) < address_of(&_end);
}

bool is_live(const void* element, Ticket ticket) {
  return ticket != 0 && ticket <= live.issued && live.entries[ticket] == address_of(element);
}

Ticket issue() {
  if (live.first_free != 0) {
    const Ticket ticket = live.first_free;
    live.first_free = static_cast<Ticket>(live.entries[ticket]);
    return ticket;
  }
  if (live.entries == nullptr) live.entries = mapped_array<std::uintptr_t>(most_elements);
  if (live.issued + 1 == most_elements) {
    std::fputs("tablefuzz: no room to track another element\n", stderr);
    std::abort();
  }
  return ++live.issued;
}

}  // namespace

Ticket begin_life(const void* element) noexcept {
  if (is_static(element)) return 0;
  const SpinLock lock(live.in_use);
  const Ticket ticket = issue();
  live.entries[ticket] = address_of(element);
  ++Environment::current().live_elements;
  return ticket;
}

void check_life(const void* element, Ticket ticket) noexcept {
  // This runs for each use of an element, so the usual case makes no further call.
  if (!is_live(element, ticket)) promise::used_element_is_live(is_static(element));
}

void end_life(const void* element, Ticket ticket) noexcept {
  if (is_live(element, ticket)) {
    const SpinLock lock(live.in_use);
    live.entries[ticket] = live.first_free;
    live.first_free = ticket;
    --Environment::current().live_elements;
  } else {
    promise::destroyed_element_is_live(is_static(element));
  }
}

void forget_lives() noexcept {
  const SpinLock lock(live.in_use);
  live.issued = 0;
  live.first_free = 0;
}

}  // namespace tablefuzz::detail
