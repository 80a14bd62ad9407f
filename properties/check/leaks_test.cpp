// Memory that a table loses is a leak. Memory that it keeps for later, up to a bound, is not.
#include <gtest/gtest.h>
#include <sanitizer/lsan_interface.h>

#include <thread>

#include "plain_table.h"

namespace tablefuzz {
namespace {

// Each store takes a block from the heap, and hands it to the function.
template <void (*Dispose)(std::unique_ptr<int>)>
struct Allocating : PlainTable {
  Answer store(const Call& call) override {
    Dispose(std::make_unique<int>());
    return PlainTable::store(call);
  }
};

template <void (*Dispose)(std::unique_ptr<int>)>
std::string verdict_with() {
  return SubjectOf<Allocating<Dispose>>().verdict("fill 1 20");
}

void lose(std::unique_ptr<int> block) { __lsan_ignore_object(block.release()); }

void keep_in_a_ring(std::unique_ptr<int> block) {
  static std::array<std::unique_ptr<int>, 5000> ring;
  static std::size_t next = 0;
  ring[next++ % ring.size()] = std::move(block);
}

void keep_for_ever(std::unique_ptr<int> block) {
  static std::vector<std::unique_ptr<int>> all;
  all.push_back(std::move(block));
}

void free_on_another_thread(std::unique_ptr<int> block) {
  std::thread([&block] { block.reset(); }).join();
}

TEST(Leaks, ABlockThatNothingPointsAtIsOne) { EXPECT_EQ(verdict_with<lose>(), "leak: memory"); }

TEST(Leaks, ABoundedCacheIsNone) { EXPECT_EQ(verdict_with<keep_in_a_ring>(), "passed"); }

TEST(Leaks, ACacheWithoutABoundIsOne) { EXPECT_EQ(verdict_with<keep_for_ever>(), "leak: memory"); }

TEST(Leaks, ABlockThatAnotherThreadFreesIsNone) {
  EXPECT_EQ(verdict_with<free_on_another_thread>(), "passed");
}

}  // namespace
}  // namespace tablefuzz
