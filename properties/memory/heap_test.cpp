// What fresh memory holds, and how much of it is too much.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "storing.h"

namespace tablefuzz {
namespace {

constexpr std::size_t mebibyte = 1 << 20;

// The last byte of each kind of fresh block.
std::vector<int> last_bytes;

void read_fresh_blocks() {
  last_bytes.clear();
  const auto read = [](void* block, std::size_t bytes) {
    last_bytes.push_back(static_cast<volatile unsigned char*>(block)[bytes - 1]);
    return block;
  };
  for (const std::size_t bytes : {std::size_t{24}, mebibyte}) {
    std::free(read(std::malloc(bytes), bytes));
    operator delete(read(operator new(bytes), bytes));
    Environment::current().deallocate(read(Environment::current().allocate(bytes, 8), bytes),
                                      bytes);
    std::free(read(std::calloc(1, bytes), bytes));
    // What realloc copies stays, and what it adds is fresh.
    std::free(read(read(std::realloc(std::memset(std::malloc(8), 9, 8), bytes), 8), bytes));
  }
}

TEST(FreshMemory, ItHoldsTheScriptsByteUnlessItIsCallocs) {
  for (const int byte : {0, 7, 255}) {
    EXPECT_EQ(
        verdict_storing<read_fresh_blocks>("fresh-memory " + std::to_string(byte) + "\nset 1 1"),
        "passed");
    EXPECT_EQ(last_bytes,
              (std::vector{byte, byte, byte, 0, 9, byte, byte, byte, byte, 0, 9, byte}));
  }
  EXPECT_EQ(verdict_storing<read_fresh_blocks>("set 1 1"), "passed");
  EXPECT_NE(last_bytes.front(), 255);
}

constexpr int blow_up_status = 86;

// Exits with 0 if the script passes.
template <class BentTable>
void exit_after(const char* script) {
  SubjectOf<BentTable> subject;
  const Result result = run(parse_text(script), subject, make_plan(subject.contract()),
                            {.on_blow_up = [] { _exit(blow_up_status); }});
  _exit(verdict_of(result) == "passed" ? 0 : 1);
}

constexpr std::size_t arena_bytes = 256 * mebibyte;

template <std::size_t touched>
struct HeapArena : PlainTable {
  HeapArena() { std::memset(arena.get(), 1, touched); }
  std::unique_ptr<char[]> arena{new char[arena_bytes]};
};

struct AllocatorArena : PlainTable {
  ~AllocatorArena() override { Environment::current().deallocate(arena, arena_bytes); }
  void* arena = Environment::current().allocate(arena_bytes, 8);
};

struct MappedArena : PlainTable {
  static constexpr std::size_t bytes = 64 * arena_bytes;
  ~MappedArena() override { munmap(arena, bytes); }
  void* arena = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
};

TEST(BlowUp, AnArenaThatIsHardlyTouchedIsNone) {
  constexpr const char* script = "fresh-memory 1\nfill 1 100\nb: set 1 1";
  EXPECT_EXIT(exit_after<HeapArena<4096>>(script), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(exit_after<AllocatorArena>(script), testing::ExitedWithCode(0), "");
  EXPECT_EXIT(exit_after<MappedArena>(script), testing::ExitedWithCode(0), "");
}

void double_untouched() {
  for (std::size_t bytes = 8; bytes <= arena_bytes; bytes *= 2)
    operator delete(operator new(bytes));
}

void map_and_touch() {
  for (std::size_t bytes = 0; bytes < arena_bytes; bytes += mebibyte) {
    std::memset(mmap(nullptr, mebibyte, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), 1,
                mebibyte);
  }
}

TEST(BlowUp, GrowthAndATouchedArenaAreOne) {
  const auto blows_up = testing::ExitedWithCode(blow_up_status);
  EXPECT_EXIT(exit_after<HeapArena<arena_bytes>>("set 1 1"), blows_up, "");
  EXPECT_EXIT(exit_after<Storing<double_untouched>>("set 1 1"), blows_up, "");
  EXPECT_EXIT(exit_after<Storing<map_and_touch>>("set 1 1"), blows_up, "");
}

}  // namespace
}  // namespace tablefuzz
