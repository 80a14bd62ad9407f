// The allocator of one Lua state. It takes memory from the Environment, which counts it and injects
// the script's failures.
#pragma once

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "tablefuzz/subject/environment.h"

namespace tablefuzz::detail {

// Lua hashes an object by its address, so a run repeats only if its objects land where they did
// before. These slots lie at a fixed address, and are handed out in a fixed order.
class ObjectSlots {
 public:
  ObjectSlots() = default;
  ObjectSlots(const ObjectSlots&) = delete;
  ObjectSlots& operator=(const ObjectSlots&) = delete;
  ~ObjectSlots() {
    if (region_ == nullptr) return;
    ASAN_UNPOISON_MEMORY_REGION(region_, used_bytes_);
    munmap(region_, region_bytes);
  }

  // Returns null if the block is too large for a slot, or no slot is left.
  void* take(std::size_t bytes) {
    if (bytes > slot_bytes || (free_.empty() && !add_slot())) return nullptr;
    void* slot = free_.back();
    free_.pop_back();
    ASAN_UNPOISON_MEMORY_REGION(slot, bytes);
    return slot;
  }

  // Returns false if the block is not one of these slots.
  bool give_back(void* block) {
    const auto offset =
        reinterpret_cast<std::uintptr_t>(block) - reinterpret_cast<std::uintptr_t>(region_);
    if (offset >= used_bytes_) return false;
    ASAN_POISON_MEMORY_REGION(block, slot_bytes);
    free_.push_back(block);
    return true;
  }

 private:
  // Clear of the sanitizers' own ranges, and within LuaJIT's 47 bits.
  static constexpr std::uintptr_t wanted_address = 0x2000'0000'0000;
  static constexpr std::size_t region_bytes = std::size_t{1} << 20;
  static constexpr std::size_t slot_bytes = 128;

  bool add_slot() {
    if (region_ == nullptr) {
      void* mapped = mmap(reinterpret_cast<void*>(wanted_address), region_bytes,
                          PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      if (mapped == MAP_FAILED) return false;
      region_ = static_cast<std::byte*>(mapped);
    }
    if (used_bytes_ == region_bytes) return false;
    used_bytes_ += slot_bytes;
    return give_back(region_ + used_bytes_ - slot_bytes);
  }

  std::byte* region_ = nullptr;
  std::size_t used_bytes_ = 0;
  std::vector<void*> free_;
};

class LuaMemory {
 public:
  // What Lua is allocating for: the table under test, one of the script's objects, or anything
  // else. An injected failure strikes only the first.
  enum class Purpose : std::uint8_t { other, table, object };

  explicit LuaMemory(Environment& environment) : environment_(environment) {}

  void use_for(Purpose purpose) {
    purpose_ = purpose;
    exhausted_ = false;
  }

  // Behaves as the manual requires of a lua_Alloc.
  void* reallocate(void* block, std::size_t old_bytes, std::size_t new_bytes) noexcept {
    if (block == nullptr) old_bytes = 0;  // from 5.2 on it holds a type tag
    void* moved = nullptr;
    if (new_bytes != 0) {
      moved = new_bytes > old_bytes ? grow(new_bytes) : shrink(new_bytes);
      if (moved == nullptr) return nullptr;
      if (block != nullptr) std::memcpy(moved, block, std::min(old_bytes, new_bytes));
    }
    if (block != nullptr && !objects_.give_back(block)) environment_.deallocate(block, old_bytes);
    return moved;
  }

 private:
  void* grow(std::size_t bytes) {
    if (purpose_ == Purpose::table) {
      // From 5.2 on, Lua collects garbage and tries again. So after one failure, the rest of the
      // operation's allocations fail too.
      void* block = exhausted_ ? nullptr : environment_.try_allocate(bytes);
      exhausted_ = block == nullptr;
      return block;
    }
    void* slot = purpose_ == Purpose::object ? objects_.take(bytes) : nullptr;
    return slot != nullptr ? slot : allocate_unarmed(bytes);
  }

  // Lua may assume that shrinking never fails, so not even the cap applies.
  void* shrink(std::size_t bytes) {
    const std::size_t cap = std::exchange(environment_.meters().byte_cap, SIZE_MAX);
    void* block = allocate_unarmed(bytes);
    environment_.meters().byte_cap = cap;
    return block;
  }

  // No failure is injected into this allocation.
  void* allocate_unarmed(std::size_t bytes) {
    const bool armed = std::exchange(environment_.meters().armed, false);
    void* block = environment_.try_allocate(bytes);
    environment_.meters().armed = armed;
    return block;
  }

  Environment& environment_;
  ObjectSlots objects_;
  Purpose purpose_ = Purpose::other;
  bool exhausted_ = false;
};

}  // namespace tablefuzz::detail
