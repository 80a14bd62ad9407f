// Serves a table's small blocks, such as its nodes, from one region that ASan is told to watch.
//
// ASan's own malloc records a stack for each block and cycles through a quarantine that is larger
// than the processor's cache, which takes a third of a search of a node-based map. Here a block is
// simply the next in the region. None is used again within a run, and each has a poisoned gap on
// both sides, at least as wide as ASan's. So ASan stops at the same bad accesses, but cannot say
// where the block was allocated or freed. A script that fails is run again with malloc to learn
// that.
#pragma once

#include <cstddef>
#include <cstdint>

#include "tablefuzz/subject/ledger.h"

namespace tablefuzz::detail {

class SmallBlocks {
 public:
  static constexpr std::size_t alignment = 16;
  // ASan lays larger blocks out by other rules.
  static constexpr std::size_t most_bytes = 192;

  // The process's region, for one run at a time. Null if ASan is not there to watch it.
  static SmallBlocks* of_process();

  // Null if the block is not small, or the region is used up. It holds ASan's own filling.
  void* take(std::size_t bytes, int arena);
  bool contains(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(region_) <
           used_;
  }
  // These two take an address that the region contains. Nothing, or 0, if it is no held block's.
  std::optional<Block> give_back(void* address);
  std::size_t size_of(const void* address) const;
  // Frees the blocks that are still held, and makes the whole region usable again.
  void end_run();

  std::size_t blocks() const { return blocks_; }
  std::size_t bytes() const { return bytes_; }

 private:
  // There is one for each place where a block could start.
  struct Label {
    std::uint8_t bytes;  // 0 unless a held block starts here
    std::uint8_t arena;
  };

  SmallBlocks(std::byte* region, Label* labels) : region_(region), labels_(labels) {}
  Label* label_of(const void* address) const;

  std::byte* region_;
  Label* labels_;
  std::size_t used_ = 0;
  std::size_t blocks_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace tablefuzz::detail
