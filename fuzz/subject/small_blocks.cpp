#include "tablefuzz/subject/small_blocks.h"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "tablefuzz/subject/pages.h"

extern "C" {
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* start, std::size_t bytes);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* start, std::size_t bytes);
[[gnu::weak]] int __asan_address_is_poisoned(const volatile void* address);
}

namespace tablefuzz::detail {
namespace {

constexpr std::size_t region_bytes = std::size_t{16} << 20;
constexpr std::size_t widest_gap = 64;

constexpr std::size_t gap_for(std::size_t bytes) {
  return bytes <= 48 ? widest_gap / 2 : widest_gap;
}

}  // namespace

SmallBlocks* SmallBlocks::of_process() {
  static std::optional<SmallBlocks> only = []() -> std::optional<SmallBlocks> {
    if (__asan_poison_memory_region == nullptr) return std::nullopt;
    constexpr std::size_t label_bytes = region_bytes / alignment * sizeof(Label);
    auto* region = static_cast<std::byte*>(map_unrecorded(region_bytes + label_bytes, MAP_PRIVATE));
    if (region == nullptr) return std::nullopt;
    __asan_poison_memory_region(region, region_bytes);
    // With allow_user_poisoning=0 among ASan's options, that did nothing.
    if (__asan_address_is_poisoned(region) == 0) return std::nullopt;
    return SmallBlocks(region, reinterpret_cast<Label*>(region + region_bytes));
  }();
  return only ? &*only : nullptr;
}

void* SmallBlocks::take(std::size_t bytes, int arena) {
  if (bytes == 0 || bytes > most_bytes || arena < 0 || arena > UINT8_MAX) return nullptr;
  const std::size_t start = used_ + gap_for(bytes);
  const std::size_t end = start + (bytes + alignment - 1) / alignment * alignment;
  if (end + widest_gap > region_bytes) return nullptr;
  // A wide gap is also left after its block, in case the next block is smaller.
  used_ = end + gap_for(bytes) - gap_for(1);
  labels_[start / alignment] = {static_cast<std::uint8_t>(bytes), static_cast<std::uint8_t>(arena)};
  ++blocks_;
  bytes_ += bytes;
  // In pieces of a fixed size, since ASan's memset is slow.
  constexpr std::array<std::uint64_t, 2> filling{0xbebebebebebebebe, 0xbebebebebebebebe};
  for (std::size_t at = start; at < end; at += sizeof filling) {
    std::memcpy(region_ + at, &filling, sizeof filling);
    asm volatile("");  // or the compiler turns the loop into a memset
  }
  __asan_unpoison_memory_region(region_ + start, bytes);
  return region_ + start;
}

auto SmallBlocks::label_of(const void* address) const -> Label* {
  const auto offset = static_cast<std::size_t>(static_cast<const std::byte*>(address) - region_);
  Label* label = &labels_[offset / alignment];
  return offset % alignment == 0 && label->bytes != 0 ? label : nullptr;
}

std::size_t SmallBlocks::size_of(const void* address) const {
  const Label* label = label_of(address);
  return label != nullptr ? label->bytes : 0;
}

std::optional<Block> SmallBlocks::give_back(void* address) {
  Label* label = label_of(address);
  if (label == nullptr) return std::nullopt;
  const Block block{address, std::exchange(label->bytes, 0), label->arena};
  --blocks_;
  bytes_ -= block.bytes;
  __asan_poison_memory_region(address, block.bytes);
  return block;
}

void SmallBlocks::end_run() {
  if (blocks_ != 0) {
    __asan_poison_memory_region(region_, used_);
    std::fill_n(labels_, used_ / alignment, Label{});
  }
  used_ = blocks_ = bytes_ = 0;
}

}  // namespace tablefuzz::detail
