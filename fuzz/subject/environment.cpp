#include "tablefuzz/subject/environment.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <new>
#include <utility>

#include "tablefuzz/subject/small_blocks.h"
#include "tablefuzz/subject/spin_lock.h"

namespace tablefuzz {
namespace {

// For the threads that a table starts itself, which hash and allocate in the same run.
std::atomic<Environment*> latest_environment = nullptr;

// Those threads share the ledger too.
std::atomic_flag ledger_in_use;

}  // namespace

Environment::Environment(const Settings& settings, detail::SmallBlocks* small_blocks)
    : settings_(settings),
      small_blocks_(small_blocks),
      outer_(std::exchange(of_this_thread_, this)) {
  latest_environment = this;
}

Environment::~Environment() {
  if (small_blocks_ != nullptr) small_blocks_->end_run();
  latest_environment = of_this_thread_ = outer_;
}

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

void* Environment::allocate_from(detail::SmallBlocks* small_blocks, std::size_t bytes,
                                 std::size_t alignment, int arena) noexcept {
  if (fails(Fault::allocation)) return nullptr;
  const auto passes_cap = [&] {
    const detail::SpinLock lock(ledger_in_use);
    const std::size_t held = held_bytes() - reservations_.bytes();
    return bytes > meters_.byte_cap - std::min(held, meters_.byte_cap) &&
           !(meters_.takes_reservations && reservations_.would_take(bytes));
  };
  while (passes_cap()) {
    if (meters_.lift_cap && meters_.lift_cap()) continue;
    meters_.cap_reached = true;
    return nullptr;
  }
  void* address = nullptr;
  if (small_blocks != nullptr && alignment <= detail::SmallBlocks::alignment) {
    const detail::SpinLock lock(ledger_in_use);
    address = small_blocks->take(bytes, arena);
    if (address != nullptr) meters_.allocated_bytes += bytes;
  }
  if (address == nullptr) {
    if (posix_memalign(&address, std::max(alignment, sizeof(void*)), bytes) != 0) return nullptr;
    const detail::SpinLock lock(ledger_in_use);
    ledger_.add({address, bytes, arena});
    reservations_.add(address, bytes);
    meters_.allocated_bytes += bytes;
  }
  if (settings_.fresh_memory)
    std::memset(address, *settings_.fresh_memory, std::min(bytes, most_filled_bytes));
  return address;
}

// This one stands in for malloc, so its blocks may be given to malloc_usable_size.
void* Environment::try_allocate(std::size_t bytes, std::size_t alignment, int arena) noexcept {
  return allocate_from(nullptr, bytes, alignment, arena);
}

void* Environment::allocate(std::size_t bytes, std::size_t alignment, int arena) {
  void* address = allocate_from(small_blocks_, bytes, alignment, arena);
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
  const bool is_small = small_blocks_ != nullptr && small_blocks_->contains(address);
  const std::optional<detail::Block> block =
      is_small ? small_blocks_->give_back(address) : ledger_.remove(address);
  if (!block) {
    return complain({Rule::allocator, "unknown block", "each block to be freed once",
                     "a block that is not held: freed already, or never allocated"});
  }
  if (block->arena != arena) {
    complain({Rule::allocator, "wrong allocator",
              "a block to go back to the allocator that gave it",
              "a block freed through an allocator that compares unequal"});
  } else if (block->bytes != bytes) {
    complain({Rule::allocator, "wrong size",
              "a block of " + std::to_string(block->bytes) + " bytes to be freed with that size",
              std::to_string(bytes) + " bytes"});
  }
  if (is_small) return;
  reservations_.remove(address);
  std::free(address);
}

void Environment::complain(Complaint complaint) {
  if (!meters_.complaint) meters_.complaint = std::move(complaint);
}

std::size_t Environment::size_of(void* block) const {
  const detail::SpinLock lock(ledger_in_use);
  const bool is_small = small_blocks_ != nullptr && small_blocks_->contains(block);
  return is_small ? small_blocks_->size_of(block) : ledger_.size_of(block);
}

std::size_t Environment::held_blocks() const {
  return ledger_.blocks() + (small_blocks_ != nullptr ? small_blocks_->blocks() : 0);
}

std::size_t Environment::small_bytes() const {
  return small_blocks_ != nullptr ? small_blocks_->bytes() : 0;
}

}  // namespace tablefuzz
