// The record of every block that a subject holds from the harness.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace tablefuzz::detail {

struct Block {
  void* address = nullptr;
  std::size_t bytes = 0;
  int arena = 0;
};

// An open-addressed set of blocks. It is used in every allocation, where allocating a node for
// each block would double the sanitizer's work.
class Ledger {
 public:
  Ledger() = default;
  Ledger(const Ledger&) = delete;
  Ledger& operator=(const Ledger&) = delete;
  // Frees the blocks that were never given back.
  ~Ledger();

  void add(const Block& block);
  std::optional<Block> remove(const void* address);
  // 0 for a block that is not held.
  std::size_t size_of(const void* address) const;

  std::size_t blocks() const { return blocks_; }
  std::size_t bytes() const { return bytes_; }

 private:
  std::size_t home(const void* address) const;
  std::size_t slot_for(const void* address) const;

  std::vector<Block> slots_;
  std::size_t blocks_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace tablefuzz::detail
