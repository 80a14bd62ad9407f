#include "tablefuzz/subject/small_blocks.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>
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
constexpr std::size_t narrowest_gap = 16;
constexpr std::size_t widest_gap = 64;

// As wide as ASan's.
constexpr std::size_t gap_for(std::size_t bytes) {
  return bytes <= 48 ? narrowest_gap : bytes <= 96 ? 2 * narrowest_gap : widest_gap;
}

constexpr std::size_t rounded_up(std::size_t number, std::size_t power_of_two) {
  return (number + power_of_two - 1) & ~(power_of_two - 1);
}

// What ASan's malloc gives every block of this size, although it promises less. It packs blocks of
// one size, each after its gap.
constexpr std::size_t alignment_under_asan(std::size_t bytes) {
  const std::size_t sizes = gap_for(bytes) | rounded_up(bytes, SmallBlocks::alignment);
  return std::size_t{1} << std::countr_zero(sizes);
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
  // With less alignment, a script could fail here and pass with malloc. With more, the reverse.
  const std::size_t aligned = alignment_under_asan(bytes);
  const std::size_t start = rounded_up(used_ + gap_for(bytes) + aligned, 2 * aligned) - aligned;
  const std::size_t end = start + rounded_up(bytes, alignment);
  if (end + widest_gap > region_bytes) return nullptr;
  // The next block may be smaller, and so leave a narrower gap.
  used_ = end + gap_for(bytes) - narrowest_gap;
  labels_[start / alignment] = {static_cast<std::uint8_t>(bytes), static_cast<std::uint8_t>(arena)};
  ++blocks_;
  bytes_ += bytes;
  __asan_unpoison_memory_region(region_ + start, bytes);
  // ASan's memset is slow, and the empty asm keeps the compiler from calling it.
  constexpr std::uint64_t filling = 0xbebebebebebebebe;
  std::size_t at = start;
  for (; at + sizeof filling <= start + bytes; at += sizeof filling) {
    std::memcpy(region_ + at, &filling, sizeof filling);
    asm volatile("");
  }
  std::fill(region_ + at, region_ + start + bytes, std::byte{0xbe});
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
