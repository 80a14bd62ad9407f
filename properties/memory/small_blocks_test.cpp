// A search's small blocks must be watched as closely as malloc's.
#include "tablefuzz/subject/small_blocks.h"

#include <gtest/gtest.h>
#include <sanitizer/asan_interface.h>

#include <bit>

#include "storing.h"

namespace tablefuzz {
namespace {

using detail::SmallBlocks;

bool is_all_poisoned(const char* start, std::size_t bytes) {
  return std::all_of(start, start + bytes,
                     [](const char& byte) { return __asan_address_is_poisoned(&byte) != 0; });
}

TEST(SmallBlocks, OnlyAHeldBlocksOwnBytesCanBeTouched) {
  Environment environment({}, SmallBlocks::of_process());
  std::vector<std::pair<char*, std::size_t>> blocks;
  for (std::size_t size = 1; size <= SmallBlocks::most_bytes; ++size) {
    for (const std::size_t bytes : {size, std::size_t{8}})
      blocks.emplace_back(static_cast<char*>(environment.allocate(bytes, 8)), bytes);
  }
  EXPECT_EQ(environment.small_bytes(), environment.held_bytes());
  for (const auto& [block, bytes] : blocks) {
    const std::size_t gap = bytes > 96 ? 64 : bytes > 48 ? 32 : 16;
    EXPECT_EQ(__asan_region_is_poisoned(block, bytes), nullptr) << bytes;
    EXPECT_TRUE(is_all_poisoned(block - gap, gap) && is_all_poisoned(block + bytes, gap)) << bytes;
    EXPECT_EQ(block[bytes - 1], '\xbe');
    EXPECT_EQ(environment.size_of(block), bytes);
  }
  for (const auto& [block, bytes] : blocks) {
    environment.deallocate(block, bytes);
    environment.allocate(bytes, 8);
    EXPECT_TRUE(is_all_poisoned(block, bytes)) << bytes;
  }
  EXPECT_FALSE(environment.meters().complaint);
}

TEST(SmallBlocks, AreAsAlignedAsTheLeastAlignedOfMallocs) {
  Environment environment({}, SmallBlocks::of_process());
  for (std::size_t bytes = 8; bytes <= SmallBlocks::most_bytes; bytes += 8) {
    std::uintptr_t mallocs = 0;
    for (int count = 0; count < 64; ++count)
      mallocs |= reinterpret_cast<std::uintptr_t>(environment.try_allocate(bytes, 8));
    const auto ours = reinterpret_cast<std::uintptr_t>(environment.allocate(bytes, 8));
    EXPECT_EQ(std::countr_zero(ours), std::countr_zero(mallocs)) << bytes;
  }
}

TEST(SmallBlocks, MallocServesWhatTheyCannot) {
  Environment environment({}, SmallBlocks::of_process());
  environment.allocate(SmallBlocks::most_bytes + 1, 8);
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(environment.allocate(8, 128)) % 128, 0U);
  environment.try_allocate(8);
  EXPECT_EQ(environment.small_bytes(), 0U);
  while (environment.held_bytes() < std::size_t{20} << 20) environment.allocate(192, 8);
  EXPECT_GT(environment.small_bytes(), std::size_t{4} << 20);
  EXPECT_LT(environment.small_bytes(), std::size_t{16} << 20);
}

TEST(SmallBlocks, ALeakedOneIsFreedWithItsRun) {
  char* leaked = nullptr;
  {
    Environment environment({.fresh_memory = 7}, SmallBlocks::of_process());
    environment.allocate(8, 8);
    leaked = static_cast<char*>(environment.allocate(24, 8));
    EXPECT_EQ(leaked[23], 7);
  }
  EXPECT_TRUE(is_all_poisoned(leaked, 24));
  Environment next({}, SmallBlocks::of_process());
  next.allocate(150, 8);
  EXPECT_EQ(next.held_blocks(), 1U);
  EXPECT_EQ(next.size_of(leaked), 0U);
}

void (*misuse)(Environment&, char* block) = nullptr;

void use_a_block() {
  misuse(Environment::current(), static_cast<char*>(Environment::current().allocate(32, 8)));
}

TEST(SmallBlocks, EachMisuseFailsAsItDoesWithMalloc) {
  const std::pair<decltype(misuse), const char*> cases[] = {
      {[](Environment& run, char* block) { run.deallocate(block, 32); }, "passed"},
      {[](Environment&, char*) {}, "leak: memory"},
      {[](Environment& run, char* block) { run.deallocate(block, 24); }, "allocator: wrong size"},
      {[](Environment& run, char* block) { run.deallocate(block, 32, 1); },
       "allocator: wrong allocator"},
      {[](Environment& run, char* block) { run.deallocate(block + 16, 32); },
       "allocator: unknown block"},
      {[](Environment& run, char* block) {
         run.deallocate(block, 32);
         run.deallocate(block, 32);
       },
       "allocator: unknown block"}};
  SubjectOf<Storing<use_a_block>> subject;
  for (const auto& [each, verdict] : cases) {
    misuse = each;
    for (const bool is_small : {false, true}) {
      const std::string got =
          verdict_of(run(parse_text("set 1 1"), subject, make_plan(subject.contract()),
                         {.uses_small_blocks = is_small}));
      EXPECT_TRUE(got.starts_with(verdict)) << got << " for " << verdict;
    }
  }
}

}  // namespace
}  // namespace tablefuzz
