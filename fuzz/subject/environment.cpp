#include "tablefuzz/subject/environment.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "tablefuzz/subject/spin_lock.h"

namespace tablefuzz {
namespace {

// For the threads that a table starts itself, which hash and allocate in the same run.
std::atomic<Environment*> latest_environment = nullptr;

// Those threads share the ledger too.
std::atomic_flag ledger_in_use;

}  // namespace

Environment::Environment(const Settings& settings)
    : settings_(settings), outer_(std::exchange(of_this_thread_, this)) {
  latest_environment = this;
}

Environment::~Environment() { latest_environment = of_this_thread_ = outer_; }

Environment& Environment::of_other_threads() {
  if (Environment* latest = latest_environment) return *latest;
  // For what a table keeps in statics, made before the first run or destroyed after the last.
  static auto* const between_runs = [] {
    auto* environment = new Environment(Settings{});
    latest_environment = of_this_thread_ = nullptr;
    return environment;
  }();
  return *between_runs;
}

bool Environment::counts_down(Fault fault) {
  if (--meters_.countdown[static_cast<std::size_t>(fault)] != 0) return false;
  meters_.injected = true;
  return true;
}

void* Environment::try_allocate(std::size_t bytes, std::size_t alignment, int arena) noexcept {
  if (fails(Fault::allocation)) return nullptr;
  const auto passes_cap = [&] {
    const detail::SpinLock lock(ledger_in_use);
    const std::size_t held = ledger_.bytes() - reservations_.bytes();
    return bytes > meters_.byte_cap - std::min(held, meters_.byte_cap) &&
           !(meters_.takes_reservations && reservations_.would_take(bytes));
  };
  while (passes_cap()) {
    if (meters_.lift_cap && meters_.lift_cap()) continue;
    meters_.cap_reached = true;
    return nullptr;
  }
  void* address = nullptr;
  if (posix_memalign(&address, std::max(alignment, sizeof(void*)), bytes) != 0) return nullptr;
  if (settings_.fresh_memory)
    std::memset(address, *settings_.fresh_memory, std::min(bytes, most_filled_bytes));
  const detail::SpinLock lock(ledger_in_use);
  ledger_.add({address, bytes, arena});
  reservations_.add(address, bytes);
  meters_.allocated_bytes += bytes;
  return address;
}

void* Environment::allocate(std::size_t bytes, std::size_t alignment, int arena) {
  void* address = try_allocate(bytes, alignment, arena);
  if (address == nullptr) throw std::bad_alloc();
  return address;
}

void Environment::deallocate(void* address, std::size_t bytes, int arena) noexcept {
  // std::allocator lets this pass, and many tables rely on that, but no standard allows it.
  if (address == nullptr && !meters_.refuses_null_block) return;
  if (address == nullptr) {
    return complain({Rule::allocator, "null block", "only allocated blocks to be freed",
                     "deallocate(nullptr)"});
  }
  const detail::SpinLock lock(ledger_in_use);
  const std::optional<detail::Block> block = ledger_.remove(address);
  if (!block) {
    return complain({Rule::allocator, "unknown block", "each block to be freed once",
                     "a block that is not held: freed already, or never allocated"});
  }
  reservations_.remove(address);
  if (block->arena != arena) {
    complain({Rule::allocator, "wrong allocator",
              "a block to go back to the allocator that gave it",
              "a block freed through an allocator that compares unequal"});
  } else if (block->bytes != bytes) {
    complain({Rule::allocator, "wrong size",
              "a block of " + std::to_string(block->bytes) + " bytes to be freed with that size",
              std::to_string(bytes) + " bytes"});
  }
  std::free(address);
}

void Environment::complain(Complaint complaint) {
  if (!meters_.complaint) meters_.complaint = std::move(complaint);
}

std::size_t Environment::size_of(void* block) const {
  const detail::SpinLock lock(ledger_in_use);
  return ledger_.size_of(block);
}

}  // namespace tablefuzz
