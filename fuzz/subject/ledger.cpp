#include "tablefuzz/subject/ledger.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "tablefuzz/script/settings.h"

extern "C" {
[[gnu::weak]] void __tsan_ignore_thread_begin();
[[gnu::weak]] void __tsan_ignore_thread_end();
}

namespace tablefuzz::detail {

Ledger::~Ledger() {
  for (const Block& block : slots_) {
    if (block.address != nullptr) std::free(block.address);
  }
}

std::size_t Ledger::home(const void* address) const {
  return mix(reinterpret_cast<std::uintptr_t>(address)) & (slots_.size() - 1);
}

std::size_t Ledger::slot_for(const void* address) const {
  std::size_t slot = home(address);
  while (slots_[slot].address != nullptr && slots_[slot].address != address) {
    slot = (slot + 1) & (slots_.size() - 1);
  }
  return slot;
}

void Ledger::add(const Block& block) {
  constexpr std::size_t least_slots = 64;
  if (2 * blocks_ >= slots_.size()) {
    // ThreadSanitizer sees our calls to malloc and free, but not the lock around them.
    if (__tsan_ignore_thread_begin != nullptr) __tsan_ignore_thread_begin();
    const std::size_t grown = std::max(least_slots, 2 * slots_.size());
    for (const Block& old : std::exchange(slots_, std::vector<Block>(grown))) {
      if (old.address != nullptr) slots_[slot_for(old.address)] = old;
    }
    if (__tsan_ignore_thread_end != nullptr) __tsan_ignore_thread_end();
  }
  slots_[slot_for(block.address)] = block;
  ++blocks_;
  bytes_ += block.bytes;
}

std::size_t Ledger::size_of(const void* address) const {
  return slots_.empty() ? 0 : slots_[slot_for(address)].bytes;
}

std::optional<Block> Ledger::remove(const void* address) {
  if (slots_.empty()) return std::nullopt;
  std::size_t hole = slot_for(address);
  const Block block = slots_[hole];
  if (block.address == nullptr) return std::nullopt;
  // Closes the gap with each later block of the run whose home is not after the hole.
  const std::size_t mask = slots_.size() - 1;
  for (std::size_t slot = (hole + 1) & mask; slots_[slot].address != nullptr;
       slot = (slot + 1) & mask) {
    if (((slot - home(slots_[slot].address)) & mask) >= ((slot - hole) & mask)) {
      slots_[std::exchange(hole, slot)] = slots_[slot];
    }
  }
  slots_[hole] = {};
  --blocks_;
  bytes_ -= block.bytes;
  return block;
}

}  // namespace tablefuzz::detail
