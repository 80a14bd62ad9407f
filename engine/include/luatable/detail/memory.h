// Raw blocks for the parts of a table, and the hash policy's optional hook.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace luatable::detail {

// Blocks are counted in words, so that any allocator aligns them for a Value.
using Word = std::uint64_t;

constexpr std::size_t words_for(std::size_t bytes) noexcept {
  return (bytes + sizeof(Word) - 1) / sizeof(Word);
}

// Asks for huge pages for as much of the block as they fit. A rehash touches all of a new block,
// and with ordinary pages the faults take a third of the time to fill a large table.
inline void prefer_huge_pages([[maybe_unused]] void* block,
                              [[maybe_unused]] std::size_t bytes) noexcept {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  if (bytes >= 2 * huge_page && std::align(huge_page, huge_page, block, bytes) != nullptr)
    madvise(block, bytes / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

// Owns a block until `release`, so that a later failed allocation gives back an earlier one.
template <class Allocator>
class Block {
  using Traits = std::allocator_traits<Allocator>;

 public:
  Block(Allocator& allocator, std::size_t words)
      : allocator_(allocator),
        words_(words),
        start_(words == 0 ? nullptr : Traits::allocate(allocator, words)) {
    // The pages of any other allocator are its own business.
    if constexpr (std::is_same_v<Allocator, std::allocator<Word>>)
      prefer_huge_pages(start_, words * sizeof(Word));
  }
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() { free(allocator_, start_, words_); }

  void* release() noexcept {
    words_ = 0;
    return start_;
  }

  static void free(Allocator& allocator, void* start, std::size_t words) noexcept {
    if (words != 0) Traits::deallocate(allocator, static_cast<Word*>(start), words);
  }

 private:
  Allocator& allocator_;
  std::size_t words_;
  Word* start_;
};

template <class Hash>
Hash resized(Hash hash, std::size_t positions) noexcept {
  if constexpr (requires { hash.resize(positions); }) hash.resize(positions);
  return hash;
}

}  // namespace luatable::detail
