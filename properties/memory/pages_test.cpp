// Pages that a table maps are counted as its heap is.
#include <gtest/gtest.h>
#include <sanitizer/lsan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include <thread>

#include "storing.h"

namespace tablefuzz {
namespace {

const auto page = static_cast<std::size_t>(getpagesize());

char* map_pages(std::size_t count, int protection = PROT_READ | PROT_WRITE) {
  return static_cast<char*>(
      mmap(nullptr, count * page, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

void lose_a_page() { map_pages(1); }
void unmap_only_the_first() { munmap(map_pages(2), page); }
void unmap_the_old_size() { munmap(mremap(map_pages(1), page, 3 * page, MREMAP_MAYMOVE), page); }
void keep_every_page() {
  static std::vector<char*> all;
  all.push_back(map_pages(64));
}

TEST(Pages, ThoseThatStayMappedAreALeak) {
  EXPECT_EQ(verdict_storing<lose_a_page>(), "leak: pages");
  EXPECT_EQ(verdict_storing<unmap_only_the_first>(), "leak: pages");
  EXPECT_EQ(verdict_storing<unmap_the_old_size>(), "leak: pages");
}

void unmap_in_pieces() {
  char* pages = map_pages(4, PROT_NONE);
  static_cast<void>(
      mmap(pages + page, page, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0));
  munmap(pages + 2 * page, 1);
  munmap(pages, 2 * page);
  munmap(pages + 3 * page, page);
}
void unmap_the_new_size() {
  munmap(mremap(map_pages(1), page, 3 * page, MREMAP_MAYMOVE), 3 * page);
}
void unmap_on_another_thread() { std::thread(munmap, map_pages(1), page).join(); }

TEST(Pages, ThoseThatAreUnmappedInAnyWayAreNoLeak) {
  EXPECT_EQ(verdict_storing<unmap_in_pieces>(), "passed");
  EXPECT_EQ(verdict_storing<unmap_the_new_size>(), "passed");
  EXPECT_EQ(verdict_storing<unmap_on_another_thread>(), "passed");
}

// Only the pages themselves point at the older pages, and at a block of the heap each.
void pool_pages() {
  struct Pooled {
    Pooled* older;
    int* block;
  };
  static Pooled* newest = nullptr;
  static int pooled = 0;
  if (++pooled > 200) return;
  char* pages = map_pages(2);
  pages[page] = 1;
  mprotect(pages + page, page, PROT_NONE);
  newest = new (pages) Pooled{newest, new int};
  __lsan_ignore_object(newest->block);
}

TEST(Pages, ABoundedPoolIsNoLeak) { EXPECT_EQ(verdict_storing<pool_pages>(), "passed"); }

// After the bounded pool, since a process that has seen endless growth does not wait for it again.
TEST(Pages, APoolWithoutABoundIsALeak) {
  EXPECT_EQ(verdict_storing<keep_every_page>(), "leak: pages");
}

// Its mapping grows with each erasure, until the table is destroyed.
struct MappedGraves : PlainTable {
  ~MappedGraves() override { munmap(graves, bytes); }
  Answer remove(const Call& call) override {
    if (++erasures % 16 == 0) {
      graves = mremap(graves, bytes, bytes + page, MREMAP_MAYMOVE);
      bytes += page;
    }
    return PlainTable::remove(call);
  }

  void* graves = map_pages(1);
  std::size_t bytes = page;
  int erasures = 0;
};

TEST(Pages, TheyMayNotGrowAtAConstantSize) {
  const Result result = SubjectOf<MappedGraves>().run("cost-memory 256", {.cost = true});
  ASSERT_TRUE(result.failure);
  EXPECT_EQ(result.failure->rule(), Rule::cost_memory);
}

}  // namespace
}  // namespace tablefuzz
